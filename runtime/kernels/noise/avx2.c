#include "runtime/kernels/noise/loops.h"
#include "runtime/kernels/simd/avx2_bytes.h"

static void add_u8_avx2(uint8_t *out, const uint8_t *in, const float *noise, int width, bool clips) {
  if (width < 32 || !clips) {
    add_u8(out, in, noise, width, clips);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256 sums[4];
    for (int i = 0; i < 4; i++) {
      __m256 bounded = _mm256_min_ps(_mm256_set1_ps(255), _mm256_loadu_ps(noise + x + 8 * i));
      sums[i] =
          load_levels(in + x + 8 * i) + _mm256_round_ps(bounded, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
    }
    store_levels(out + x, sums);
  }
}

void md_noise_use_avx2(md_noise_kernels *kernels) {
  *kernels = noise_loops;
  kernels->add_u8 = add_u8_avx2;
}
