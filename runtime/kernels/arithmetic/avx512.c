#include "runtime/kernels/arithmetic/loops.h"

// This level multiplies and converts 64-bit integers, of which random fields are made.
void md_arithmetic_use_avx512(const md_arithmetic_kernels **kernels) { *kernels = &arithmetic_loops; }
