#include "runtime/kernels/level.h"
#include "runtime/kernels/window_filter/loops.h"

md_window_filter_kernels md_window_filter_kernels_for(md_cpu cpu) {
  md_window_filter_kernels kernels = window_filter_loops;
  MD_USE_AVX2(cpu, md_window_filter_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_window_filter_use_neon(&kernels));
  return kernels;
}
