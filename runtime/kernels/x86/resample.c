#include "runtime/kernels/resample.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/x86/vector.h"

#include <string.h>

// A block makes 32 outputs. Each lane makes four neighbours from 16 loaded bytes: a shuffle spreads two taps
// of each, and one multiply-add weighs them. Lanes are ordered so that packing leaves the outputs in order.
typedef struct block {
  uint8_t shuffles[4][32];
  int starts[2][4]; // of each vector's low and high lane
  int16_t weights[][4][16];
} block;

enum { MOST_BLOCK_TAPS = 32 }; // reads stay within MD_SLACK

static int tap_pairs(const md_taps *taps) { return (taps->longest + 1) / 2; }
static size_t block_size(int pairs) { return sizeof(block) + (size_t)pairs * 4 * 32; }

static size_t packed_size(const md_taps *taps, int size) {
  if (size != 1 || taps->longest > MOST_BLOCK_TAPS) return 0;
  for (int x = 0; x < taps->count; x += 4)
    if (taps->first[MD_MIN(x + 3, taps->count - 1)] - taps->first[x] > 14) return 0;
  return (size_t)(taps->count + 31) / 32 * block_size(tap_pairs(taps));
}

static void pack(const md_taps *taps, int size) {
  (void)size;
  int pairs = tap_pairs(taps);
  for (int x = 0; x < (taps->count + 31) / 32 * 32; x++) {
    block *b = (block *)((char *)taps->packed + (size_t)(x / 32) * block_size(pairs));
    int lane = x / 16 % 2, vector = x / 4 % 4, slot = lane * 4 + x % 4;
    int output = MD_MIN(x, taps->count - 1);
    if (x % 4 == 0) b->starts[lane][vector] = taps->first[output];
    uint32_t offset = (uint32_t)(taps->first[output] - b->starts[lane][vector]);
    memcpy(&b->shuffles[vector][4 * slot], &(uint32_t){0x80018000U + offset * 0x10001U}, 4);
    const int16_t *weights = (const int16_t *)taps->weights + (ptrdiff_t)output * taps->stride;
    for (int pair = 0; pair < pairs; pair++)
      memcpy(&b->weights[pair][vector][2 * slot], weights + 2 * pair, 4);
  }
}

static inline __m256i to_levels(const __m256i sums[4]) {
  return pack_bytes(_mm256_srai_epi32(sums[0], MD_TAP_BITS), _mm256_srai_epi32(sums[1], MD_TAP_BITS),
                    _mm256_srai_epi32(sums[2], MD_TAP_BITS), _mm256_srai_epi32(sums[3], MD_TAP_BITS));
}

static inline __m256i half_level(void) { return _mm256_set1_epi32(1 << (MD_TAP_BITS - 1)); }

static inline void store_some(uint8_t *out, __m256i levels, int count) {
  if (count >= 32) store(out, levels);
  else memcpy(out, &levels, (size_t)count);
}

// Inlined for each small `pairs`, so that a block's tables stay in registers from row to row.
static inline __attribute__((always_inline)) void across_blocks(uint8_t *out, ptrdiff_t out_stride,
                                                                const uint8_t *in, ptrdiff_t in_stride,
                                                                int rows, const md_taps *taps, int pairs) {
  for (int x = 0, count = taps->count; x < count; x += 32) {
    const block *b = (const block *)((const char *)taps->packed + (size_t)(x / 32) * block_size(pairs));
    int starts[2][4];
    memcpy(starts, b->starts, sizeof starts);
    for (int y = 0; y < rows; y++) {
      const uint8_t *row = in + y * in_stride;
      __m256i sums[4];
#pragma GCC unroll 4
      for (int v = 0; v < 4; v++) {
        sums[v] = half_level();
        __m256i shuffle = load(b->shuffles[v]);
        for (int pair = 0; pair < pairs; pair++) {
          __m256i bytes = load_lanes(row + starts[0][v] + 2 * pair, row + starts[1][v] + 2 * pair);
          __m256i weighed = _mm256_madd_epi16(_mm256_shuffle_epi8(bytes, shuffle), load(b->weights[pair][v]));
          sums[v] = _mm256_add_epi32(sums[v], weighed);
        }
      }
      store_some(out + y * out_stride + x, to_levels(sums), count - x);
    }
  }
}

// For strong reductions: a dot product for each output, on eight rows at a time.
static void across_dots(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                        const md_taps *taps) {
  for (int y = 0; y < rows; y += 8) {
    const uint8_t *row[8];
    for (int i = 0; i < 8; i++) row[i] = in + MD_MIN(y + i, rows - 1) * in_stride;
    for (int x = 0; x < taps->count; x++) {
      const int16_t *weights = (const int16_t *)taps->weights + (ptrdiff_t)x * taps->stride;
      __m256i sums[4] = {0};
      for (int k = 0, at = taps->first[x]; k < taps->length[x]; k += 8, at += 8) {
        for (int i = 0; i < 4; i++) {
          __m256i bytes =
              _mm256_cvtepu8_epi16(_mm_unpacklo_epi64(load8(row[i] + at), load8(row[i + 4] + at)));
          sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(bytes, both_lanes(weights + k)));
        }
      }
      __m256i total =
          _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
      total = _mm256_srai_epi32(_mm256_add_epi32(total, half_level()), MD_TAP_BITS);
      uint8_t levels[32];
      store(levels, pack_bytes(total, total, total, total));
      for (int i = 0; i < MD_MIN(8, rows - y); i++)
        out[(y + i) * out_stride + x] = levels[i / 4 * 16 + i % 4];
    }
  }
}

static void across_u8(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                      const md_taps *taps) {
  switch (taps->packed ? tap_pairs(taps) : 0) {
  case 0: across_dots(out, out_stride, in, in_stride, rows, taps); break;
  case 1: across_blocks(out, out_stride, in, in_stride, rows, taps, 1); break;
  case 2: across_blocks(out, out_stride, in, in_stride, rows, taps, 2); break;
  case 3: across_blocks(out, out_stride, in, in_stride, rows, taps, 3); break;
  default: across_blocks(out, out_stride, in, in_stride, rows, taps, tap_pairs(taps));
  }
}

static void down_u8(uint8_t *out, const uint8_t *in, ptrdiff_t stride, const int16_t *weights, int length,
                    int width) {
  const __m256i zero = _mm256_setzero_si256();
  for (int x = 0; x < width; x = width < 32 ? width : next_block(x, 32, width)) {
    __m256i sums[4] = {half_level(), half_level(), half_level(), half_level()};
    for (int k = 0; k < length; k += 2) { // after an odd last tap comes a weight of 0
      __m256i upper = load(in + k * stride + x), lower = load(in + MD_MIN(k + 1, length - 1) * stride + x);
      int32_t both;
      memcpy(&both, weights + k, sizeof both);
      __m256i pair = _mm256_set1_epi32(both);
      __m256i low = _mm256_unpacklo_epi8(upper, lower), high = _mm256_unpackhi_epi8(upper, lower);
      sums[0] = _mm256_add_epi32(sums[0], _mm256_madd_epi16(_mm256_unpacklo_epi8(low, zero), pair));
      sums[1] = _mm256_add_epi32(sums[1], _mm256_madd_epi16(_mm256_unpackhi_epi8(low, zero), pair));
      sums[2] = _mm256_add_epi32(sums[2], _mm256_madd_epi16(_mm256_unpacklo_epi8(high, zero), pair));
      sums[3] = _mm256_add_epi32(sums[3], _mm256_madd_epi16(_mm256_unpackhi_epi8(high, zero), pair));
    }
    store_some(out + x, to_levels(sums), width);
  }
}

static inline void transpose8(__m256 v[8]) {
  __m256 t[8];
  for (int i = 0; i < 8; i += 2) {
    t[i] = _mm256_unpacklo_ps(v[i], v[i + 1]);
    t[i + 1] = _mm256_unpackhi_ps(v[i], v[i + 1]);
  }
  for (int i = 0; i < 4; i++) {
    int at = i / 2 * 4 + i % 2;
    v[2 * i] = _mm256_shuffle_ps(t[at], t[at + 2], 0x44);
    v[2 * i + 1] = _mm256_shuffle_ps(t[at], t[at + 2], 0xee);
  }
  for (int i = 0; i < 4; i++) {
    __m256 low = v[i], high = v[i + 4];
    v[i] = _mm256_permute2f128_ps(low, high, 0x20);
    v[i + 4] = _mm256_permute2f128_ps(low, high, 0x31);
  }
}

// Eight rows are transposed into a ring of columns, where each tap is one multiplication for all of them.
static void across_f32(float *out, ptrdiff_t out_stride, const float *in, ptrdiff_t in_stride, int rows,
                       const md_taps *taps) {
  enum { RING = 128 };
  if (rows < 8 || taps->count < 8 || taps->longest > RING - 16) {
    md_resample_portable.across_f32(out, out_stride, in, in_stride, rows, taps);
    return;
  }
  __m256 ring[RING];
  for (int y = 0; y < rows; y = next_block(y, 8, rows)) {
    int loaded = 0, previous = -8;
    for (int x = 0; x < taps->count; previous = x, x = next_block(x, 8, taps->count)) {
      if (x < previous + 8) loaded = 0; // the last block steps back
      __m256 sums[8];
      for (int i = 0; i < 8; i++) {
        int first = taps->first[x + i], length = taps->length[x + i];
        for (loaded = MD_MAX(loaded, first & ~7); loaded < first + length; loaded += 8) {
          __m256 *columns = ring + loaded % RING;
          for (int r = 0; r < 8; r++) columns[r] = _mm256_loadu_ps(in + (y + r) * (in_stride / 4) + loaded);
          transpose8(columns);
        }
        const float *weights = (const float *)taps->weights + (ptrdiff_t)(x + i) * taps->stride;
        __m256 sum = _mm256_mul_ps(_mm256_set1_ps(weights[0]), ring[first & (RING - 1)]);
        for (int k = 1; k < length; k++)
          sum = _mm256_add_ps(sum, _mm256_mul_ps(_mm256_set1_ps(weights[k]), ring[(first + k) & (RING - 1)]));
        sums[i] = sum;
      }
      transpose8(sums);
      for (int r = 0; r < 8; r++) _mm256_storeu_ps(out + (y + r) * (out_stride / 4) + x, sums[r]);
    }
  }
}

static void down_f32(float *out, const float *in, ptrdiff_t stride, const float *weights, int length,
                     int width) {
  if (width < 32) {
    md_resample_portable.down_f32(out, in, stride, weights, length, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 sums[4];
    for (int i = 0; i < 4; i++)
      sums[i] = _mm256_mul_ps(_mm256_set1_ps(weights[0]), _mm256_loadu_ps(in + x + 8 * i));
    for (int k = 1; k < length; k++) {
      const float *row = in + k * (stride / 4) + x;
      for (int i = 0; i < 4; i++)
        sums[i] =
            _mm256_add_ps(sums[i], _mm256_mul_ps(_mm256_set1_ps(weights[k]), _mm256_loadu_ps(row + 8 * i)));
    }
    for (int i = 0; i < 4; i++) _mm256_storeu_ps(out + x + 8 * i, sums[i]);
  }
}

// Sixteen outputs come from a shuffle of each 16 bytes that they span.
static void pick_u8(uint8_t *out, const uint8_t *in, const int *columns, const uint8_t *offsets, int width) {
  if (width < 16 || columns[width - 1] - columns[0] > 6 * (int64_t)width) {
    md_resample_portable.pick_u8(out, in, columns, offsets, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    __m128i index = _mm_sub_epi8(load16(offsets + x), _mm_set1_epi8((char)offsets[x]));
    __m128i picked = _mm_setzero_si128();
    for (int at = columns[x], last = columns[x + 15]; at <= last; at += 16) {
      picked =
          _mm_or_si128(picked, _mm_shuffle_epi8(load16(in + at), _mm_adds_epu8(index, _mm_set1_epi8(0x70))));
      index = _mm_sub_epi8(index, _mm_set1_epi8(16));
    }
    store16(out + x, picked);
  }
}

void md_resample_use_avx2(md_resample_kernels *kernels) {
  *kernels = (md_resample_kernels){packed_size, pack, across_u8, across_f32, down_u8, down_f32, pick_u8};
}
