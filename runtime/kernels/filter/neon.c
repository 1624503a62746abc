#include "runtime/kernels/simd/neon.h"
#include "runtime/kernels/filter/loops.h"

static void blur_down_u8_neon(int16_t *out, const void *const *rows, int width, const int16_t *weights,
                              int radius) {
  if (width < 32) {
    blur_down_u8(out, rows, width, weights, radius);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    int16x8_t sums[4] = {0};
    for (int k = 0; k <= radius; k++) {
      for (int i = 0; i < 2; i++) {
        uint8x16_t a = vld1q_u8((const uint8_t *)rows[-k] + x + 16 * i);
        uint8x16_t b = vld1q_u8((const uint8_t *)rows[k] + x + 16 * i);
        uint16x8_t pairs[] = {vaddl_u8(vget_low_u8(a), vget_low_u8(b)), vaddl_high_u8(a, b)};
        for (int half = 0; half < 2; half++)
          sums[2 * i + half] +=
              vqrdmulhq_n_s16(vreinterpretq_s16_u16(pairs[half] << MD_FINE_BITS), weights[k]);
      }
    }
    for (int i = 0; i < 4; i++) vst1q_s16(out + x + 8 * i, sums[i]);
  }
}

static void blur_along_u8_neon(uint8_t *out, const int16_t *in, int width, const int16_t *weights,
                               int radius) {
  if (width < 32) {
    blur_along_u8(out, in, width, weights, radius);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    int16x8_t sums[4] = {0};
    for (int k = 0; k <= radius; k++)
      for (int i = 0; i < 4; i++)
        sums[i] += vqrdmulhq_n_s16(vld1q_s16(in + x + 8 * i - k) + vld1q_s16(in + x + 8 * i + k), weights[k]);
    for (int i = 0; i < 4; i++) vst1_u8(out + x + 8 * i, vqrshrun_n_s16(sums[i], MD_FINE_BITS));
  }
}

static void blur_f32_neon(float *out, const void *const *rows, int width, const float *weights, int radius) {
  if (width < 32) {
    blur_f32(out, rows, width, weights, radius);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    float32x4_t sums[8] = {0};
    for (int k = 0; k <= radius; k++) {
      const float *above = (const float *)rows[-k] + x, *below = (const float *)rows[k] + x;
      for (int i = 0; i < 8; i++)
        sums[i] += (vld1q_f32(above + 4 * i) + vld1q_f32(below + 4 * i)) * weights[k];
    }
    for (int i = 0; i < 8; i++) vst1q_f32(out + x + 4 * i, sums[i]);
  }
}

void md_filter_use_neon(md_filter_kernels *kernels) {
  *kernels = filter_loops;
  kernels->blur_down_u8 = blur_down_u8_neon;
  kernels->blur_along_u8 = blur_along_u8_neon;
  kernels->blur_f32 = blur_f32_neon;
}
