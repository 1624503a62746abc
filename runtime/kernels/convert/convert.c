#include "runtime/kernels/convert/convert.h"

#include "runtime/kernels/convert/pixel.h"

static void to_float(float *restrict out, const uint8_t *restrict in, int width, float scale) {
  for (int x = 0; x < width; x++) out[x] = md_level_to_float(in[x], scale);
}

static void to_levels(uint8_t *restrict out, const float *restrict in, int width) {
  for (int x = 0; x < width; x++) out[x] = md_float_to_level(in[x]);
}

static void normalize(float *restrict out, const float *restrict in, int width, float mean,
                      float inverse_deviation) {
  for (int x = 0; x < width; x++) out[x] = md_normalized(in[x], mean, inverse_deviation);
}

static void to_normalized(float *restrict out, const uint8_t *restrict in, int width, float scale, float mean,
                          float inverse_deviation) {
  for (int x = 0; x < width; x++)
    out[x] = md_normalized(md_level_to_float(in[x], scale), mean, inverse_deviation);
}

const md_convert_kernels md_convert_portable = {to_float, to_levels, normalize, to_normalized};
