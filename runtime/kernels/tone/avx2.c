#include "runtime/kernels/simd/avx2_bytes.h"
#include "runtime/kernels/tone/loops.h"

static void linear_u8_avx2(uint8_t *out, const uint8_t *in, int width, float gain, float offset) {
  if (width < 32) {
    linear_u8(out, in, width, gain, offset);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 values[4];
    for (int i = 0; i < 4; i++) values[i] = load_levels(in + x + 8 * i) * gain + offset;
    store_levels(out + x, values);
  }
}

void md_tone_use_avx2(md_tone_kernels *kernels) {
  *kernels = tone_loops;
  kernels->linear_u8 = linear_u8_avx2;
}
