#include "runtime/kernels/simd/neon.h"
#include "runtime/kernels/tone/loops.h"

static void linear_u8_neon(uint8_t *out, const uint8_t *in, int width, float gain, float offset) {
  if (width < 16) {
    linear_u8(out, in, width, gain, offset);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    float32x4_t values[4];
    for (int i = 0; i < 4; i++) values[i] = to_floats(vld1q_u8(in + x), i) * gain + offset;
    vst1q_u8(out + x, truncated_levels(values));
  }
}

void md_tone_use_neon(md_tone_kernels *kernels) {
  *kernels = tone_loops;
  kernels->linear_u8 = linear_u8_neon;
}
