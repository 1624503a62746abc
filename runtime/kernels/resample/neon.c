#include "runtime/kernels/resample/resample.h"

#include "runtime/kernels/simd/neon.h"

#include <stdbool.h>

// A pass along a row makes BLOCK outputs at a time. Unless it shrinks much, their inputs fit a WINDOW of two
// registers, out of which a table lookup takes one tap of all of them.
enum { BLOCK = 8, WINDOW = 32 };

static bool fits_windows(const md_taps *taps) {
  if (taps->count < BLOCK) return false;
  for (int x = 0; x < taps->count; x = next_block(x, BLOCK, taps->count))
    if (taps->first[x + BLOCK - 1] - taps->first[x] + taps->longest > WINDOW) return false;
  return true;
}

static size_t packed_size(const md_taps *taps, int size) {
  if (size != 1 || !fits_windows(taps)) return 0;
  return (size_t)((taps->count + BLOCK - 1) / BLOCK) * (size_t)taps->longest * sizeof(int16x8_t);
}

// Block by block, and in each the weights of one tap together.
static void pack(const md_taps *taps, int size) {
  (void)size;
  const int16_t *weights = taps->weights;
  int16_t *packed = taps->packed;
  for (int x = 0; x < taps->count; x = next_block(x, BLOCK, taps->count))
    for (int k = 0; k < taps->longest; k++)
      for (ptrdiff_t i = x; i < x + BLOCK; i++) *packed++ = weights[i * taps->stride + k];
}

static inline uint8x8_t to_levels(int32x4_t low, int32x4_t high) {
  return vqmovn_u16(vqrshrun_high_n_s32(vqrshrun_n_s32(low, MD_TAP_BITS), high, MD_TAP_BITS));
}

// One block of `count` rows. `count` is a constant, so the sums stay in registers.
static inline void mix_windows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                               int count, uint16x8_t places, const int16_t *weights, int longest) {
  uint8x16x2_t windows[4];
  int32x4_t low[4], high[4];
  for (int y = 0; y < count; y++) {
    windows[y] = vld1q_u8_x2(in + y * in_stride);
    low[y] = high[y] = vdupq_n_s32(0);
  }
  for (int k = 0; k < longest; k++, places += 1) {
    int16x8_t weight = vld1q_s16(weights + k * BLOCK);
    for (int y = 0; y < count; y++) {
      int16x8_t levels = vreinterpretq_s16_u8(vqtbl2q_u8(windows[y], vreinterpretq_u8_u16(places)));
      low[y] = vmlal_s16(low[y], vget_low_s16(levels), vget_low_s16(weight));
      high[y] = vmlal_high_s16(high[y], levels, weight);
    }
  }
  for (int y = 0; y < count; y++) vst1_u8(out + y * out_stride, to_levels(low[y], high[y]));
}

static void across_by_windows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                              int rows, const md_taps *taps) {
  const int16_t *weights = taps->packed;
  int longest = taps->longest;
  for (int x = 0; x < taps->count; x = next_block(x, BLOCK, taps->count), weights += longest * BLOCK) {
    const int *first = taps->first + x;
    int16x8_t offsets = vmovn_high_s32(vmovn_s32(vld1q_s32(first) - *first), vld1q_s32(first + 4) - *first);
    uint16x8_t places = vreinterpretq_u16_s16(offsets) | 0xff00; // a byte beyond the window looks up 0
    uint8_t *to = out + x;
    const uint8_t *from = in + *first;
    int y = 0;
    for (; y + 4 <= rows; y += 4)
      mix_windows(to + y * out_stride, out_stride, from + y * in_stride, in_stride, 4, places, weights,
                  longest);
    for (; y < rows; y++)
      mix_windows(to + y * out_stride, 0, from + y * in_stride, 0, 1, places, weights, longest);
  }
}

// The sums of four outputs from `x` on, a group of taps at a time.
static inline int32x4_t four_products(const uint8_t *in, const md_taps *taps, int x) {
  int32x4_t sums[4];
  for (int i = 0; i < 4; i++) {
    const int16_t *weights = (const int16_t *)taps->weights + (ptrdiff_t)(x + i) * taps->stride;
    sums[i] = vdupq_n_s32(0);
    for (int k = 0; k < taps->length[x + i]; k += MD_TAP_GROUP) {
      int16x8_t levels = vreinterpretq_s16_u16(vmovl_u8(vld1_u8(in + taps->first[x + i] + k)));
      int16x8_t weight = vld1q_s16(weights + k);
      sums[i] =
          vmlal_high_s16(vmlal_s16(sums[i], vget_low_s16(levels), vget_low_s16(weight)), levels, weight);
    }
  }
  return vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3]));
}

static void across_u8(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                      const md_taps *taps) {
  if (taps->packed) across_by_windows(out, out_stride, in, in_stride, rows, taps);
  else if (taps->count < BLOCK) md_resample_portable.across_u8(out, out_stride, in, in_stride, rows, taps);
  else
    for (int y = 0; y < rows; y++, out += out_stride, in += in_stride)
      for (int x = 0; x < taps->count; x = next_block(x, BLOCK, taps->count))
        vst1_u8(out + x, to_levels(four_products(in, taps, x), four_products(in, taps, x + 4)));
}

// Four columns of four rows. `stride` is in elements.
static inline void load_columns(float32x4_t columns[4], const float *in, ptrdiff_t stride) {
  float32x4x2_t even = vzipq_f32(vld1q_f32(in), vld1q_f32(in + 2 * stride));
  float32x4x2_t odd = vzipq_f32(vld1q_f32(in + stride), vld1q_f32(in + 3 * stride));
  for (int i = 0; i < 2; i++) {
    columns[2 * i] = vzip1q_f32(even.val[i], odd.val[i]);
    columns[2 * i + 1] = vzip2q_f32(even.val[i], odd.val[i]);
  }
}

// Each lane is a row, so that the taps are added in their order.
static void across_f32(float *out, ptrdiff_t out_stride, const float *in, ptrdiff_t in_stride, int rows,
                       const md_taps *taps) {
  if (rows < 4) {
    md_resample_portable.across_f32(out, out_stride, in, in_stride, rows, taps);
    return;
  }
  ptrdiff_t out_step = out_stride / 4, in_step = in_stride / 4;
  for (int y = 0; y < rows; y = next_block(y, 4, rows)) {
    const float *weights = taps->weights;
    for (int x = 0; x < taps->count; x++, weights += taps->stride) {
      float32x4_t sums = vdupq_n_f32(-0.0F), columns[4]; // adding to -0 changes nothing
      for (int k = 0, length = taps->length[x]; k < length; k += 4) {
        load_columns(columns, in + y * in_step + taps->first[x] + k, in_step);
        for (int i = 0; i < 4; i++)
          if (k + i < length) sums += columns[i] * weights[k + i];
      }
      for (int i = 0; i < 4; i++) out[(y + i) * out_step + x] = sums[i];
    }
  }
}

static void down_u8(uint8_t *out, const uint8_t *in, ptrdiff_t stride, const int16_t *weights, int length,
                    int width) {
  if (width < 32) {
    md_resample_portable.down_u8(out, in, stride, weights, length, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    int32x4_t sums[8] = {0};
    for (int k = 0; k < length; k++)
      for (int i = 0; i < 2; i++)
        add_weighted(sums + 4 * i, vld1q_u8(in + k * stride + x + 16 * i), weights[k]);
    for (int i = 0; i < 4; i++) vst1_u8(out + x + 8 * i, to_levels(sums[2 * i], sums[2 * i + 1]));
  }
}

static void down_f32(float *out, const float *in, ptrdiff_t stride, const float *weights, int length,
                     int width) {
  if (width < 32) {
    md_resample_portable.down_f32(out, in, stride, weights, length, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    float32x4_t sums[8];
    for (int i = 0; i < 8; i++) sums[i] = vld1q_f32(in + x + 4 * i) * weights[0];
    for (int k = 1; k < length; k++)
      for (int i = 0; i < 8; i++) sums[i] += vld1q_f32(in + k * (stride / 4) + x + 4 * i) * weights[k];
    for (int i = 0; i < 8; i++) vst1q_f32(out + x + 4 * i, sums[i]);
  }
}

static void pick_u8(uint8_t *out, const uint8_t *in, const int *columns, const uint8_t *offsets, int width) {
  // The columns rise evenly, so no 16 of them span more than one beyond what the first 16 do.
  if (width < 16 || columns[15] - columns[0] + 1 >= 64) {
    md_resample_portable.pick_u8(out, in, columns, offsets, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width))
    vst1q_u8(out + x, vqtbl4q_u8(vld1q_u8_x4(in + columns[x]), vld1q_u8(offsets + x) - offsets[x]));
}

void md_resample_use_neon(md_resample_kernels *kernels) {
  *kernels = (md_resample_kernels){packed_size, pack, across_u8, across_f32, down_u8, down_f32, pick_u8};
}
