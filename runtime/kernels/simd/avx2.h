// Short names for the AVX2 loads, stores and packs that all kernels use. None needs alignment.
#ifndef MD_KERNELS_SIMD_AVX2_H
#define MD_KERNELS_SIMD_AVX2_H

#include "runtime/kernels/simd/block.h"

#include <immintrin.h>

static inline __m256i load(const void *from) { return _mm256_loadu_si256((const __m256i *)from); }
static inline __m128i load16(const void *from) { return _mm_loadu_si128((const __m128i *)from); }
static inline __m128i load8(const void *from) { return _mm_loadl_epi64((const __m128i *)from); }
static inline __m256i both_lanes(const void *from) { return _mm256_broadcastsi128_si256(load16(from)); }

static inline __m256i load_lanes(const void *low, const void *high) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load16(low)), load16(high), 1);
}

static inline void store(void *to, __m256i value) { _mm256_storeu_si256((__m256i *)to, value); }
static inline void store16(void *to, __m128i value) { _mm_storeu_si128((__m128i *)to, value); }

static inline void store_lanes(void *low, void *high, __m256i value) {
  store16(low, _mm256_castsi256_si128(value));
  store16(high, _mm256_extracti128_si256(value, 1));
}

// Saturates 32-bit values to bytes. Each lane of the result has four of each argument's same lane, in turn.
static inline __m256i pack_bytes(__m256i a, __m256i b, __m256i c, __m256i d) {
  return _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
}

#endif
