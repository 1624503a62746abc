#include <immintrin.h>
#include <stdint.h>

typedef __m512 vector;

static inline vector at_least(vector values, vector bound) { return _mm512_max_ps(bound, values); }
static inline vector at_most(vector values, vector bound) { return _mm512_min_ps(bound, values); }
static inline vector roots(vector values) { return _mm512_sqrt_ps(values); }

static inline vector choose(const uint8_t *flags, vector chosen, vector other) {
  __m128i bytes = _mm_loadu_si128((const __m128i *)flags);
  return _mm512_mask_blend_ps(_mm_test_epi8_mask(bytes, bytes), other, chosen);
}

static inline vector load_cast(const uint8_t *levels) {
  return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)levels)));
}

// As md_cast_row, in the low bytes: floats past int32 are multiples of 256, until they saturate int64.
static inline __m512i truncated(vector values) {
  __mmask16 fits = _mm512_cmp_ps_mask(values, _mm512_set1_ps(0x1p63F), _CMP_NGE_UQ);
  return _mm512_mask_cvttps_epi32(_mm512_set1_epi32(255), fits, values);
}

static inline void store_cast(uint8_t *levels, vector a, vector b, vector c, vector d) {
  const __m512i low_bytes = _mm512_broadcast_i64x4( // of two vectors: 0, 4, 8 ... 124
      _mm256_setr_epi64x(0x1c1814100c080400, 0x3c3834302c282420, 0x5c5854504c484440, 0x7c7874706c686460));
  __m512i first = _mm512_permutex2var_epi8(truncated(a), low_bytes, truncated(b));
  __m512i second = _mm512_permutex2var_epi8(truncated(c), low_bytes, truncated(d));
  _mm512_storeu_si512(levels, _mm512_mask_blend_epi64(0xf0, first, second));
}

#include "runtime/kernels/accumulator/loops.h"

// Its block is twice MD_ACCUMULATOR_BLOCK, so half of one may be left.
void md_accumulate_avx512(const md_move *moves, char *const *rows, int first, int end) {
  int middle = end - (end - first) % BLOCK;
  if (first < middle) accumulate(moves, rows, first, middle);
  if (middle < end) md_accumulate_avx2(moves, rows, middle, end);
}
