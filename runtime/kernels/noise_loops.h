#ifndef MD_KERNELS_NOISE_LOOPS_H
#define MD_KERNELS_NOISE_LOOPS_H

#include "runtime/kernels/noise.h"
#include "runtime/kernels/noise_pixel.h"

static void draw(float *restrict out, uint64_t key, int first, int width, float mean, float sigma) {
  for (int x = 0; x < width; x++)
    out[x] = md_normal_of(md_noise_bits(key, (uint32_t)(first + x))) * sigma + mean;
}

static void add_u8(uint8_t *restrict out, const uint8_t *in, const float *noise, int width, bool clips) {
  for (int x = 0; x < width; x++) out[x] = md_noisy_u8(in[x], noise[x], clips);
}

static void add_f32(float *restrict out, const float *in, const float *noise, int width, bool clips) {
  for (int x = 0; x < width; x++) out[x] = md_noisy_f32(in[x], noise[x], clips);
}

static const md_noise_kernels noise_loops = {draw, add_u8, add_f32};

#endif
