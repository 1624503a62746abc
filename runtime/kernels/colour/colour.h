// Kernels that mix the red, green and blue of each pixel.
#ifndef MD_KERNELS_COLOUR_COLOUR_H
#define MD_KERNELS_COLOUR_COLOUR_H

#include "runtime/core/cpu.h"
#include "runtime/kernels/channel_rows.h"

#include <stdint.h>

typedef struct md_colour_kernels {
  void (*gray_u8)(uint8_t *out, const md_channel_rows *in, int width);
  void (*gray_f32)(float *out, const md_channel_rows *in, int width);
  // `factor` is at most MD_MAX_GAIN.
  void (*saturate_u8)(const md_channel_rows *out, const md_channel_rows *in, int width, float factor);
  void (*saturate_f32)(const md_channel_rows *out, const md_channel_rows *in, int width, float factor);
  void (*turn_hue_u8)(const md_channel_rows *out, const md_channel_rows *in, int width, int16_t shift);
  void (*turn_hue_f32)(const md_channel_rows *out, const md_channel_rows *in, int width, float sixths);
  // `width` is below 2 to the 24th.
  uint32_t (*sum_u8)(const uint8_t *in, int width);
  double (*sum_f32)(const float *in, int width);
} md_colour_kernels;

md_colour_kernels md_colour_kernels_for(md_cpu cpu);
void md_colour_use_avx2(md_colour_kernels *kernels);
void md_colour_use_neon(md_colour_kernels *kernels);

#endif
