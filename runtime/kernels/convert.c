#include "runtime/kernels/convert.h"

#include "runtime/kernels/convert_pixel.h"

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

const md_convert_kernels md_convert_portable = {to_float, to_levels, normalize};

md_convert_kernels md_convert_kernels_for(md_cpu cpu) {
  md_convert_kernels kernels = md_convert_portable;
#if defined(__x86_64__)
  if (cpu == MD_CPU_AVX2) md_convert_use_avx2(&kernels);
#else
  (void)cpu;
#endif
  return kernels;
}
