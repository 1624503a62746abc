// Headers named loops.h hold a family's portable kernels. Each CPU level compiles them again with its own
// instructions, and writes by hand only those that the compiler vectorises badly.
#ifndef MD_KERNELS_TONE_LOOPS_H
#define MD_KERNELS_TONE_LOOPS_H

#include "runtime/kernels/tone/pixel.h"
#include "runtime/kernels/tone/tone.h"

static void linear_u8(uint8_t *restrict out, const uint8_t *restrict in, int width, float gain,
                      float offset) {
  for (int x = 0; x < width; x++) out[x] = md_linear_u8(in[x], gain, offset);
}

static void linear_f32(float *restrict out, const float *restrict in, int width, float gain, float offset) {
  for (int x = 0; x < width; x++) out[x] = md_linear_f32(in[x], gain, offset);
}

// md_gamma_f32 in short loops, whose iterations the processor can overlap.
static void gamma_f32(float *restrict out, const float *restrict in, int width, float gamma, float gain) {
  enum { CHUNK = 1024 };
  for (int start = 0; start < width; start += CHUNK) {
    int end = width - start < CHUNK ? width : start + CHUNK;
    for (int x = start; x < end; x++) out[x] = gamma * md_log2(in[x]);
    for (int x = start; x < end; x++) out[x] = md_exp2(out[x]);
    for (int x = start; x < end; x++) out[x] = md_gained_power(in[x], out[x], gain);
  }
}

static void solarize_u8(uint8_t *restrict out, const uint8_t *restrict in, int width, uint8_t threshold) {
  for (int x = 0; x < width; x++) out[x] = md_solarized_u8(in[x], threshold);
}

static void solarize_f32(float *restrict out, const float *restrict in, int width, float threshold) {
  for (int x = 0; x < width; x++) out[x] = md_solarized_f32(in[x], threshold);
}

static void posterize_u8(uint8_t *restrict out, const uint8_t *restrict in, int width, uint8_t mask) {
  for (int x = 0; x < width; x++) out[x] = in[x] & mask;
}

static void posterize_f32(float *restrict out, const float *restrict in, int width, float levels) {
  for (int x = 0; x < width; x++) out[x] = md_posterized_f32(in[x], levels);
}

static void stretch_f32(float *restrict out, const float *restrict in, int width, float low, float span) {
  for (int x = 0; x < width; x++) out[x] = md_stretched_f32(in[x], low, span);
}

static void range_u8(uint8_t range[2], const uint8_t *in, int width) {
  uint8_t low = range[0], high = range[1];
  for (int x = 0; x < width; x++) {
    low = in[x] < low ? in[x] : low;
    high = in[x] > high ? in[x] : high;
  }
  range[0] = low;
  range[1] = high;
}

// One running extreme for each SIMD lane, since a compiler may not reorder comparisons of floats.
static void range_f32(float range[2], const float *in, int width) {
  enum { LANES = 32 };
  float lows[LANES], highs[LANES];
  for (int i = 0; i < LANES; i++) lows[i] = range[0], highs[i] = range[1];
  for (int x = 0; x < width; x += LANES) {
    int count = width - x < LANES ? width - x : LANES;
    for (int i = 0; i < count; i++) {
      lows[i] = md_lesser(in[x + i], lows[i]);
      highs[i] = md_greater(in[x + i], highs[i]);
    }
  }
  for (int i = 0; i < LANES; i++) {
    range[0] = md_lesser(lows[i], range[0]);
    range[1] = md_greater(highs[i], range[1]);
  }
}

static const md_tone_kernels tone_loops = {linear_u8,    linear_f32,   gamma_f32,     solarize_u8,
                                           solarize_f32, posterize_u8, posterize_f32, stretch_f32,
                                           range_u8,     range_f32};

#endif
