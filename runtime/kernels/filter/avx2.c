#include "runtime/kernels/filter/loops.h"
#include "runtime/kernels/simd/avx2_bytes.h"

static __m256i add_share(__m256i sum, __m256i pair, __m256i weight) {
  return _mm256_add_epi16(sum, _mm256_mulhrs_epi16(pair, weight));
}

// Each of these does `count` blocks of 32 pixels at `x`. `count` is a constant, so the sums stay in
// registers.
static inline void down_blocks(int16_t *out, const void *const *rows, int x, int count,
                               const int16_t *weights, int radius) {
  const __m256i fine = _mm256_set1_epi8(1 << MD_FINE_BITS);
  __m256i sums[2][2] = {0};
  for (int k = 0; k <= radius; k++) {
    __m256i weight = _mm256_set1_epi16(weights[k]);
    for (int i = 0; i < count; i++) {
      __m256i a = load((const uint8_t *)rows[-k] + x + 32 * i),
              b = load((const uint8_t *)rows[k] + x + 32 * i);
      sums[i][0] = add_share(sums[i][0], _mm256_maddubs_epi16(_mm256_unpacklo_epi8(a, b), fine), weight);
      sums[i][1] = add_share(sums[i][1], _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a, b), fine), weight);
    }
  }
  for (int i = 0; i < count; i++) {
    store(out + x + 32 * i, _mm256_permute2x128_si256(sums[i][0], sums[i][1], 0x20));
    store(out + x + 32 * i + 16, _mm256_permute2x128_si256(sums[i][0], sums[i][1], 0x31));
  }
}

static inline void along_blocks(uint8_t *out, const int16_t *in, int x, int count, const int16_t *weights,
                                int radius) {
  __m256i sums[4];
  for (int i = 0; i < 2 * count; i++) sums[i] = _mm256_set1_epi16(1 << (MD_FINE_BITS - 1));
  for (int k = 0; k <= radius; k++) {
    __m256i weight = _mm256_set1_epi16(weights[k]);
    for (int i = 0; i < 2 * count; i++)
      sums[i] =
          add_share(sums[i], _mm256_add_epi16(load(in + x + 16 * i - k), load(in + x + 16 * i + k)), weight);
  }
  for (int i = 0; i < count; i++) {
    __m256i levels = _mm256_packus_epi16(_mm256_srai_epi16(sums[2 * i], MD_FINE_BITS),
                                         _mm256_srai_epi16(sums[2 * i + 1], MD_FINE_BITS));
    store(out + x + 32 * i, _mm256_permute4x64_epi64(levels, 0xd8));
  }
}

static void blur_down_u8_avx2(int16_t *out, const void *const *rows, int width, const int16_t *weights,
                              int radius) {
  if (width < 32) {
    blur_down_u8(out, rows, width, weights, radius);
    return;
  }
  int x = 0;
  for (; x + 64 <= width; x += 64) down_blocks(out, rows, x, 2, weights, radius);
  for (; x < width; x += 32) down_blocks(out, rows, x + 32 <= width ? x : width - 32, 1, weights, radius);
}

static void blur_along_u8_avx2(uint8_t *out, const int16_t *in, int width, const int16_t *weights,
                               int radius) {
  if (width < 32) {
    blur_along_u8(out, in, width, weights, radius);
    return;
  }
  int x = 0;
  for (; x + 64 <= width; x += 64) along_blocks(out, in, x, 2, weights, radius);
  for (; x < width; x += 32) along_blocks(out, in, x + 32 <= width ? x : width - 32, 1, weights, radius);
}

static void blur_f32_avx2(float *out, const void *const *rows, int width, const float *weights, int radius) {
  if (width < 32) {
    blur_f32(out, rows, width, weights, radius);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 sums[4] = {0};
    for (int k = 0; k <= radius; k++) {
      const float *above = (const float *)rows[-k] + x, *below = (const float *)rows[k] + x;
      for (int i = 0; i < 4; i++)
        sums[i] += (_mm256_loadu_ps(above + 8 * i) + _mm256_loadu_ps(below + 8 * i)) * weights[k];
    }
    for (int i = 0; i < 4; i++) _mm256_storeu_ps(out + x + 8 * i, sums[i]);
  }
}

// Adds each pixel's two neighbours in a row, and the pixel times a weight: for the even pixels, and the odd.
static inline void add_row(__m256i sums[2], const uint8_t *in, char centre_weight) {
  const __m256i low_byte = _mm256_set1_epi16(255);
  __m256i before = load(in - 1), after = load(in + 1);
  __m256i even = _mm256_maddubs_epi16(before, _mm256_set1_epi16((short)(1 | centre_weight << 8)));
  __m256i odd = _mm256_maddubs_epi16(after, _mm256_set1_epi16((short)(1 << 8 | centre_weight)));
  sums[0] = _mm256_add_epi16(sums[0], _mm256_add_epi16(even, _mm256_and_si256(after, low_byte)));
  sums[1] = _mm256_add_epi16(sums[1], _mm256_add_epi16(odd, _mm256_srli_epi16(before, 8)));
}

static void sharpen_u8_avx2(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width, float amount) {
  if (width < 32) {
    sharpen_u8(out, in, stride, width, amount);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i sums[2] = {_mm256_set1_epi16(6), _mm256_set1_epi16(6)};
    for (int y = -1; y <= 1; y++) add_row(sums, in + y * stride + x, y == 0 ? 5 : 1);
    for (int i = 0; i < 2; i++) sums[i] = _mm256_mulhi_epu16(sums[i], _mm256_set1_epi16(65536 / 13 + 1));
    __m256i smooth = _mm256_or_si256(sums[0], _mm256_slli_epi16(sums[1], 8)), centres = load(in + x),
            levels[4];
    for (int i = 0; i < 4; i++) {
      __m256 centre = quarter_of(centres, i);
      levels[i] = _mm256_cvttps_epi32((quarter_of(smooth, i) - centre) * amount + centre);
    }
    store(out + x, pack_bytes(levels[0], levels[1], levels[2], levels[3]));
  }
}

void md_filter_use_avx2(md_filter_kernels *kernels) {
  *kernels = filter_loops;
  kernels->blur_down_u8 = blur_down_u8_avx2;
  kernels->blur_along_u8 = blur_along_u8_avx2;
  kernels->blur_f32 = blur_f32_avx2;
  kernels->sharpen_u8 = sharpen_u8_avx2;
}
