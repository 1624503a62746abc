// A small font: ASCII, and Latin letters without their accents. Any other character is drawn as a box.
#ifndef MD_DRAW_TEXT_H
#define MD_DRAW_TEXT_H

#include "runtime/draw/canvas.h"

// Capitals have the upper 7 of these rows.
#define MD_TEXT_HEIGHT 9

// `text` is UTF-8. Each dot of the font is `scale` pixels wide. Gives the text's width; `canvas` may be NULL
// to measure it.
int md_draw_text(const md_canvas *canvas, int left, int top, const char *text, int scale, md_ink ink);

#endif
