// The font's dots as squares, which stay crisp at the small sizes of captions.
#ifndef MD_DRAW_TEXT_H
#define MD_DRAW_TEXT_H

#include "runtime/draw/canvas.h"
#include "runtime/plan/steps/shapes/font.h"

// `text` is UTF-8. Each dot of the font is `scale` pixels wide. Gives the text's width; `canvas` may be NULL
// to measure it.
int md_draw_text(const md_canvas *canvas, int left, int top, const char *text, int scale, md_ink ink);

#endif
