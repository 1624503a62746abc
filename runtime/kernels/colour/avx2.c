#include "runtime/kernels/colour/loops.h"
#include "runtime/kernels/simd/avx2_bytes.h"

static uint8_t *at(const md_channel_rows *planes, int channel, int x) {
  return (uint8_t *)planes->rows[channel] + x;
}

// Loads eight pixels, and gives their gray before it is truncated.
static inline __m256 load_gray(__m256 rgb[3], const md_channel_rows *in, int x) {
  for (int c = 0; c < 3; c++) rgb[c] = load_levels(at(in, c, x));
  __m256 sum = _mm256_fmadd_ps(rgb[1], _mm256_set1_ps(MD_GRAY_GREEN), rgb[0] * MD_GRAY_RED);
  return _mm256_fmadd_ps(rgb[2], _mm256_set1_ps(MD_GRAY_BLUE), sum);
}

static void gray_u8_avx2(uint8_t *out, const md_channel_rows *in, int width) {
  if (width < 32) {
    gray_u8(out, in, width);
    return;
  }
  const md_channel_rows from = *in;
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 rgb[3], grays[4];
    for (int i = 0; i < 4; i++) grays[i] = load_gray(rgb, &from, x + 8 * i);
    store_levels(out + x, grays);
  }
}

static void saturate_u8_avx2(const md_channel_rows *out, const md_channel_rows *in, int width, float factor) {
  if (width < 32) {
    saturate_u8(out, in, width, factor);
    return;
  }
  const md_channel_rows from = *in, to = *out;
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 results[3][4];
    for (int i = 0; i < 4; i++) {
      __m256 rgb[3], gray = _mm256_floor_ps(load_gray(rgb, &from, x + 8 * i));
      for (int c = 0; c < 3; c++) results[c][i] = (rgb[c] - gray) * factor + gray;
    }
    for (int c = 0; c < 3; c++) store_levels(at(&to, c, x), results[c]);
  }
}

static inline __m256i hue_level(__m256i rise, __m256i low, __m256i chroma) {
  __m256i fine = _mm256_add_epi16(low, _mm256_min_epi16(rise, chroma));
  // (fine + fine / 256) / 16 in one product, which truncates to the same.
  return _mm256_mulhi_epu16(fine, _mm256_set1_epi16(257 << (8 - MD_HUE_BITS)));
}

static inline __m256i distance(__m256i a, __m256i b) { return _mm256_abs_epi16(_mm256_sub_epi16(a, b)); }

// md_turn_hue_u8 on 16-bit levels.
static inline void turn_hue(__m256i rgb[3], __m256i shift) {
  __m256i r = _mm256_slli_epi16(rgb[0], MD_HUE_BITS), g = _mm256_slli_epi16(rgb[1], MD_HUE_BITS);
  __m256i b = _mm256_slli_epi16(rgb[2], MD_HUE_BITS);
  __m256i high = _mm256_max_epi16(r, _mm256_max_epi16(g, b)),
          low = _mm256_min_epi16(r, _mm256_min_epi16(g, b));
  __m256i chroma = _mm256_sub_epi16(high, low), two = _mm256_add_epi16(chroma, chroma);
  __m256i four = _mm256_add_epi16(two, two), turn = _mm256_add_epi16(two, four);

  __m256i hue =
      _mm256_blendv_epi8(_mm256_add_epi16(_mm256_sub_epi16(r, g), four),
                         _mm256_add_epi16(_mm256_sub_epi16(b, r), two), _mm256_cmpeq_epi16(high, g));
  hue = _mm256_blendv_epi8(hue, _mm256_sub_epi16(g, b), _mm256_cmpeq_epi16(high, r));
  hue = _mm256_add_epi16(hue, _mm256_mulhrs_epi16(four, shift));
  // Read as unsigned, a negative hue is large: the least of these three is the one within a turn.
  hue = _mm256_min_epu16(hue, _mm256_min_epu16(_mm256_add_epi16(hue, turn), _mm256_sub_epi16(hue, turn)));

  rgb[0] = hue_level(_mm256_subs_epu16(distance(hue, _mm256_add_epi16(two, chroma)), chroma), low, chroma);
  rgb[1] = hue_level(_mm256_subs_epu16(two, distance(hue, two)), low, chroma);
  rgb[2] = hue_level(_mm256_subs_epu16(two, distance(hue, four)), low, chroma);
}

static void turn_hue_u8_avx2(const md_channel_rows *out, const md_channel_rows *in, int width,
                             int16_t shift) {
  if (width < 32) {
    turn_hue_u8(out, in, width, shift);
    return;
  }
  const md_channel_rows from = *in, to = *out;
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i halves[2][3];
    for (int half = 0; half < 2; half++) {
      for (int c = 0; c < 3; c++) halves[half][c] = widen(load(at(&from, c, x)), half);
      turn_hue(halves[half], _mm256_set1_epi16(shift));
    }
    for (int c = 0; c < 3; c++) store(at(&to, c, x), _mm256_packus_epi16(halves[0][c], halves[1][c]));
  }
}

static uint32_t sum_u8_avx2(const uint8_t *in, int width) {
  __m256i sums = _mm256_setzero_si256();
  int x = 0;
  for (; x + 32 <= width; x += 32)
    sums = _mm256_add_epi64(sums, _mm256_sad_epu8(load(in + x), _mm256_setzero_si256()));
  return (uint32_t)(sums[0] + sums[1] + sums[2] + sums[3]) + sum_u8(in + x, width - x);
}

void md_colour_use_avx2(md_colour_kernels *kernels) {
  *kernels = colour_loops;
  kernels->gray_u8 = gray_u8_avx2;
  kernels->saturate_u8 = saturate_u8_avx2;
  kernels->turn_hue_u8 = turn_hue_u8_avx2;
  kernels->sum_u8 = sum_u8_avx2;
}
