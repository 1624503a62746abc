#include "runtime/kernels/convert/convert.h"

#include "runtime/kernels/convert/pixel.h"
#include "runtime/kernels/simd/neon.h"

static void to_float(float *out, const uint8_t *in, int width, float scale) {
  if (width < 16) {
    md_convert_portable.to_float(out, in, width, scale);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16_t levels = vld1q_u8(in + x);
    for (int i = 0; i < 4; i++) vst1q_f32(out + x + 4 * i, to_floats(levels, i) * scale);
  }
}

static void to_levels(uint8_t *out, const float *in, int width) {
  if (width < 16) {
    md_convert_portable.to_levels(out, in, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    float32x4_t values[4];
    for (int i = 0; i < 4; i++) values[i] = vld1q_f32(in + x + 4 * i) * MD_LEVELS_IN_ONE;
    vst1q_u8(out + x, truncated_levels(values));
  }
}

static void normalize(float *restrict out, const float *restrict in, int width, float mean,
                      float inverse_deviation) {
  int x = 0;
  for (; x + 16 <= width; x += 16)
    for (int i = 0; i < 16; i += 4)
      vst1q_f32(out + x + i, (vld1q_f32(in + x + i) - mean) * inverse_deviation);
  md_convert_portable.normalize(out + x, in + x, width - x, mean, inverse_deviation);
}

static void to_normalized(float *out, const uint8_t *in, int width, float scale, float mean,
                          float inverse_deviation) {
  int x = 0;
  for (; x + 16 <= width; x += 16) {
    uint8x16_t levels = vld1q_u8(in + x);
    for (int i = 0; i < 4; i++)
      vst1q_f32(out + x + 4 * i, (to_floats(levels, i) * scale - mean) * inverse_deviation);
  }
  md_convert_portable.to_normalized(out + x, in + x, width - x, scale, mean, inverse_deviation);
}

void md_convert_use_neon(md_convert_kernels *kernels) {
  *kernels = (md_convert_kernels){to_float, to_levels, normalize, to_normalized};
}
