#include "runtime/kernels/resample/resample.h"

static size_t packed_size(const md_taps *taps, int size) {
  (void)taps, (void)size;
  return 0;
}

static void across_u8(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                      const md_taps *taps) {
  for (int y = 0; y < rows; y++, out += out_stride, in += in_stride) {
    const int16_t *weights = taps->weights;
    for (int x = 0; x < taps->count; x++, weights += taps->stride) {
      const uint8_t *from = in + taps->first[x];
      int sum = 0;
      for (int k = 0; k < taps->length[x]; k++) sum += weights[k] * from[k];
      out[x] = md_tap_sum_to_level(sum);
    }
  }
}

static void down_u8(uint8_t *restrict out, const uint8_t *restrict in, ptrdiff_t stride,
                    const int16_t *weights, int length, int width) {
  enum { BLOCK = 64 };
  for (int start = 0; start < width; start += BLOCK) {
    int count = width - start < BLOCK ? width - start : BLOCK;
    int sums[BLOCK] = {0};
    for (int k = 0; k < length; k++)
      for (int x = 0; x < count; x++) sums[x] += weights[k] * in[k * stride + start + x];
    for (int x = 0; x < count; x++) out[start + x] = md_tap_sum_to_level(sums[x]);
  }
}

#define ACROSS(real)                                                                                         \
  for (int x = 0; x < taps->count; x++) {                                                                    \
    const real *weights = (const real *)taps->weights + (ptrdiff_t)x * taps->stride;                         \
    real sum = weights[0] * in[taps->first[x]];                                                              \
    for (int k = 1; k < taps->length[x]; k++) sum += weights[k] * in[taps->first[x] + k];                    \
    out[x] = sum;                                                                                            \
  }

#define DOWN(real)                                                                                           \
  for (int x = 0; x < width; x++) out[x] = weights[0] * in[x];                                               \
  for (int k = 1; k < length; k++) {                                                                         \
    const real *row = (const real *)((const char *)in + k * stride);                                         \
    for (int x = 0; x < width; x++) out[x] += weights[k] * row[x];                                           \
  }

static void across_f32(float *out, ptrdiff_t out_stride, const float *in, ptrdiff_t in_stride, int rows,
                       const md_taps *taps) {
  for (int y = 0; y < rows; y++, out += out_stride / 4, in += in_stride / 4) ACROSS(float)
}

static void down_f32(float *restrict out, const float *restrict in, ptrdiff_t stride, const float *weights,
                     int length, int width) {
  DOWN(float)
}

void md_resample_across_f64(double *out, const double *in, const md_taps *taps) { ACROSS(double) }

void md_resample_down_f64(double *restrict out, const double *restrict in, ptrdiff_t stride,
                          const double *weights, int length, int width) {
  DOWN(double)
}

static void pick_u8(uint8_t *restrict out, const uint8_t *restrict in, const int *columns,
                    const uint8_t *offsets, int width) {
  (void)offsets;
  for (int x = 0; x < width; x++) out[x] = in[columns[x]];
}

const md_resample_kernels md_resample_portable = {packed_size, NULL,     across_u8, across_f32,
                                                  down_u8,     down_f32, pick_u8};
