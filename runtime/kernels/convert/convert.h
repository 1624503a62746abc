// Kernels that change the dtype or the range of a row.
#ifndef MD_KERNELS_CONVERT_CONVERT_H
#define MD_KERNELS_CONVERT_CONVERT_H

#include "runtime/kernels/level.h"

#include <stdint.h>

typedef struct md_convert_kernels {
  void (*to_float)(float *out, const uint8_t *in, int width, float scale);
  void (*to_levels)(uint8_t *out, const float *in, int width);
  void (*normalize)(float *out, const float *in, int width, float mean, float inverse_deviation);
  // `to_float` and then `normalize`, in one pass.
  void (*to_normalized)(float *out, const uint8_t *in, int width, float scale, float mean,
                        float inverse_deviation);
} md_convert_kernels;

void md_convert_use_avx2(md_convert_kernels *kernels);
void md_convert_use_neon(md_convert_kernels *kernels);

extern const md_convert_kernels md_convert_portable;

static inline md_convert_kernels md_convert_kernels_for(md_cpu cpu) {
  md_convert_kernels kernels = md_convert_portable;
  MD_USE_AVX2(cpu, md_convert_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_convert_use_neon(&kernels));
  return kernels;
}

#endif
