#ifndef MD_KERNELS_LOCAL_LOOPS_H
#define MD_KERNELS_LOCAL_LOOPS_H

#include "runtime/kernels/local.h"
#include "runtime/kernels/local_pixel.h"

enum { CHUNK = 512 };

static void correlate_u8(uint8_t *restrict out, const uint8_t *in, int width, const md_weights *weights) {
  for (int start = 0, shift = weights->shift; start < width; start += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK;
    int32_t sums[CHUNK] = {0};
    for (int i = 0; i < weights->count; i++) {
      const uint8_t *tap = in + start + weights->offsets[i];
      for (int x = 0; x < count; x++) sums[x] += tap[x] * weights->fixed[i];
    }
    for (int x = 0; x < count; x++) out[start + x] = md_correlated_level(sums[x], shift);
  }
}

static void correlate_f32(float *restrict out, const float *in, int width, const md_weights *weights) {
  memset(out, 0, (size_t)width * sizeof *out);
  for (int i = 0; i < weights->count; i++) {
    const float *tap = in + weights->offsets[i];
    for (int x = 0; x < width; x++) out[x] += tap[x] * weights->reals[i];
  }
}

// `size` is the constant 3 or 5. Neighbours share their sorted columns.
static inline __attribute__((always_inline)) void
median_by_sorting(uint8_t *restrict out, const uint8_t *restrict in, ptrdiff_t stride, int width, int size) {
  for (int start = 0; start < width; start += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK;
    uint8_t ranks[5][CHUNK + 32];
    for (int x = 0; x < ((count + size + 30) & ~31); x++) { // whole vectors, into the slack
      uint8_t column[5];
      for (int i = 0; i < size; i++) column[i] = in[i * stride + start + x];
      md_sort_few(column, size);
      for (int i = 0; i < size; i++) ranks[i][x] = column[i];
    }
    for (int x = 0; x < count; x++) {
      uint8_t square[5][5];
      _Pragma("GCC unroll 5") for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) square[i][j] = ranks[i][x + j];
        md_sort_few(square[i], size);
      }
      out[start + x] = size == 3 ? md_median_of_sorted3(square) : md_median_of_sorted5(square);
    }
  }
}

// Huang's running histogram.
static void median_by_counting(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width, int size) {
  int counts[256] = {0}, median = 0, below = 0, rank = size * size / 2;
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size - 1; x++) counts[in[y * stride + x]]++;
  for (int x = 0; x < width; x++) {
    for (int y = 0; y < size; y++) {
      int level = in[y * stride + x + size - 1];
      counts[level]++;
      below += level < median;
    }
    while (below > rank) below -= counts[--median];
    while (below + counts[median] <= rank) below += counts[median++];
    out[x] = (uint8_t)median;
    for (int y = 0; y < size; y++) {
      int level = in[y * stride + x];
      counts[level]--;
      below -= level < median;
    }
  }
}

static __attribute__((flatten)) void median_u8(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width,
                                               int size) {
  if (size == 3) median_by_sorting(out, in, stride, width, 3);
  else if (size == 5) median_by_sorting(out, in, stride, width, 5);
  else median_by_counting(out, in, stride, width, size);
}

static void mix_corners(uint8_t *restrict out, const uint32_t *corners, const float *rights, float down,
                        int width) {
  for (int x = 0; x < width; x++) out[x] = md_clahe_level(corners[x], rights[x], down);
}

static const md_local_kernels local_loops = {correlate_u8, correlate_f32, median_u8, mix_corners};

#endif
