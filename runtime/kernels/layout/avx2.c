#include "runtime/kernels/layout/layout.h"

#include "runtime/kernels/simd/avx2.h"

// A byte of 48 interleaved ones belongs to the channel (position mod 3), and 16 is 1 mod 3. So two blends of
// the three 16-byte parts collect one channel, out of order, and one shuffle sorts it.
static __m256i third(int remainder) {
  static const int8_t pattern[18] = {-1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0};
  return both_lanes(pattern + (3 - remainder) % 3);
}

static __m256i collect(__m256i a, __m256i b, __m256i c, int channel) {
  return _mm256_blendv_epi8(_mm256_blendv_epi8(a, b, third((channel + 2) % 3)), c, third((channel + 1) % 3));
}

static void split3(uint8_t *out, ptrdiff_t plane_stride, const uint8_t *in, int width) {
  static const uint8_t order[3][16] = {{0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14, 1, 4, 7, 10, 13},
                                       {1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15, 2, 5, 8, 11, 14},
                                       {2, 5, 8, 11, 14, 1, 4, 7, 10, 13, 0, 3, 6, 9, 12, 15}};
  if (width < 32) {
    md_layout_portable.split3(out, plane_stride, in, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    const uint8_t *at = in + 3 * x;
    __m256i a = load_lanes(at, at + 48), b = load_lanes(at + 16, at + 64), c = load_lanes(at + 32, at + 80);
    for (int channel = 0; channel < 3; channel++)
      store(out + channel * plane_stride + x,
            _mm256_shuffle_epi8(collect(a, b, c, channel), both_lanes(order[channel])));
  }
}

static void merge3(uint8_t *out, const uint8_t *in, ptrdiff_t plane_stride, int width) {
  static const uint8_t order[3][16] = {{0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5},
                                       {5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10},
                                       {10, 5, 0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15}};
  if (width < 32) {
    md_layout_portable.merge3(out, in, plane_stride, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i spread[3];
    for (int c = 0; c < 3; c++)
      spread[c] = _mm256_shuffle_epi8(load(in + c * plane_stride + x), both_lanes(order[c]));
    for (int part = 0; part < 3; part++) {
      __m256i mixed = _mm256_blendv_epi8(spread[0], spread[1], third((4 - part) % 3));
      mixed = _mm256_blendv_epi8(mixed, spread[2], third((5 - part) % 3));
      store_lanes(out + 3 * x + 16 * part, out + 3 * x + 16 * part + 48, mixed);
    }
  }
}

static void split4(uint8_t *out, ptrdiff_t plane_stride, int planes, const uint8_t *in, int width) {
  static const uint8_t order[16] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  if (width < 32) {
    md_layout_portable.split4(out, plane_stride, planes, in, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i v[4];
    for (int i = 0; i < 4; i++)
      v[i] =
          _mm256_shuffle_epi8(load_lanes(in + 4 * x + 16 * i, in + 4 * x + 16 * i + 64), both_lanes(order));
    __m256i low01 = _mm256_unpacklo_epi32(v[0], v[1]), high01 = _mm256_unpackhi_epi32(v[0], v[1]);
    __m256i low23 = _mm256_unpacklo_epi32(v[2], v[3]), high23 = _mm256_unpackhi_epi32(v[2], v[3]);
    __m256i channels[] = {_mm256_unpacklo_epi64(low01, low23), _mm256_unpackhi_epi64(low01, low23),
                          _mm256_unpacklo_epi64(high01, high23), _mm256_unpackhi_epi64(high01, high23)};
    for (int c = 0; c < planes; c++) store(out + c * plane_stride + x, channels[c]);
  }
}

// The bytes to the next multiple of 32. A store that straddles one takes twice as long.
static ptrdiff_t to_alignment(const void *address) { return 32 - (ptrdiff_t)((uintptr_t)address % 32); }

static inline void reverse_block(char *out, const char *in, __m256i order) {
  store(out, _mm256_permute4x64_epi64(_mm256_shuffle_epi8(load(in), order), 0x4e));
}

static void reverse(void *out, const void *in, int width, int size) {
  static const uint8_t orders[4][16] = {{15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0},
                                        {14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1},
                                        {12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3},
                                        {8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7}};
  ptrdiff_t bytes = (ptrdiff_t)width * size;
  if (bytes < 32) {
    md_layout_portable.reverse(out, in, width, size);
    return;
  }
  __m256i order = both_lanes(orders[__builtin_ctz((unsigned)size)]);
  const char *last = (const char *)in + bytes - 32;
  reverse_block(out, last, order);
  for (ptrdiff_t x = to_alignment(out) & -size; x < bytes - 32; x += 32) {
    __builtin_prefetch(last + bytes + x); // the next rows: reading backwards defeats the hardware prefetcher
    reverse_block((char *)out + x, last - x, order);
  }
  reverse_block((char *)out + bytes - 32, in, order);
}

// A shuffle looks up 16 entries, and gives 0 for a negative index. So a level meets its own part of the table
// and all below it, and each part is XORed with the one before, for those to cancel. The table's two halves
// share the indices.
static void look_up(void *out, const uint8_t *in, const void *table, int width, int size) {
  if (size != 1 || width < 32) {
    md_layout_portable.look_up(out, in, table, width, size);
    return;
  }
  __m256i parts[16];
  for (int i = 0; i < 16; i++) {
    const uint8_t *entries = (const uint8_t *)table + 16 * i;
    parts[i] = i % 8 ? _mm256_xor_si256(both_lanes(entries), both_lanes(entries - 16)) : both_lanes(entries);
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i levels = load(in + x), index = _mm256_and_si256(levels, _mm256_set1_epi8(127)), found[2] = {0};
    for (int i = 0; i < 8; i++, index = _mm256_subs_epi8(index, _mm256_set1_epi8(16)))
      for (int half = 0; half < 2; half++)
        found[half] = _mm256_xor_si256(found[half], _mm256_shuffle_epi8(parts[8 * half + i], index));
    store((uint8_t *)out + x, _mm256_blendv_epi8(found[0], found[1], levels));
  }
}

// 32 rows of 8 bytes become 8 rows of 32.
static void transpose_block(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride) {
  __m256i a[8], b[8];
  for (int i = 0; i < 8; i++) {
    const uint8_t *row = in + 2 * i * in_stride;
    a[i] = _mm256_unpacklo_epi8(load_lanes(row, row + 16 * in_stride),
                                load_lanes(row + in_stride, row + 17 * in_stride));
  }
  for (int i = 0; i < 4; i++) {
    b[i] = _mm256_unpacklo_epi16(a[2 * i], a[2 * i + 1]);
    b[i + 4] = _mm256_unpackhi_epi16(a[2 * i], a[2 * i + 1]);
  }
  for (int i = 0; i < 4; i++) {
    int slot = i / 2 * 4 + i % 2;
    a[slot] = _mm256_unpacklo_epi32(b[2 * i], b[2 * i + 1]);
    a[slot + 2] = _mm256_unpackhi_epi32(b[2 * i], b[2 * i + 1]);
  }
  for (int i = 0; i < 4; i++) {
    store(out + 2 * i * out_stride, _mm256_unpacklo_epi64(a[2 * i], a[2 * i + 1]));
    store(out + (2 * i + 1) * out_stride, _mm256_unpackhi_epi64(a[2 * i], a[2 * i + 1]));
  }
}

static void transpose(void *out, ptrdiff_t out_stride, const void *in, ptrdiff_t in_stride, int width,
                      int height, int size) {
  if (size != 1 || width < 32 || height < 8) {
    md_layout_portable.transpose(out, out_stride, in, in_stride, width, height, size);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width))
    for (int y = 0; y < height; y = next_block(y, 8, height))
      transpose_block((uint8_t *)out + y * out_stride + x, out_stride,
                      (const uint8_t *)in + x * in_stride + y, in_stride);
}

// A margin's last block runs over into the row, which is written after it.
static void copy_rows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      ptrdiff_t bytes, int rows, md_margins margins) {
  if (bytes < 32) {
    md_layout_portable.copy_rows(out, out_stride, in, in_stride, bytes, rows, margins);
    return;
  }
  const __m256i fill = _mm256_set1_epi8((char)margins.fill);
  for (ptrdiff_t y = 0; y < rows; y++) {
    uint8_t *to = out + y * out_stride + margins.left;
    const uint8_t *from = in + y * in_stride;
    for (ptrdiff_t x = -margins.left; x < 0; x += 32) store(to + x, fill);
    for (ptrdiff_t x = margins.right; x > 0; x -= 32) store(to + bytes + x - 32, fill);
    store(to, load(from));
    for (ptrdiff_t x = to_alignment(to); x < bytes - 32; x += 32) {
      __builtin_prefetch(from + 2 * in_stride + x);
      store(to + x, load(from + x));
    }
    store(to + bytes - 32, load(from + bytes - 32));
  }
}

void md_layout_use_avx2(md_layout_kernels *kernels) {
  *kernels = (md_layout_kernels){split3, split4, merge3, reverse, look_up, transpose, copy_rows};
}
