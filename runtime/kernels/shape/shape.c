#include "runtime/kernels/level.h"
#include "runtime/kernels/shape/loops.h"

md_shape_kernels md_shape_kernels_for(md_cpu cpu) {
  md_shape_kernels kernels = shape_loops;
  MD_USE_AVX2(cpu, md_shape_use_avx2(&kernels));
  return kernels;
}
