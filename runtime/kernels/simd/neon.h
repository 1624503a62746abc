// Between rows of uint8 levels and NEON vectors of wider numbers.
#ifndef MD_KERNELS_SIMD_NEON_H
#define MD_KERNELS_SIMD_NEON_H

#include "runtime/kernels/simd/block.h"

#include <arm_neon.h>

// The low or the high half of the bytes, in 16 bits.
static inline int16x8_t widen(uint8x16_t bytes, int half) {
  return vreinterpretq_s16_u16(half ? vmovl_high_u8(bytes) : vmovl_u8(vget_low_u8(bytes)));
}

// One of the four quarters of the bytes.
static inline float32x4_t to_floats(uint8x16_t bytes, int quarter) {
  uint16x8_t half = vreinterpretq_u16_s16(widen(bytes, quarter / 2));
  return vcvtq_f32_u32(quarter % 2 ? vmovl_high_u16(half) : vmovl_u16(vget_low_u16(half)));
}

// Truncates and saturates. NaN gives 0.
static inline uint8x16_t truncated_levels(const float32x4_t values[4]) {
  uint16x8_t low = vqmovn_high_u32(vqmovn_u32(vcvtq_u32_f32(values[0])), vcvtq_u32_f32(values[1]));
  uint16x8_t high = vqmovn_high_u32(vqmovn_u32(vcvtq_u32_f32(values[2])), vcvtq_u32_f32(values[3]));
  return vqmovn_high_u16(vqmovn_u16(low), high);
}

// Adds 16 bytes times `weight` to four vectors of sums.
static inline void add_weighted(int32x4_t sums[4], uint8x16_t bytes, int16_t weight) {
  for (int half = 0; half < 2; half++) {
    int16x8_t levels = widen(bytes, half);
    sums[2 * half] = vmlal_n_s16(sums[2 * half], vget_low_s16(levels), weight);
    sums[2 * half + 1] = vmlal_high_n_s16(sums[2 * half + 1], levels, weight);
  }
}

#endif
