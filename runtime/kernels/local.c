#include "runtime/kernels/level.h"
#include "runtime/kernels/local_loops.h"

md_local_kernels md_local_kernels_for(md_cpu cpu) {
  md_local_kernels kernels = local_loops;
  MD_USE_AVX2(cpu, md_local_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_local_use_neon(&kernels));
  return kernels;
}
