#include "runtime/kernels/simd/avx2.h"

#include <stdint.h>

typedef __m256 vector;

static inline vector at_least(vector values, vector bound) { return _mm256_max_ps(bound, values); }
static inline vector at_most(vector values, vector bound) { return _mm256_min_ps(bound, values); }
static inline vector roots(vector values) { return _mm256_sqrt_ps(values); }

static inline vector choose(const uint8_t *flags, vector chosen, vector other) {
  __m256i signs = _mm256_sub_epi32(_mm256_setzero_si256(), _mm256_cvtepu8_epi32(load8(flags)));
  return _mm256_blendv_ps(other, chosen, _mm256_castsi256_ps(signs));
}

static inline vector load_cast(const uint8_t *levels) {
  return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(load8(levels)));
}

// As md_cast_row: floats past int32 are multiples of 256, until they saturate int64.
static inline __m256i truncated(vector values) {
  __m256i saturates = _mm256_castps_si256(_mm256_cmp_ps(values, _mm256_set1_ps(0x1p63F), _CMP_GE_OQ));
  return (_mm256_cvttps_epi32(values) | saturates) & _mm256_set1_epi32(255);
}

static inline void store_cast(uint8_t *levels, vector a, vector b, vector c, vector d) {
  __m256i packed = pack_bytes(truncated(a), truncated(b), truncated(c), truncated(d));
  store(levels, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

#include "runtime/kernels/accumulator/loops.h"

void md_accumulate_avx2(const md_move *moves, char *const *rows, int first, int end) {
  accumulate(moves, rows, first, end);
}
