// A small font: ASCII, and Latin letters without their accents. Any other character is a box. Its glyphs are
// dots on a grid, which contact sheets show as they are, and which are joined into strokes for any other
// size.
#ifndef MD_PLAN_STEPS_SHAPES_FONT_H
#define MD_PLAN_STEPS_SHAPES_FONT_H

#include "runtime/plan/steps/shapes/drawing.h"

// Capitals have the upper 7 of these rows.
#define MD_TEXT_HEIGHT 9

typedef struct md_glyph {
  const char *dots;
  int width, height; // one more column lies between it and the next
} md_glyph;

// Moves `*text`, which is UTF-8, past one character.
md_glyph md_next_glyph(const char **text);

static inline bool md_has_dot(md_glyph glyph, int x, int y) {
  return x >= 0 && y >= 0 && x < glyph.width && y < glyph.height &&
         glyph.dots[y * (glyph.width + 1) + x] == '#';
}

// Text whose lines are `size` pixels high, with a gap of a ninth of that between them.
typedef struct md_lettering {
  const char *text;
  md_point corner; // at the top left
  double size;
  double angle; // in degrees, anticlockwise about the corner
  md_pen pen;
  double opacity;
} md_lettering;

// Adds a shape for each character, in the first ink.
void md_drawing_add_text(md_drawing *drawing, const md_lettering *lettering);
// The width and height of the text, as x and y.
md_point md_measure_text(const char *text, double size);

#endif
