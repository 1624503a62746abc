#ifndef MD_KERNELS_LOCAL_LOOPS_H
#define MD_KERNELS_LOCAL_LOOPS_H

#include "runtime/kernels/block.h"
#include "runtime/kernels/local.h"
#include "runtime/kernels/local_pixel.h"

enum {
  CHUNK = 512,
  LARGEST_BISECTED = 15, // the count of its window still fits a byte
};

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

// `width` is at least a block.
static void median_of_nine(uint8_t *restrict out, const uint8_t *restrict in, ptrdiff_t stride, int width) {
  enum { BLOCK = 32 };
  for (int start = 0; start < width; start = next_block(start, BLOCK, width)) {
    for (ptrdiff_t x = start; x < (ptrdiff_t)start + BLOCK; x++) {
      uint8_t columns[3][5], square[3][5];
      _Pragma("GCC unroll 3") for (int j = 0; j < 3; j++) {
        for (int i = 0; i < 3; i++) columns[j][i] = in[i * stride + x + j];
        md_sort_few(columns[j], 3);
      }
      _Pragma("GCC unroll 3") for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) square[i][j] = columns[j][i];
        md_sort_few(square[i], 3);
      }
      out[x] = md_median_of_sorted3(square);
    }
  }
}

// Neighbours share their sorted columns. Both loops make whole vectors, and so read into the slack.
static void median_of_25(uint8_t *restrict out, const uint8_t *restrict in, ptrdiff_t stride, int width) {
  for (int start = 0; start < width; start += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK, rounded = (count + 31) & ~31;
    uint8_t ranks[5][CHUNK + 32], medians[CHUNK];
    for (int x = 0; x < rounded + 32; x++) {
      uint8_t column[5];
      for (int i = 0; i < 5; i++) column[i] = in[i * stride + start + x];
      md_sort_few(column, 5);
      for (int i = 0; i < 5; i++) ranks[i][x] = column[i];
    }
    for (int x = 0; x < rounded; x++) {
      uint8_t square[5][5];
      _Pragma("GCC unroll 5") for (int i = 0; i < 5; i++) {
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the first loop goes further than this one
        for (int j = 0; j < 5; j++) square[i][j] = ranks[i][x + j];
        md_sort_few(square[i], 5);
      }
      medians[x] = md_median_of_sorted5(square);
    }
    memcpy(out + start, medians, (size_t)count);
  }
}

// Finds a block of medians a bit at a time, by counting the values below a guess.
static void median_by_bisecting(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width, int size) {
  enum { BLOCK = 64 }; // the last reads into the slack
  uint8_t half = (uint8_t)(size * size / 2);
  for (int start = 0; start < width; start += BLOCK) {
    uint8_t medians[BLOCK] = {0};
    for (uint8_t bit = 128; bit > 0; bit >>= 1) {
      uint8_t below[BLOCK] = {0};
      for (int x = 0; x < BLOCK; x++) medians[x] |= bit;
      for (int y = 0; y < size; y++)
        for (int i = 0; i < size; i++)
          for (int x = 0; x < BLOCK; x++) below[x] += in[y * stride + start + i + x] < medians[x];
      for (int x = 0; x < BLOCK; x++) medians[x] ^= below[x] > half ? bit : 0;
    }
    memcpy(out + start, medians, (size_t)(width - start < BLOCK ? width - start : BLOCK));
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
  if (size == 3 && width >= 32) median_of_nine(out, in, stride, width);
  else if (size == 5) median_of_25(out, in, stride, width);
  else if (size <= LARGEST_BISECTED) median_by_bisecting(out, in, stride, width, size);
  else median_by_counting(out, in, stride, width, size);
}

static void move_sums(int32_t *restrict sums, const uint8_t *entering, const uint8_t *leaving, int width) {
  for (int x = 0; x < width; x++) sums[x] += entering[x] - leaving[x];
}

static void box_means(uint8_t *restrict out, const int32_t *sums, int width, int size, int area) {
  int32_t total = 0;
  for (int x = 0; x < size; x++) total += sums[x];
  for (int start = 0; start < width; start += CHUNK, sums += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK;
    int32_t totals[CHUNK];
    for (int x = 0; x < count; x++) {
      totals[x] = total;
      total += sums[x + size] - sums[x];
    }
    for (int x = 0; x < count; x++) out[start + x] = md_even_level((float)totals[x] * (1 / (float)area));
  }
}

static void mix_corners(uint8_t *restrict out, const uint32_t *corners, const float *rights, float down,
                        int width) {
  for (int x = 0; x < width; x++) out[x] = md_clahe_level(corners[x], rights[x], down);
}

static const md_local_kernels local_loops = {correlate_u8, correlate_f32, median_u8,
                                             move_sums,    box_means,     mix_corners};

#endif
