#include "runtime/kernels/layout/layout.h"

#include "runtime/kernels/simd/neon.h"

static void split3(uint8_t *out, ptrdiff_t plane_stride, const uint8_t *in, int width) {
  if (width < 16) {
    md_layout_portable.split3(out, plane_stride, in, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16x3_t channels = vld3q_u8(in + (ptrdiff_t)x * 3);
    for (int c = 0; c < 3; c++) vst1q_u8(out + c * plane_stride + x, channels.val[c]);
  }
}

static void split4(uint8_t *out, ptrdiff_t plane_stride, int planes, const uint8_t *in, int width) {
  if (width < 16) {
    md_layout_portable.split4(out, plane_stride, planes, in, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16x4_t channels = vld4q_u8(in + (ptrdiff_t)x * 4);
    for (int c = 0; c < 4; c++)
      if (c < planes) vst1q_u8(out + c * plane_stride + x, channels.val[c]);
  }
}

static void merge3(uint8_t *out, const uint8_t *in, ptrdiff_t plane_stride, int width) {
  if (width < 16) {
    md_layout_portable.merge3(out, in, plane_stride, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16x3_t channels;
    for (int c = 0; c < 3; c++) channels.val[c] = vld1q_u8(in + c * plane_stride + x);
    vst3q_u8(out + (ptrdiff_t)x * 3, channels);
  }
}

static void reverse(void *out, const void *in, int width, int size) {
  int length = width * size;
  if (length < 16) {
    md_layout_portable.reverse(out, in, width, size);
    return;
  }
  // Inverts the bits that count elements, and keeps those that count the bytes of one.
  uint8x16_t order =
      (uint8x16_t){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} ^ (uint8_t)(16 - size);
  for (int x = 0; x < length; x = next_block(x, 16, length))
    vst1q_u8((uint8_t *)out + x, vqtbl1q_u8(vld1q_u8((const uint8_t *)in + length - 16 - x), order));
}

// Only a table of bytes fits the registers.
static void look_up(void *out, const uint8_t *in, const void *table, int width, int size) {
  if (size != 1 || width < 16) {
    md_layout_portable.look_up(out, in, table, width, size);
    return;
  }
  const uint8_t *entries = table;
  const uint8x16x4_t first = vld1q_u8_x4(entries), second = vld1q_u8_x4(entries + 64);
  const uint8x16x4_t third = vld1q_u8_x4(entries + 128), fourth = vld1q_u8_x4(entries + 192);
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16_t levels = vld1q_u8(in + x); // each quarter gives 0 for the levels of the others
    vst1q_u8((uint8_t *)out + x, vqtbl4q_u8(first, levels) | vqtbl4q_u8(second, levels ^ 64) |
                                     vqtbl4q_u8(third, levels ^ 128) | vqtbl4q_u8(fourth, levels ^ 192));
  }
}

// Each round interleaves the bytes of the upper and the lower rows, and four rounds transpose.
static inline void transpose_square(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in,
                                    ptrdiff_t in_stride) {
  uint8x16_t rows[5][16];
  for (int i = 0; i < 16; i++) rows[0][i] = vld1q_u8(in + i * in_stride);
  _Pragma("GCC unroll 4") for (int round = 0; round < 4; round++) {
    for (int i = 0; i < 8; i++) {
      rows[round + 1][2 * i] = vzip1q_u8(rows[round][i], rows[round][i + 8]);
      rows[round + 1][2 * i + 1] = vzip2q_u8(rows[round][i], rows[round][i + 8]);
    }
  }
  for (int i = 0; i < 16; i++) vst1q_u8(out + i * out_stride, rows[4][i]);
}

static void transpose(void *out, ptrdiff_t out_stride, const void *in, ptrdiff_t in_stride, int width,
                      int height, int size) {
  if (size != 1 || width < 16 || height < 16) {
    md_layout_portable.transpose(out, out_stride, in, in_stride, width, height, size);
    return;
  }
  for (int y = 0; y < height; y = next_block(y, 16, height))
    for (int x = 0; x < width; x = next_block(x, 16, width))
      transpose_square((uint8_t *)out + y * out_stride + x, out_stride,
                       (const uint8_t *)in + x * in_stride + y, in_stride);
}

void md_layout_use_neon(md_layout_kernels *kernels) {
  *kernels = (md_layout_kernels){split3, split4, merge3, reverse, look_up, transpose, kernels->copy_rows};
}
