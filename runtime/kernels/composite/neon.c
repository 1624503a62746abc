#include "runtime/kernels/simd/neon.h"
#include "runtime/kernels/composite/loops.h"

static void blend_u8_neon(uint8_t *out, const uint8_t *a, const uint8_t *b, int width, float weight) {
  if (width < 16) {
    blend_u8(out, a, b, width, weight);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    float32x4_t values[4];
    for (int i = 0; i < 4; i++) {
      float32x4_t first = to_floats(vld1q_u8(a + x), i);
      values[i] = (to_floats(vld1q_u8(b + x), i) - first) * weight + first + 0.5F;
    }
    vst1q_u8(out + x, truncated_levels(values));
  }
}

void md_composite_use_neon(md_composite_kernels *kernels) {
  *kernels = composite_loops;
  kernels->blend_u8 = blend_u8_neon;
}
