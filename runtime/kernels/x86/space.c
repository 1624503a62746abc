#include "runtime/kernels/space_loops.h"

void md_space_use_avx2(md_space_kernels *kernels) { *kernels = space_loops; }
