#include "runtime/kernels/colour_space/loops.h"
#include "runtime/kernels/level.h"

md_colour_space_kernels md_colour_space_kernels_for(md_cpu cpu) {
  md_colour_space_kernels kernels = colour_space_loops;
  MD_USE_AVX2(cpu, md_colour_space_use_avx2(&kernels));
  return kernels;
}
