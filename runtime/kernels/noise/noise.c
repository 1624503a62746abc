#include "runtime/kernels/level.h"
#include "runtime/kernels/noise/loops.h"

md_noise_kernels md_noise_kernels_for(md_cpu cpu) {
  md_noise_kernels kernels = noise_loops;
  MD_USE_AVX2(cpu, md_noise_use_avx2(&kernels));
  return kernels;
}
