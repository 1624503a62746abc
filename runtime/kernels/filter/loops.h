#ifndef MD_KERNELS_FILTER_LOOPS_H
#define MD_KERNELS_FILTER_LOOPS_H

#include "runtime/kernels/filter/filter.h"
#include "runtime/kernels/filter/pixel.h"

static void blur_down_u8(int16_t *restrict out, const void *const *rows, int width, const int16_t *weights,
                         int radius) {
  memset(out, 0, (size_t)width * sizeof *out);
  for (int k = 0; k <= radius; k++) {
    const uint8_t *above = rows[-k], *below = rows[k];
    for (int x = 0; x < width; x++)
      out[x] = (int16_t)(out[x] + md_blur_pair(md_fine_of(above[x]), md_fine_of(below[x]), weights[k]));
  }
}

static void blur_along_u8(uint8_t *restrict out, const int16_t *in, int width, const int16_t *weights,
                          int radius) {
  enum { CHUNK = 128 };
  for (int start = 0; start < width; start += CHUNK, in += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK;
    int16_t sums[CHUNK] = {0};
    for (int k = 0; k <= radius; k++)
      for (int x = 0; x < count; x++)
        sums[x] = (int16_t)(sums[x] + md_blur_pair(in[x - k], in[x + k], weights[k]));
    for (int x = 0; x < count; x++) out[start + x] = md_level_of(sums[x]);
  }
}

static void blur_f32(float *restrict out, const void *const *rows, int width, const float *weights,
                     int radius) {
  memset(out, 0, (size_t)width * sizeof *out);
  for (int k = 0; k <= radius; k++) {
    const float *above = rows[-k], *below = rows[k];
    for (int x = 0; x < width; x++) out[x] += (above[x] + below[x]) * weights[k];
  }
}

#define COLUMN(x) (in[(x)-stride] + in[x] + in[(x) + stride])

static void sharpen_u8(uint8_t *restrict out, const uint8_t *restrict in, ptrdiff_t stride, int width,
                       float amount) {
  for (int x = 0; x < width; x++)
    out[x] = md_sharpened_u8(in[x], (uint16_t)(COLUMN(x - 1) + COLUMN(x) + COLUMN(x + 1)), amount);
}

static void sharpen_f32(float *restrict out, const float *restrict in, ptrdiff_t stride, int width,
                        float amount) {
  for (int x = 0; x < width; x++)
    out[x] = md_sharpened_f32(in[x], COLUMN(x - 1) + COLUMN(x) + COLUMN(x + 1), amount);
}

#undef COLUMN

static const md_filter_kernels filter_loops = {blur_down_u8, blur_along_u8, blur_f32, sharpen_u8,
                                               sharpen_f32};

#endif
