#ifndef MD_KERNELS_WINDOW_FILTER_LOOPS_H
#define MD_KERNELS_WINDOW_FILTER_LOOPS_H

#include "runtime/kernels/simd/block.h"
#include "runtime/kernels/window_filter/pixel.h"
#include "runtime/kernels/window_filter/window_filter.h"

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

// A cumulative histogram of 16 bins.
typedef uint16_t tally __attribute__((vector_size(32)));

// The first bin with more than `rank`.
static inline int bin_above(const tally *counts, int rank) {
  typedef uint64_t quarters __attribute__((vector_size(32)));
  quarters ones = (quarters)((*counts <= (uint16_t)rank) & 1);
  return (int)((ones[0] + ones[1] + ones[2] + ones[3]) * UINT64_C(0x0001000100010001) >> 48);
}

// `tallies` has a row for each sixteenth of the levels, and then one of the sixteenths. `sign` is 1 or -1.
static inline void count_row(tally *restrict tallies, const uint8_t *restrict row, ptrdiff_t columns,
                             int sign) {
  static const uint16_t edge[32] = {[16] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
  for (ptrdiff_t x = 0; x < columns; x++) {
    tally coarse, fine;
    memcpy(&coarse, edge + 16 - row[x] / 16, sizeof coarse);
    memcpy(&fine, edge + 16 - row[x] % 16, sizeof fine);
    tallies[16 * columns + x] += coarse * (uint16_t)sign;
    tallies[row[x] / 16 * columns + x] += fine * (uint16_t)sign;
  }
}

// The window's tally of a sixteenth is brought up to date only when the median falls in it.
static inline void medians_of_tallies(uint8_t *restrict out, const tally *tallies, int width, int size) {
  ptrdiff_t columns = width + size - 1;
  const tally *sixteenths = tallies + 16 * columns;
  tally coarse = {0}, fine[16];
  int rank = size * size / 2, fine_at[16];
  for (int bin = 0; bin < 16; bin++) fine_at[bin] = -size;
  for (int x = 0; x < size - 1; x++) coarse += sixteenths[x];
  for (int x = 0; x < width; x++) {
    coarse += sixteenths[x + size - 1];
    int bin = bin_above(&coarse, rank), below = bin > 0 ? coarse[bin - 1] : 0;
    const tally *levels = tallies + bin * columns;
    tally sum = {0};
    if (2 * (x - fine_at[bin]) < size) {
      sum = fine[bin];
      for (int i = fine_at[bin]; i < x; i++) sum += levels[i + size] - levels[i];
    } else {
      for (int i = x; i < x + size; i++) sum += levels[i];
    }
    fine[bin] = sum;
    fine_at[bin] = x;
    out[x] = (uint8_t)(16 * bin + bin_above(&sum, rank - below));
    coarse -= sixteenths[x];
  }
}

// Perreault and Hebert's method: a histogram of each column, so that the time hardly depends on the size.
static void large_median_u8(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                            int width, int rows, int size, void *scratch) {
  tally *tallies = memset(scratch, 0, md_median_scratch_size(width, size));
  ptrdiff_t columns = width + size - 1;
  for (int y = 0; y < size - 1; y++) count_row(tallies, in + y * in_stride, columns, 1);
  for (int y = 0; y < rows; y++) {
    count_row(tallies, in + (y + size - 1) * in_stride, columns, 1);
    medians_of_tallies(out + y * out_stride, tallies, width, size);
    count_row(tallies, in + y * in_stride, columns, -1);
  }
}

static __attribute__((flatten)) void median_u8(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width,
                                               int size) {
  if (size == 3 && width >= 32) median_of_nine(out, in, stride, width);
  else if (size == 5) median_of_25(out, in, stride, width);
  else median_by_bisecting(out, in, stride, width, size);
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

static const md_window_filter_kernels window_filter_loops = {
    correlate_u8, correlate_f32, median_u8, large_median_u8, move_sums, box_means, mix_corners};

#endif
