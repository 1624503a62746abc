#include "runtime/kernels/simd/neon.h"
#include "runtime/kernels/window_filter/loops.h"

static void correlate_u8_neon(uint8_t *out, const uint8_t *in, int width, const md_weights *weights) {
  if (width < 32) {
    correlate_u8(out, in, width, weights);
    return;
  }
  const md_weights taps = *weights;
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    int32x4_t sums[8] = {0};
    for (int k = 0; k < taps.count; k++)
      for (int i = 0; i < 2; i++)
        add_weighted(sums + 4 * i, vld1q_u8(in + taps.offsets[k] + x + 16 * i), taps.fixed[k]);
    for (int i = 0; i < 8; i++) sums[i] = vrshlq_s32(sums[i], vdupq_n_s32(-taps.shift));
    for (int i = 0; i < 4; i++)
      vst1_u8(out + x + 8 * i, vqmovn_u16(vqmovun_high_s32(vqmovun_s32(sums[2 * i]), sums[2 * i + 1])));
  }
}

void md_window_filter_use_neon(md_window_filter_kernels *kernels) {
  *kernels = window_filter_loops;
  kernels->correlate_u8 = correlate_u8_neon;
}
