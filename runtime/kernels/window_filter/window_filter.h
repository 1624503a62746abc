// Kernels of correlation, the median, the box mean and CLAHE. Those with a window read it from its top left
// corner. Separable blurs are in filter/.
#ifndef MD_KERNELS_WINDOW_FILTER_WINDOW_FILTER_H
#define MD_KERNELS_WINDOW_FILTER_WINDOW_FILTER_H

#include "runtime/core/cpu.h"

#include <stddef.h>
#include <stdint.h>

// The weights of a filter that are not 0.
typedef struct md_weights {
  int count;                // even
  const ptrdiff_t *offsets; // in elements
  const float *reals;
  const int16_t *fixed; // with `shift` bits of fraction. No sum of levels times these overflows an int32
  int shift;
} md_weights;

enum { MD_LARGEST_SMALL_MEDIAN = 15 }; // the count of its window still fits a byte

static inline size_t md_median_scratch_size(int width, int size) { return (size_t)(width + size) * 17 * 32; }

typedef struct md_window_filter_kernels {
  void (*correlate_u8)(uint8_t *out, const uint8_t *in, int width, const md_weights *weights);
  void (*correlate_f32)(float *out, const float *in, int width, const md_weights *weights);
  // Of an odd `size` from 3 to MD_LARGEST_SMALL_MEDIAN.
  void (*median_u8)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width, int size);
  // Of any odd `size` up to 255, on `rows` rows. `scratch` has md_median_scratch_size bytes, aligned to 32.
  void (*large_median_u8)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                          int width, int rows, int size, void *scratch);
  // Adds one row to the sums of columns, and takes another out.
  void (*move_sums)(int32_t *sums, const uint8_t *entering, const uint8_t *leaving, int width);
  // The mean of each run of `size` sums, which have `area` levels in all. It reads one sum past the last run.
  void (*box_means)(uint8_t *out, const int32_t *sums, int width, int size, int area);
  // md_clahe_level of each pixel.
  void (*mix_corners)(uint8_t *out, const uint32_t *corners, const float *rights, float down, int width);
} md_window_filter_kernels;

md_window_filter_kernels md_window_filter_kernels_for(md_cpu cpu);
void md_window_filter_use_avx2(md_window_filter_kernels *kernels);
void md_window_filter_use_neon(md_window_filter_kernels *kernels);

#endif
