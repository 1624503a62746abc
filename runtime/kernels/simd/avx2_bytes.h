// Between rows of uint8 levels and vectors of floats.
#ifndef MD_KERNELS_SIMD_AVX2_BYTES_H
#define MD_KERNELS_SIMD_AVX2_BYTES_H

#include "runtime/kernels/simd/avx2.h"

#include <stdint.h>

static inline __m256 load_levels(const uint8_t *from) {
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(load8(from)));
}

// Truncates and saturates 32 values, all of which fit an int32.
static inline void store_levels(uint8_t *to, const __m256 values[4]) {
  __m256i packed = pack_bytes(_mm256_cvttps_epi32(values[0]), _mm256_cvttps_epi32(values[1]),
                              _mm256_cvttps_epi32(values[2]), _mm256_cvttps_epi32(values[3]));
  store(to, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

// One half of each lane's bytes as 16-bit values. _mm256_packus_epi16 of halves 0 and 1 restores the order.
static inline __m256i widen(__m256i bytes, int half) {
  __m256i zero = _mm256_setzero_si256();
  return half ? _mm256_unpackhi_epi8(bytes, zero) : _mm256_unpacklo_epi8(bytes, zero);
}

// One quarter of each lane's bytes. pack_bytes of quarters 0 to 3 restores the order.
static inline __m256 quarter_of(__m256i bytes, int quarter) {
  const int alone = (int)0x80808000 + 4 * quarter;
  __m256i places = _mm256_broadcastsi128_si256(_mm_setr_epi32(alone, alone + 1, alone + 2, alone + 3));
  return _mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, places));
}

#endif
