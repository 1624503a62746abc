#include "runtime/kernels/composite/loops.h"
#include "runtime/kernels/simd/avx2_bytes.h"

static void blend_u8_avx2(uint8_t *out, const uint8_t *a, const uint8_t *b, int width, float weight) {
  if (width < 32) {
    blend_u8(out, a, b, width, weight);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 values[4];
    for (int i = 0; i < 4; i++) {
      __m256 first = load_levels(a + x + 8 * i);
      values[i] = (load_levels(b + x + 8 * i) - first) * weight + first + 0.5F;
    }
    store_levels(out + x, values);
  }
}

void md_composite_use_avx2(md_composite_kernels *kernels) {
  *kernels = composite_loops;
  kernels->blend_u8 = blend_u8_avx2;
}
