#include "runtime/kernels/simd/avx2_bytes.h"
#include "runtime/kernels/window_filter/loops.h"

static void correlate_u8_avx2(uint8_t *out, const uint8_t *in, int width, const md_weights *weights) {
  if (width < 32) {
    correlate_u8(out, in, width, weights);
    return;
  }
  const md_weights taps = *weights;
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i sums[4];
    for (int j = 0; j < 4; j++) sums[j] = _mm256_set1_epi32(1 << (taps.shift - 1));
    for (int i = 0; i < taps.count; i += 2) {
      int32_t pair;
      memcpy(&pair, taps.fixed + i, sizeof pair);
      __m256i a = load(in + x + taps.offsets[i]), b = load(in + x + taps.offsets[i + 1]);
      __m256i mixed[2] = {_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)};
      for (int j = 0; j < 4; j++)
        sums[j] =
            _mm256_add_epi32(sums[j], _mm256_madd_epi16(widen(mixed[j / 2], j % 2), _mm256_set1_epi32(pair)));
    }
    for (int j = 0; j < 4; j++) sums[j] = _mm256_srav_epi32(sums[j], _mm256_set1_epi32(taps.shift));
    store(out + x, pack_bytes(sums[0], sums[1], sums[2], sums[3]));
  }
}

static void correlate_f32_avx2(float *out, const float *in, int width, const md_weights *weights) {
  if (width < 64) {
    correlate_f32(out, in, width, weights);
    return;
  }
  const md_weights taps = *weights;
  for (int x = 0; x < width; x = next_block(x, 64, width)) {
    __m256 sums[8] = {0};
    for (int i = 0; i < taps.count; i++)
      for (int j = 0; j < 8; j++)
        sums[j] += _mm256_loadu_ps(in + taps.offsets[i] + x + 8 * j) * taps.reals[i];
    for (int j = 0; j < 8; j++) _mm256_storeu_ps(out + x + 8 * j, sums[j]);
  }
}

// median_by_bisecting of 32 pixels. The window is first copied with its top bits flipped, since bytes compare
// only as signed.
static __m256i bisect_medians(const uint8_t *in, ptrdiff_t stride, int size) {
  const __m256i top = _mm256_set1_epi8(-128), half = _mm256_set1_epi8((char)(size * size / 2));
  __m256i window[MD_LARGEST_SMALL_MEDIAN * MD_LARGEST_SMALL_MEDIAN], *end = window, median = top;
  for (int y = 0; y < size; y++)
    for (int x = 0; x < size; x++) *end++ = _mm256_xor_si256(load(in + y * stride + x), top);
  for (int bit = 128; bit > 0; bit >>= 1) {
    __m256i guess = _mm256_add_epi8(median, _mm256_set1_epi8((char)bit));
    __m256i spare[4] = {_mm256_add_epi8(half, _mm256_cmpgt_epi8(guess, window[0]))};
    for (const __m256i *at = window + 1; at < end; at += 8) // an odd square is 1 more than a multiple of 8
      for (int i = 0; i < 8; i++)
        spare[i % 4] = _mm256_add_epi8(spare[i % 4], _mm256_cmpgt_epi8(guess, at[i]));
    __m256i left = _mm256_add_epi8(_mm256_add_epi8(spare[0], spare[1]), _mm256_add_epi8(spare[2], spare[3]));
    median = _mm256_blendv_epi8(guess, median, left); // negative: more than half are below the guess
  }
  return _mm256_xor_si256(median, top);
}

static void median_u8_avx2(uint8_t *out, const uint8_t *in, ptrdiff_t stride, int width, int size) {
  if (width < 32 || size <= 5) {
    median_u8(out, in, stride, width, size);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width))
    store(out + x, bisect_medians(in + x, stride, size));
}

// The totals of eight runs. `total` has the first in every lane, and moves on to the ninth.
static inline __m256i run_totals(__m256i *total, const int32_t *sums, int size) {
  __m256i changes = _mm256_sub_epi32(load(sums + size), load(sums));
  __m256i gained = _mm256_add_epi32(changes, _mm256_slli_si256(changes, 4));
  gained = _mm256_add_epi32(gained, _mm256_slli_si256(gained, 8));
  gained =
      _mm256_add_epi32(gained, _mm256_shuffle_epi32(_mm256_permute2x128_si256(gained, gained, 0x08), 0xff));
  __m256i totals = _mm256_add_epi32(*total, _mm256_sub_epi32(gained, changes));
  *total = _mm256_add_epi32(*total, _mm256_permutevar8x32_epi32(gained, _mm256_set1_epi32(7)));
  return totals;
}

static void box_means_avx2(uint8_t *out, const int32_t *sums, int width, int size, int area) {
  int32_t first = 0;
  for (int x = 0; x < size; x++) first += sums[x];
  __m256i total = _mm256_set1_epi32(first);
  int x = 0;
  for (; x + 32 <= width; x += 32) {
    __m256 means[4];
    for (int i = 0; i < 4; i++)
      means[i] =
          _mm256_round_ps(_mm256_cvtepi32_ps(run_totals(&total, sums + x + 8 * i, size)) * (1 / (float)area),
                          _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
    store_levels(out + x, means);
  }
  if (x < width) box_means(out + x, sums + x, width - x, size, area);
}

void md_window_filter_use_avx2(md_window_filter_kernels *kernels) {
  *kernels = window_filter_loops;
  kernels->correlate_u8 = correlate_u8_avx2;
  kernels->correlate_f32 = correlate_f32_avx2;
  kernels->median_u8 = median_u8_avx2;
  kernels->box_means = box_means_avx2;
}
