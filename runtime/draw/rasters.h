// Pictures and masks, each stretched over a whole canvas.
#ifndef MD_DRAW_RASTERS_H
#define MD_DRAW_RASTERS_H

#include "runtime/draw/canvas.h"

// `picture` is C x H x W, of any dtype. Unless it states its range, that is guessed from its values. `*guess`
// gets a few words on it, or "" if it is the dtype's usual one. Values that are not finite are drawn in
// magenta.
md_status md_draw_picture(md_context *context, const md_canvas *canvas, const md_tensor *picture,
                          const char **guess);

enum { MD_VOID_CLASS = 255 };

// The middle of a value's longest run of pixels in a row: a place for its name.
typedef struct md_mask_spot {
  int length; // 0 if the value is absent
  int x, y;
} md_mask_spot;

// Outlines an H x W mask, and fills it with the opacity `tint`. The value v gets colors[v mod count], but 0
// nothing; with more than one colour, MD_VOID_CLASS is hatched. `spots` starts as all zero.
md_status md_draw_mask(md_context *context, const md_canvas *canvas, const md_tensor *mask,
                       const uint32_t *colors, int count, double tint, md_mask_spot spots[MD_VOID_CLASS]);

#endif
