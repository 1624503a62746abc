#ifndef MD_KERNELS_COMPOSITE_LOOPS_H
#define MD_KERNELS_COMPOSITE_LOOPS_H

#include "runtime/kernels/composite/composite.h"
#include "runtime/kernels/composite/pixel.h"

#include <stddef.h>

static void blend_u8(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, int width, float weight) {
  for (int x = 0; x < width; x++) out[x] = md_blended_u8(a[x], b[x], weight);
}

static void blend_f32(float *restrict out, const float *a, const float *b, int width, float weight) {
  for (int x = 0; x < width; x++) out[x] = md_blended(a[x], b[x], weight);
}

static void fade_u8(uint8_t *restrict out, const uint8_t *a, const uint8_t *b, const float *weights,
                    int width) {
  for (int x = 0; x < width; x++) out[x] = md_blended_u8(a[x], b[x], md_clamp_unit(weights[x]));
}

static void fade_f32(float *restrict out, const float *a, const float *b, const float *weights, int width) {
  for (int x = 0; x < width; x++) out[x] = md_blended(a[x], b[x], md_clamp_unit(weights[x]));
}

static void copy_masked(void *out, const void *in, const uint8_t *mask, int width, int size) {
  uint8_t *restrict to = out;
  const uint8_t *restrict from = in;
  if (size == 1) {
    for (int x = 0; x < width; x++) {
      uint8_t taken = mask[x] ? 255 : 0;
      to[x] = (uint8_t)((from[x] & taken) | (to[x] & ~taken));
    }
    return;
  }
  for (ptrdiff_t x = 0; x < width; x++) { // masks come in long runs
    ptrdiff_t start = x;
    while (x < width && mask[x]) x++;
    if (x > start) memcpy(to + start * size, from + start * size, (size_t)((x - start) * size));
  }
}

static const md_composite_kernels composite_loops = {blend_u8, blend_f32, fade_u8, fade_f32, copy_masked};

#endif
