#include "runtime/kernels/filter/loops.h"
#include "runtime/kernels/level.h"

md_filter_kernels md_filter_kernels_for(md_cpu cpu) {
  md_filter_kernels kernels = filter_loops;
  MD_USE_AVX2(cpu, md_filter_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_filter_use_neon(&kernels));
  return kernels;
}
