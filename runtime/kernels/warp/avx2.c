// Cells are fetched by broadcast loads and blends, which beat the gather instructions on AMD's processors
// and on those of Intel's whose microcode slows gathers down.
#include "runtime/kernels/warp/warp.h"

#include "runtime/kernels/simd/avx2.h"

// Eight positions.
typedef struct places {
  __m256 x;
  __m256 y;
} places;

static inline __m256 columns_from(int first) {
  return _mm256_add_ps(_mm256_set1_ps((float)first), _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7));
}

static inline __m256 along(const md_warp_line *line, int axis, __m256 columns) {
  return _mm256_add_ps(_mm256_set1_ps(line->start[axis]),
                       _mm256_mul_ps(_mm256_set1_ps(line->slope[axis]), columns));
}

// Moves `columns` on to the next eight.
static inline places next_places(const md_warp_line *line, bool divides, __m256 *columns) {
  places at = {along(line, 0, *columns), along(line, 1, *columns)};
  if (divides) {
    __m256 divisor = along(line, 2, *columns);
    at = (places){_mm256_div_ps(at.x, divisor), _mm256_div_ps(at.y, divisor)};
  }
  *columns = _mm256_add_ps(*columns, _mm256_set1_ps(8));
  return at;
}

static inline void store_places(md_warp_span *span, int i, places at) {
  _mm256_storeu_ps(span->x + i, at.x);
  _mm256_storeu_ps(span->y + i, at.y);
}

static inline __m256 clamped(__m256 positions, const md_warp_grid *grid, int axis) {
  return _mm256_min_ps(_mm256_max_ps(positions, _mm256_set1_ps(grid->low[axis])),
                       _mm256_set1_ps(grid->high[axis]));
}

static inline void store_cells(md_warp_span *span, int i, places at, const md_warp_grid *grid, bool nearest) {
  at = (places){clamped(at.x, grid, 0), clamped(at.y, grid, 1)};
  if (!nearest) {
    places whole = {_mm256_floor_ps(at.x), _mm256_floor_ps(at.y)};
    store_places(span, i, (places){_mm256_sub_ps(at.x, whole.x), _mm256_sub_ps(at.y, whole.y)});
    at = whole;
  }
  uint32_t first =
      (uint32_t)grid->top * (uint32_t)grid->stride + (uint32_t)grid->left; // wraps as the lanes do
  __m256i row = _mm256_mullo_epi32(_mm256_cvtps_epi32(at.y), _mm256_set1_epi32(grid->stride));
  store(span->cells + i,
        _mm256_add_epi32(row, _mm256_sub_epi32(_mm256_cvtps_epi32(at.x), _mm256_set1_epi32((int)first))));
}

static void project(md_warp_span *restrict span, const md_warp_line *restrict line, int first_column) {
  __m256 columns = columns_from(first_column);
  bool divides = md_warp_line_divides(line);
  for (int i = 0, count = span->count; i < count; i += 8)
    store_places(span, i, next_places(line, divides, &columns));
}

static void locate(md_warp_span *span, const float *xs, const float *ys, const md_warp_grid *restrict grid,
                   bool nearest) {
  for (int i = 0, count = span->count; i < count; i += 8)
    store_cells(span, i, (places){_mm256_loadu_ps(xs + i), _mm256_loadu_ps(ys + i)}, grid, nearest);
}

static void follow(md_warp_span *restrict span, const md_warp_line *restrict line, int first_column,
                   const md_warp_grid *restrict grid, bool nearest) {
  __m256 columns = columns_from(first_column);
  bool divides = md_warp_line_divides(line);
  for (int i = 0, count = span->count; i < count; i += 8)
    store_cells(span, i, next_places(line, divides, &columns), grid, nearest);
}

static inline const char *cell(const void *cells, int32_t index) {
  return (const char *)cells + (ptrdiff_t)index * 4;
}

static inline __m256i two_cells(const void *cells, const int32_t *at) {
  return _mm256_blend_epi32(_mm256_broadcastd_epi32(_mm_loadu_si32(cell(cells, at[0]))),
                            _mm256_broadcastd_epi32(_mm_loadu_si32(cell(cells, at[1]))), 0xaa);
}

static inline __m256i four_cells(const void *cells, const int32_t *at) {
  return _mm256_blend_epi32(two_cells(cells, at), two_cells(cells, at + 2), 0xcc);
}

static void pick(void *out, const void *cells, const md_warp_span *span) {
  for (int i = 0, count = span->count; i < count; i += 8) {
    const int32_t *at = span->cells + i;
    store((int32_t *)out + i, _mm256_blend_epi32(four_cells(cells, at), four_cells(cells, at + 4), 0xf0));
  }
}

static inline __m256i two_pairs(const void *cells, const int32_t *at) {
  return _mm256_blend_epi32(_mm256_broadcastq_epi64(load8(cell(cells, at[0]))),
                            _mm256_broadcastq_epi64(load8(cell(cells, at[1]))), 0xcc);
}

// The cells at[0], at[1], at[4] and at[5], each with its right neighbour. Packs and shuffles work in lanes,
// so this order and the same from at + 2 come out as 0 to 7.
static inline __m256i four_pairs(const void *cells, const int32_t *at) {
  return _mm256_blend_epi32(two_pairs(cells, at), two_pairs(cells, at + 4), 0xf0);
}

// Four pixels of four channels, in 16 bits each. The weights across are negated, since -128 fits a signed
// byte and 128 does not.
static inline __m256i mix_four(const uint8_t *cells, int stride, const int32_t *at, __m256i across,
                               __m256i down) {
  static const int8_t side_by_side[16] = {0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15};
  __m256i order = both_lanes(side_by_side);
  __m256i top = _mm256_maddubs_epi16(_mm256_shuffle_epi8(four_pairs(cells, at), order), across);
  __m256i bottom =
      _mm256_maddubs_epi16(_mm256_shuffle_epi8(four_pairs(cell(cells, stride), at), order), across);
  __m256i mixed = _mm256_add_epi16(top, _mm256_mulhrs_epi16(_mm256_sub_epi16(bottom, top), down));
  return _mm256_mulhrs_epi16(mixed, _mm256_set1_epi16(-32768 / MD_WARP_ACROSS));
}

// Whole weights, with the bytes that `pattern` names repeated through each 32 bits.
static inline __m256i weights(const float *fractions, float one, int pattern) {
  __m256i whole = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(fractions), _mm256_set1_ps(one)));
  __m256i own = _mm256_broadcastsi128_si256(_mm_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c));
  return _mm256_shuffle_epi8(whole, _mm256_add_epi8(own, _mm256_set1_epi32(pattern)));
}

static void mix_levels(uint8_t *out, const uint8_t *cells, int stride, const md_warp_span *span) {
  for (int i = 0, count = span->count; i < count; i += 8, out += 32) {
    __m256i right = weights(span->x + i, MD_WARP_ACROSS, 0);
    __m256i across = _mm256_add_epi8(_mm256_sign_epi8(right, _mm256_set1_epi16(-255)), // right, -right
                                     _mm256_set1_epi16(MD_WARP_ACROSS));
    __m256i down = weights(span->y + i, MD_WARP_DOWN, 0x01000100);
    const int32_t *at = span->cells + i;
    __m256i low =
        mix_four(cells, stride, at, _mm256_unpacklo_epi32(across, across), _mm256_unpacklo_epi32(down, down));
    __m256i high = mix_four(cells, stride, at + 2, _mm256_unpackhi_epi32(across, across),
                            _mm256_unpackhi_epi32(down, down));
    store(out, _mm256_packus_epi16(low, high));
  }
}

static inline __m256 lerp(__m256 from, __m256 to, const float *fractions) {
  return _mm256_add_ps(from, _mm256_mul_ps(_mm256_sub_ps(to, from), _mm256_loadu_ps(fractions)));
}

static inline __m256 mix_row(const float *cells, const int32_t *at, const float *fractions) {
  __m256 low = _mm256_castsi256_ps(four_pairs(cells, at));
  __m256 high = _mm256_castsi256_ps(four_pairs(cells, at + 2));
  return lerp(_mm256_shuffle_ps(low, high, 0x88), _mm256_shuffle_ps(low, high, 0xdd), fractions);
}

static void mix_floats(float *out, const float *cells, int stride, const md_warp_span *span) {
  for (int i = 0, count = span->count; i < count; i += 8) {
    __m256 top = mix_row(cells, span->cells + i, span->x + i);
    __m256 bottom = mix_row(cells + stride, span->cells + i, span->x + i);
    _mm256_storeu_ps(out + i, lerp(top, bottom, span->y + i));
  }
}

static void join(uint8_t *cells, const uint8_t *row, ptrdiff_t plane_stride, int planes, int width) {
  if (width < 32) {
    md_warp_portable.join(cells, row, plane_stride, planes, width);
    return;
  }
  __m256i spread = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i in[4];
    for (int c = 0; c < 4; c++)
      in[c] =
          _mm256_permutevar8x32_epi32(load(row + (c < planes ? c : planes - 1) * plane_stride + x), spread);
    __m256i low[2] = {_mm256_unpacklo_epi8(in[0], in[1]), _mm256_unpacklo_epi8(in[2], in[3])};
    __m256i high[2] = {_mm256_unpackhi_epi8(in[0], in[1]), _mm256_unpackhi_epi8(in[2], in[3])};
    uint8_t *to = cells + (ptrdiff_t)x * 4;
    store(to, _mm256_unpacklo_epi16(low[0], low[1]));
    store(to + 32, _mm256_unpackhi_epi16(low[0], low[1]));
    store(to + 64, _mm256_unpacklo_epi16(high[0], high[1]));
    store(to + 96, _mm256_unpackhi_epi16(high[0], high[1]));
  }
}

static void split(uint8_t *row, ptrdiff_t plane_stride, int planes, const uint8_t *cells, int width) {
  if (width < 32) {
    md_warp_portable.split(row, plane_stride, planes, cells, width);
    return;
  }
  static const int8_t by_channel[16] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  __m256i order = both_lanes(by_channel);
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    const uint8_t *from = cells + (ptrdiff_t)x * 4;
    __m256i in[4];
    for (int i = 0; i < 4; i++, from += 16) in[i] = _mm256_shuffle_epi8(load_lanes(from, from + 64), order);
    __m256i low[2] = {_mm256_unpacklo_epi32(in[0], in[1]), _mm256_unpacklo_epi32(in[2], in[3])};
    __m256i high[2] = {_mm256_unpackhi_epi32(in[0], in[1]), _mm256_unpackhi_epi32(in[2], in[3])};
    store(row + x, _mm256_unpacklo_epi64(low[0], low[1]));
    if (planes > 1) store(row + plane_stride + x, _mm256_unpackhi_epi64(low[0], low[1]));
    if (planes > 2) store(row + 2 * plane_stride + x, _mm256_unpacklo_epi64(high[0], high[1]));
    if (planes > 3) store(row + 3 * plane_stride + x, _mm256_unpackhi_epi64(high[0], high[1]));
  }
}

void md_warp_use_avx2(md_warp_kernels *kernels) {
  *kernels = (md_warp_kernels){project, locate, follow, pick, mix_levels, mix_floats, join, split};
}
