#include "runtime/kernels/noise_loops.h"

void md_noise_use_avx2(md_noise_kernels *kernels) { *kernels = noise_loops; }
