#include "runtime/kernels/level.h"
#include "runtime/kernels/space_loops.h"

md_space_kernels md_space_kernels_for(md_cpu cpu) {
  md_space_kernels kernels = space_loops;
  MD_USE_AVX2(cpu, md_space_use_avx2(&kernels));
  return kernels;
}
