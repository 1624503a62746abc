// Kernels of separable blurs and of sharpening. The other filters are in window_filter/.
#ifndef MD_KERNELS_FILTER_FILTER_H
#define MD_KERNELS_FILTER_FILTER_H

#include "runtime/core/cpu.h"

#include <stddef.h>
#include <stdint.h>

typedef struct md_filter_kernels {
  // The two passes of a symmetric blur. `weights` goes from the centre out to `radius`, and each applies to a
  // pair of pixels: the centre counts twice, so its weight is halved. `rows` points at the middle one of
  // 2 * radius + 1 rows, and a pass along a row reads `radius` more values on each side.
  void (*blur_down_u8)(int16_t *out, const void *const *rows, int width, const int16_t *weights, int radius);
  void (*blur_along_u8)(uint8_t *out, const int16_t *in, int width, const int16_t *weights, int radius);
  void (*blur_f32)(float *out, const void *const *rows, int width, const float *weights, int radius);
  // These read one more pixel on every side. `stride` is in elements, and `amount` within MD_MAX_GAIN.
  void (*sharpen_u8)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width, float amount);
  void (*sharpen_f32)(float *out, const float *in, ptrdiff_t stride, int width, float amount);
} md_filter_kernels;

md_filter_kernels md_filter_kernels_for(md_cpu cpu);
void md_filter_use_avx2(md_filter_kernels *kernels);
void md_filter_use_neon(md_filter_kernels *kernels);

#endif
