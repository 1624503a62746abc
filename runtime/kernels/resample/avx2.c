#include "runtime/kernels/resample/resample.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/simd/avx2.h"

#include <stdbool.h>
#include <string.h>

// A block makes 32 outputs. Each lane makes four neighbours from 16 loaded bytes: a shuffle spreads two taps
// of each, and one multiply-add weighs them. Lanes are ordered so that packing leaves the outputs in order.
typedef struct block {
  uint8_t shuffles[4][32];
  int starts[2][4]; // of each vector's low and high lane
  int16_t weights[][4][16];
} block;

// The same where each output lies between two inputs, as in a bilinear enlargement. A lane makes eight.
typedef struct mixing_block {
  uint8_t shuffles[2][32];
  int16_t factors[2][16];
  int starts[2][4];
} mixing_block;

// The packed taps begin with this.
typedef struct packing {
  _Alignas(32) bool mixes;
} packing;

enum { MOST_BLOCK_TAPS = 32 }; // reads stay within MD_SLACK

// Two weights that add up to one make a + (b - a) * w, which takes one rounding multiplication of 16 bits.
static bool is_mixture(const int16_t *weights) {
  return weights[0] >= 0 && weights[1] >= 0 && weights[0] + weights[1] == 1 << MD_TAP_BITS;
}

// Negated, since 16 bits hold -1 and not 1.
static int16_t mixing_factor(int weight) { return (int16_t)(-weight * (1 << (15 - MD_TAP_BITS))); }

static inline __m256i mix(__m256i pairs, __m256i factors) {
  __m256i differences = _mm256_maddubs_epi16(pairs, _mm256_set1_epi16((int16_t)0xff01));
  return _mm256_add_epi16(_mm256_and_si256(pairs, _mm256_set1_epi16(0xff)),
                          _mm256_mulhrs_epi16(differences, factors));
}

static const int16_t *weights_of(const md_taps *taps, int output) {
  return (const int16_t *)taps->weights + (ptrdiff_t)output * taps->stride;
}

// Whether 16 bytes hold the first two taps of every `group` neighbours.
static bool fits_lanes(const md_taps *taps, int group) {
  for (int x = 0; x < taps->count; x += group)
    if (taps->first[MD_MIN(x + group, taps->count) - 1] - taps->first[x] > 14) return false;
  return true;
}

static bool only_mixes(const md_taps *taps) {
  if (taps->longest > 2 || !fits_lanes(taps, 8)) return false;
  for (int x = 0; x < taps->count; x++)
    if (!is_mixture(weights_of(taps, x))) return false;
  return true;
}

static void *blocks_of(const md_taps *taps) { return (packing *)taps->packed + 1; }

static int tap_pairs(const md_taps *taps) { return (taps->longest + 1) / 2; }
static size_t block_size(int pairs) { return sizeof(block) + (size_t)pairs * 4 * 32; }

static size_t packed_size(const md_taps *taps, int size) {
  _Static_assert(sizeof(mixing_block) <= sizeof(block) + 4 * 32, "either kind fits");
  if (size != 1 || taps->longest > MOST_BLOCK_TAPS || !fits_lanes(taps, 4)) return 0;
  return sizeof(packing) + (size_t)(taps->count + 31) / 32 * block_size(tap_pairs(taps));
}

static void pack_mixtures(const md_taps *taps) {
  for (int x = 0; x < (taps->count + 31) / 32 * 32; x++) {
    mixing_block *b = (mixing_block *)blocks_of(taps) + x / 32;
    int lane = x / 16 % 2, vector = x / 8 % 2, slot = lane * 8 + x % 8;
    int output = MD_MIN(x, taps->count - 1);
    if (x % 8 == 0) b->starts[lane][vector] = taps->first[output];
    int offset = taps->first[output] - b->starts[lane][vector];
    b->shuffles[vector][2 * slot] = (uint8_t)offset;
    b->shuffles[vector][2 * slot + 1] = (uint8_t)(offset + 1);
    b->factors[vector][slot] = mixing_factor(weights_of(taps, output)[1]);
  }
}

static void pack_sums(const md_taps *taps) {
  int pairs = tap_pairs(taps);
  for (int x = 0; x < (taps->count + 31) / 32 * 32; x++) {
    block *b = (block *)((char *)blocks_of(taps) + (size_t)(x / 32) * block_size(pairs));
    int lane = x / 16 % 2, vector = x / 4 % 4, slot = lane * 4 + x % 4;
    int output = MD_MIN(x, taps->count - 1);
    if (x % 4 == 0) b->starts[lane][vector] = taps->first[output];
    uint32_t offset = (uint32_t)(taps->first[output] - b->starts[lane][vector]);
    memcpy(&b->shuffles[vector][4 * slot], &(uint32_t){0x80018000U + offset * 0x10001U}, 4);
    for (int pair = 0; pair < pairs; pair++)
      memcpy(&b->weights[pair][vector][2 * slot], weights_of(taps, output) + 2 * pair, 4);
  }
}

static void pack(const md_taps *taps, int size) {
  (void)size;
  packing *head = taps->packed;
  head->mixes = only_mixes(taps);
  if (head->mixes) pack_mixtures(taps);
  else pack_sums(taps);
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
    const block *b = (const block *)((char *)blocks_of(taps) + (size_t)(x / 32) * block_size(pairs));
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

static void across_mixtures(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                            int rows, const md_taps *taps) {
  for (int x = 0, count = taps->count; x < count; x += 32) {
    const mixing_block b = ((const mixing_block *)blocks_of(taps))[x / 32];
    for (int y = 0; y < rows; y++) {
      const uint8_t *row = in + y * in_stride;
      __m256i halves[2];
      for (int v = 0; v < 2; v++) {
        __m256i bytes = load_lanes(row + b.starts[0][v], row + b.starts[1][v]);
        halves[v] = mix(_mm256_shuffle_epi8(bytes, load(b.shuffles[v])), load(b.factors[v]));
      }
      store_some(out + y * out_stride + x, _mm256_packus_epi16(halves[0], halves[1]), count - x);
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
      const int16_t *weights = weights_of(taps, x);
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

static void across_rows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                        const md_taps *taps) {
  if (taps->packed && ((const packing *)taps->packed)->mixes) {
    across_mixtures(out, out_stride, in, in_stride, rows, taps);
    return;
  }
  switch (taps->packed ? tap_pairs(taps) : 0) {
  case 0: across_dots(out, out_stride, in, in_stride, rows, taps); break;
  case 1: across_blocks(out, out_stride, in, in_stride, rows, taps, 1); break;
  case 2: across_blocks(out, out_stride, in, in_stride, rows, taps, 2); break;
  case 3: across_blocks(out, out_stride, in, in_stride, rows, taps, 3); break;
  default: across_blocks(out, out_stride, in, in_stride, rows, taps, tap_pairs(taps));
  }
}

// Going down each column of blocks defeats the hardware prefetcher, and a picture that was
// decoded long ago is not in the cache. So it takes a few rows at a time, and prefetches the next ones
// meanwhile.
static void across_u8(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                      const md_taps *taps) {
  enum { ROWS = 8, CACHE_LINE = 64 };
  int start = taps->first[0], end = taps->first[taps->count - 1] + taps->longest + CACHE_LINE;
  for (int y = 0; y < rows; y += ROWS) {
    for (int next = y + ROWS; next < y + 2 * ROWS; next++)
      for (int x = start; x < end; x += CACHE_LINE) __builtin_prefetch(in + next * in_stride + x);
    across_rows(out + y * out_stride, out_stride, in + y * in_stride, in_stride, MD_MIN(ROWS, rows - y),
                taps);
  }
}

static void down_two(uint8_t *out, const uint8_t *upper, const uint8_t *lower, int weight, int width) {
  const __m256i factor = _mm256_set1_epi16(mixing_factor(weight));
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i a = load(upper + x), b = load(lower + x);
    store(out + x, _mm256_packus_epi16(mix(_mm256_unpacklo_epi8(a, b), factor),
                                       mix(_mm256_unpackhi_epi8(a, b), factor)));
  }
}

// Inlined for each small `length`, so that rows and weights stay in registers.
static inline __attribute__((always_inline)) void down_taps(uint8_t *restrict out, const uint8_t *in,
                                                            ptrdiff_t stride, const int16_t *restrict weights,
                                                            int length, int width) {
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

static void down_u8(uint8_t *out, const uint8_t *in, ptrdiff_t stride, const int16_t *weights, int length,
                    int width) {
  if (length <= 2 && width >= 32 && is_mixture(weights))
    down_two(out, in, in + (length - 1) * stride, weights[1], width);
  else if (length == 3) down_taps(out, in, stride, weights, 3, width);
  else if (length == 4) down_taps(out, in, stride, weights, 4, width);
  else down_taps(out, in, stride, weights, length, width);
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
