#ifndef MD_KERNELS_COLOUR_LOOPS_H
#define MD_KERNELS_COLOUR_LOOPS_H

#include "runtime/kernels/colour/colour.h"
#include "runtime/kernels/colour/pixel.h"

static void gray_u8(uint8_t *restrict out, const md_channel_rows *in, int width) {
  const uint8_t *r = in->rows[0], *g = in->rows[1], *b = in->rows[2];
  for (int x = 0; x < width; x++) out[x] = md_gray_u8(r[x], g[x], b[x]);
}

static void gray_f32(float *restrict out, const md_channel_rows *in, int width) {
  const float *r = in->rows[0], *g = in->rows[1], *b = in->rows[2];
  for (int x = 0; x < width; x++) out[x] = md_gray_f32(r[x], g[x], b[x]);
}

static void saturate_u8(const md_channel_rows *out, const md_channel_rows *in, int width, float factor) {
  MD_MAP_PIXELS(uint8_t, out, in, width, {
    float gray = md_gray_u8(pixel[0], pixel[1], pixel[2]);
    for (int c = 0; c < 3; c++) pixel[c] = md_truncated_level(md_saturated(pixel[c], gray, factor));
  });
}

static void saturate_f32(const md_channel_rows *out, const md_channel_rows *in, int width, float factor) {
  MD_MAP_PIXELS(float, out, in, width, {
    float gray = md_gray_f32(pixel[0], pixel[1], pixel[2]);
    for (int c = 0; c < 3; c++) pixel[c] = md_clamp_unit(md_saturated(pixel[c], gray, factor));
  });
}

static void turn_hue_u8(const md_channel_rows *out, const md_channel_rows *in, int width, int16_t shift) {
  MD_MAP_PIXELS(uint8_t, out, in, width, md_turn_hue_u8(pixel, shift));
}

static void turn_hue_f32(const md_channel_rows *out, const md_channel_rows *in, int width, float sixths) {
  MD_MAP_PIXELS(float, out, in, width, md_turn_hue_f32(pixel, sixths));
}

static uint32_t sum_u8(const uint8_t *in, int width) {
  uint32_t sum = 0;
  for (int x = 0; x < width; x++) sum += in[x];
  return sum;
}

// One partial sum for each SIMD lane, so that the order of the additions is the same with SIMD and without.
static double sum_f32(const float *in, int width) {
  enum { LANES = 16 };
  double lanes[LANES] = {0}, sum = 0;
  int x = 0;
  for (; x + LANES <= width; x += LANES)
    for (int i = 0; i < LANES; i++) lanes[i] += in[x + i];
  for (; x < width; x++) sum += in[x];
  for (int i = 0; i < LANES; i++) sum += lanes[i];
  return sum;
}

static const md_colour_kernels colour_loops = {gray_u8,     gray_f32,     saturate_u8, saturate_f32,
                                               turn_hue_u8, turn_hue_f32, sum_u8,      sum_f32};

#endif
