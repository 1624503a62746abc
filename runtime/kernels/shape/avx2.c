#include "runtime/kernels/shape/loops.h"
#include "runtime/kernels/simd/avx2_bytes.h"

// The first eight bytes are the painted levels.
static inline __m128i paint_eight(const uint8_t *row, const float *cover, float ink, float opacity) {
  __m256 levels = load_levels(row);
  __m256i painted = _mm256_cvttps_epi32((ink - levels) * (_mm256_loadu_ps(cover) * opacity) + levels + 0.5F);
  __m128i words = _mm_packs_epi32(_mm256_castsi256_si128(painted), _mm256_extracti128_si256(painted, 1));
  return _mm_packus_epi16(words, words);
}

// The last block overlaps the one before it, so it is painted from the levels that were there at the start.
static void paint_u8_avx2(uint8_t *row, const float *cover, int width, float ink, float opacity) {
  if (width < 8) {
    for (int x = 0; x < width; x++) row[x] = painted_level(row[x], ink, cover[x] * opacity);
    return;
  }
  __m128i last = paint_eight(row + width - 8, cover + width - 8, ink, opacity);
  for (int x = 0; x + 8 < width; x += 8)
    _mm_storel_epi64((__m128i *)(row + x), paint_eight(row + x, cover + x, ink, opacity));
  _mm_storel_epi64((__m128i *)(row + width - 8), last);
}

void md_shape_use_avx2(md_shape_kernels *kernels) {
  *kernels = shape_loops;
  kernels->paint_u8 = paint_u8_avx2;
}
