#include "runtime/kernels/arithmetic/loops.h"

void md_arithmetic_use_avx2(const md_arithmetic_kernels **kernels) { *kernels = &arithmetic_loops; }
