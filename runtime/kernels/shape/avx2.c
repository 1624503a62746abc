#include "runtime/kernels/shape/loops.h"

void md_shape_use_avx2(md_shape_kernels *kernels) { *kernels = shape_loops; }
