// Instance masks that cost their objects' area: each plane is a rectangle of pixels, and 0 outside it.
#ifndef MD_PLAN_STEPS_VALUES_PATCHES_H
#define MD_PLAN_STEPS_VALUES_PATCHES_H

#include "runtime/plan/plan.h"

typedef struct md_patch {
  md_rect rect;  // empty for a blank plane
  size_t offset; // of its dense pixels, from the first md_patch
} md_patch;

// All zero is none.
typedef struct md_patches {
  md_patch *storage; // one for each plane, and then the pixels
  size_t size;       // in bytes
  int count;
  md_size canvas;
} md_patches;

// All planes start blank. `out` must be released also after a failure.
md_status md_patches_begin(md_context *context, int64_t count, md_size canvas, md_patches *out);
// Gives a plane its rectangle, and its pixels, which are 0 and stay where they are until the next call. NULL
// when memory runs out.
uint8_t *md_patches_place(md_context *context, md_patches *patches, int plane, md_rect rect);
// Gives a plane 1 wherever `rect` of a larger plane is not 0. `first` is the rectangle's first pixel there.
md_status md_patches_take(md_context *context, md_patches *patches, int plane, md_rect rect,
                          const uint8_t *first, ptrdiff_t row_stride);
void md_patches_release(md_patches *patches);

static inline const uint8_t *md_patch_pixels(const md_patch *patches, int64_t plane) {
  return (const uint8_t *)patches + patches[plane].offset;
}

// Sets a rectangle of a plane to 0.
void md_erase_rect(uint8_t *plane, ptrdiff_t row_stride, md_rect rect);

typedef struct md_patches_params {
  md_buffer *patches;
  int64_t first; // the plane that the output starts with
} md_patches_params;

extern const md_step_class md_patches_step;

// A uint8 Mask, N x H x W, whose pixels are pending.
md_status md_patches_to_masks(md_context *context, const md_patches *patches, md_tensor *out);

#endif
