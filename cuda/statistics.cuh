// The heads that measure a frame, and those that make tables from what was measured.
#ifndef MD_CUDA_STATISTICS_CUH
#define MD_CUDA_STATISTICS_CUH

#include "cuda/points.cuh"

// The pass has fewer rows than its input. Each thread sums several rows, the pass's height apart, to need
// fewer atomics.
__device__ inline void sum_gray(const md_pass &pass, int x, int y) {
  double sum = 0;
  for (; y < pass.in.height; y += pass.height) {
    pixel p = {};
    for_planes(pass.planes, [&](int c) { p.planes[c] = input_at(pass, c, x, y); });
    element gray = pass.planes == 3 ? gray_of(pass.in.dtype, p) : p.planes[0];
    sum += pass.in.dtype == MD_UINT8 ? static_cast<float>(as_level(gray)) : as_float(gray);
  }
  atomicAdd(constant<double>(pass, pass.params.statistics.totals_at) + pass.frame, sum);
}

// Of a plane's 256 counts or table entries.
__device__ inline int64_t first_entry(const md_pass &pass, int c) {
  return (pass.frame * pass.in.channels + pass.first_plane + c) * 256;
}

__device__ inline void count_levels(const md_pass &pass, int x, int y) {
  auto *counts = constant<unsigned long long>(pass, pass.params.statistics.totals_at);
  for_planes(pass.planes,
             [&](int c) { atomicAdd(counts + first_entry(pass, c) + input_at(pass, c, x, y), 1ULL); });
}

// One thread for each plane.
__device__ inline void make_table(const md_pass &pass, int c) {
  if (c >= pass.planes) return;
  const int64_t *counts =
      constant<const int64_t>(pass, pass.params.statistics.totals_at) + first_entry(pass, c);
  uint8_t *table = constant<uint8_t>(pass, pass.params.statistics.tables_at) + first_entry(pass, c);
  if (pass.head == MD_HEAD_EQUALIZING_TABLE) {
    md_equalizing_table(table, counts);
    return;
  }
  uint8_t low = 0, high = 255;
  while (low < 255 && counts[low] == 0) low++;
  while (high > 0 && counts[high] == 0) high--;
  for (int i = 0; i < 256; i++) table[i] = low < high ? md_stretched_u8(as_level(i), low, high) : as_level(i);
}

#endif
