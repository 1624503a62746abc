// Kernels that make and add noise.
#ifndef MD_KERNELS_NOISE_NOISE_H
#define MD_KERNELS_NOISE_NOISE_H

#include "runtime/core/cpu.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct md_noise_kernels {
  // The noise of the row whose key is `key`, from the column `first` on.
  void (*draw)(float *out, uint64_t key, int first, int width, float mean, float sigma);
  void (*add_u8)(uint8_t *out, const uint8_t *in, const float *noise, int width, bool clips);
  void (*add_f32)(float *out, const float *in, const float *noise, int width, bool clips);
  // Adds four rows by their weights. `upper` and `lower` each hold two, one after the other.
  void (*add_octave)(float *sums, const float *upper, const float *lower, const float weights[4], int width);
} md_noise_kernels;

md_noise_kernels md_noise_kernels_for(md_cpu cpu);
void md_noise_use_avx2(md_noise_kernels *kernels);

#endif
