// Kernels that map each value of a row on its own, and the statistics that such maps are made from.
#ifndef MD_KERNELS_TONE_TONE_H
#define MD_KERNELS_TONE_TONE_H

#include "runtime/core/cpu.h"

#include <stddef.h>
#include <stdint.h>

// No gain is larger, so that no level times a gain overflows an int32.
#define MD_MAX_GAIN 1e6

typedef struct md_tone_kernels {
  // `offset` is within 1000 times MD_MAX_GAIN.
  void (*linear_u8)(uint8_t *out, const uint8_t *in, int width, float gain, float offset);
  void (*linear_f32)(float *out, const float *in, int width, float gain, float offset);
  void (*gamma_f32)(float *out, const float *in, int width, float gamma, float gain);
  void (*solarize_u8)(uint8_t *out, const uint8_t *in, int width, uint8_t threshold);
  void (*solarize_f32)(float *out, const float *in, int width, float threshold);
  void (*posterize_u8)(uint8_t *out, const uint8_t *in, int width, uint8_t mask);
  void (*posterize_f32)(float *out, const float *in, int width, float levels);
  void (*stretch_f32)(float *out, const float *in, int width, float low, float span);
  // Each widens {low, high} to hold the row's values. NaN is passed over.
  void (*range_u8)(uint8_t range[2], const uint8_t *in, int width);
  void (*range_f32)(float range[2], const float *in, int width);
} md_tone_kernels;

md_tone_kernels md_tone_kernels_for(md_cpu cpu);
void md_tone_use_avx2(md_tone_kernels *kernels);
void md_tone_use_neon(md_tone_kernels *kernels);

// Adds to `counts` how often each level occurs in a rectangle.
void md_count_levels(int64_t counts[256], const uint8_t *in, ptrdiff_t row_stride, int width, int height);

#endif
