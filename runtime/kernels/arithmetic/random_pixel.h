// The values of md.rand and md.randn as float32, by their position in a random stream.
#ifndef MD_KERNELS_ARITHMETIC_RANDOM_PIXEL_H
#define MD_KERNELS_ARITHMETIC_RANDOM_PIXEL_H

#include "runtime/core/random.h"
#include "runtime/kernels/arithmetic/function_pixel.h"

MD_PIXEL float md_uniform_at(uint64_t key, uint64_t position) {
  return (float)(int32_t)(md_random_at(key, position) >> 40) * 0x1p-24F;
}

MD_PIXEL double md_fraction_at(uint64_t key, uint64_t position) {
  return (double)(int64_t)(md_random_at(key, position) >> 11) * 0x1p-53;
}

// As md_random_normal makes it from the fractions at two adjacent positions.
MD_PIXEL float md_normal_of(double first, double second) {
  return (float)(sqrt(-2 * md_series_log(1 - first)) * md_series_sin(2 * MD_HALF_TURN * second, 0.5));
}

#endif
