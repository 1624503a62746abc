#include "runtime/kernels/composite/loops.h"
#include "runtime/kernels/level.h"

md_composite_kernels md_composite_kernels_for(md_cpu cpu) {
  md_composite_kernels kernels = composite_loops;
  MD_USE_AVX2(cpu, md_composite_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_composite_use_neon(&kernels));
  return kernels;
}
