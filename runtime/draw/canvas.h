// runtime/draw makes the overlays and contact sheets that people look at; no training data goes through it.
// All of it draws at once onto an md_canvas, a part of an RGB tensor. canvas.c has lines and
// areas, rasters.c pictures and masks, and text.c captions. The shapes and the font are those of
// plan/steps/shapes/. Lua decides the layout and the colours.
#ifndef MD_DRAW_CANVAS_H
#define MD_DRAW_CANVAS_H

#include "runtime/geometry/ring.h"
#include "runtime/plan/step.h"

// A rectangle of three uint8 planes. Coordinates count from its corner, and nothing is drawn outside it,
// whatever they are.
typedef struct md_canvas {
  uint8_t *data;
  ptrdiff_t row_stride;
  ptrdiff_t plane_stride;
  md_size size;
} md_canvas;

typedef struct md_ink {
  uint32_t color; // 0xRRGGBB
  double opacity;
} md_ink;

// The part `rect` of a dense uint8 3 x H x W tensor, which it makes writable.
md_status md_canvas_of(md_context *context, const md_tensor *tensor, md_rect rect, md_canvas *out);

void md_draw_pixel(const md_canvas *canvas, int x, int y, md_ink ink);
void md_draw_rect(const md_canvas *canvas, md_rect rect, md_ink ink);
// With round ends, so a line from a point to itself is a disc.
md_status md_draw_line(md_context *context, const md_canvas *canvas, md_point from, md_point to, double width,
                       md_ink ink);
// Fills the pixels whose centres are inside the ring.
md_status md_draw_area(md_context *context, const md_canvas *canvas, md_ring ring, md_ink ink);

#endif
