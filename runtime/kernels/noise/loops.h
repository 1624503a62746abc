#ifndef MD_KERNELS_NOISE_LOOPS_H
#define MD_KERNELS_NOISE_LOOPS_H

#include "runtime/kernels/noise/noise.h"
#include "runtime/kernels/noise/pixel.h"

enum { BLOCK = 128 };

// Split into short loops, whose iterations the processor can overlap.
static void draw_block(float *restrict out, uint64_t key, int first, float mean, float sigma) {
  float uniforms[BLOCK], depths[BLOCK];
  uint8_t in_tail[BLOCK];
  for (int x = 0; x < BLOCK; x++) uniforms[x] = md_signed_uniform(md_noise_bits(key, (uint32_t)(first + x)));
  for (int x = 0; x < BLOCK; x++) depths[x] = md_normal_depth(uniforms[x]);
  for (int x = 0; x < BLOCK; x++) out[x] = md_normal_in_middle(uniforms[x], depths[x]) * sigma + mean;
  for (int x = 0; x < BLOCK; x++) in_tail[x] = depths[x] >= MD_TAIL_DEPTH;
  for (uint8_t *at = in_tail; (at = memchr(at, 1, (size_t)(in_tail + BLOCK - at))); at++)
    out[at - in_tail] = md_normal_in_tail(uniforms[at - in_tail], depths[at - in_tail]) * sigma + mean;
}

static void draw(float *restrict out, uint64_t key, int first, int width, float mean, float sigma) {
  int x = 0;
  for (; x + BLOCK <= width; x += BLOCK) draw_block(out + x, key, first + x, mean, sigma);
  if (x == width) return;
  float rest[BLOCK];
  draw_block(rest, key, first + x, mean, sigma);
  memcpy(out + x, rest, (size_t)(width - x) * sizeof *rest);
}

static void add_u8(uint8_t *restrict out, const uint8_t *in, const float *noise, int width, bool clips) {
  for (int x = 0; x < width; x++) out[x] = md_noisy_u8(in[x], noise[x], clips);
}

static void add_f32(float *restrict out, const float *in, const float *noise, int width, bool clips) {
  for (int x = 0; x < width; x++) out[x] = md_noisy_f32(in[x], noise[x], clips);
}

static void add_octave(float *restrict sums, const float *upper, const float *lower, const float weights[4],
                       int width) {
  for (int x = 0; x < width; x++)
    sums[x] += (upper[x] * weights[0] + upper[width + x] * weights[1]) +
               (lower[x] * weights[2] + lower[width + x] * weights[3]);
}

static const md_noise_kernels noise_loops = {draw, add_u8, add_f32, add_octave};

#endif
