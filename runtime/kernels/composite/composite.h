// Kernels that make a row from two.
#ifndef MD_KERNELS_COMPOSITE_COMPOSITE_H
#define MD_KERNELS_COMPOSITE_COMPOSITE_H

#include "runtime/core/cpu.h"

#include <stdint.h>

typedef struct md_composite_kernels {
  // `weight` is `b`'s, and within MD_MAX_GAIN.
  void (*blend_u8)(uint8_t *out, const uint8_t *a, const uint8_t *b, int width, float weight);
  void (*blend_f32)(float *out, const float *a, const float *b, int width, float weight);
  // With a weight for each pixel, which is clamped to 0..1.
  void (*fade_u8)(uint8_t *out, const uint8_t *a, const uint8_t *b, const float *weights, int width);
  void (*fade_f32)(float *out, const float *a, const float *b, const float *weights, int width);
  // Copies the elements of `size` bytes at which `mask` is not 0, and leaves the others.
  void (*copy_masked)(void *out, const void *in, const uint8_t *mask, int width, int size);
} md_composite_kernels;

md_composite_kernels md_composite_kernels_for(md_cpu cpu);
void md_composite_use_avx2(md_composite_kernels *kernels);
void md_composite_use_neon(md_composite_kernels *kernels);

#endif
