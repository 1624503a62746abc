#include "runtime/kernels/convert/convert.h"

#include "runtime/kernels/convert/pixel.h"
#include "runtime/kernels/simd/avx2.h"

static void to_float(float *out, const uint8_t *in, int width, float scale) {
  __m256 factor = _mm256_set1_ps(scale);
  int x = 0;
  for (; x + 8 <= width; x += 8)
    _mm256_storeu_ps(out + x, _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(load8(in + x))), factor));
  for (; x < width; x++) out[x] = md_level_to_float(in[x], scale);
}

static void to_levels(uint8_t *out, const float *in, int width) {
  if (width < 32) {
    md_convert_portable.to_levels(out, in, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 32, width)) {
    __m256i levels[4];
    for (int i = 0; i < 4; i++) {
      __m256 level = _mm256_mul_ps(_mm256_loadu_ps(in + x + 8 * i), _mm256_set1_ps(MD_LEVELS_IN_ONE));
      levels[i] = _mm256_cvttps_epi32(_mm256_min_ps(_mm256_set1_ps(255), level)); // NaN becomes negative
    }
    __m256i packed = pack_bytes(levels[0], levels[1], levels[2], levels[3]);
    store(out + x, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }
}

static void normalize(float *out, const float *in, int width, float mean, float inverse_deviation) {
  __m256 means = _mm256_set1_ps(mean), factor = _mm256_set1_ps(inverse_deviation);
  int x = 0;
  for (; x + 8 <= width; x += 8)
    _mm256_storeu_ps(out + x, _mm256_mul_ps(_mm256_sub_ps(_mm256_loadu_ps(in + x), means), factor));
  for (; x < width; x++) out[x] = md_normalized(in[x], mean, inverse_deviation);
}

static void to_normalized(float *out, const uint8_t *in, int width, float scale, float mean,
                          float inverse_deviation) {
  __m256 scales = _mm256_set1_ps(scale), means = _mm256_set1_ps(mean),
         factor = _mm256_set1_ps(inverse_deviation);
  int x = 0;
  for (; x + 8 <= width; x += 8) {
    __m256 values = _mm256_mul_ps(_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(load8(in + x))), scales);
    _mm256_storeu_ps(out + x, _mm256_mul_ps(_mm256_sub_ps(values, means), factor));
  }
  for (; x < width; x++) out[x] = md_normalized(md_level_to_float(in[x], scale), mean, inverse_deviation);
}

void md_convert_use_avx2(md_convert_kernels *kernels) {
  *kernels = (md_convert_kernels){to_float, to_levels, normalize, to_normalized};
}
