#include "runtime/kernels/colour/loops.h"
#include "runtime/kernels/level.h"

md_colour_kernels md_colour_kernels_for(md_cpu cpu) {
  md_colour_kernels kernels = colour_loops;
  MD_USE_AVX2(cpu, md_colour_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_colour_use_neon(&kernels));
  return kernels;
}
