#include "runtime/kernels/colour_space/loops.h"

void md_colour_space_use_avx2(md_colour_space_kernels *kernels) { *kernels = colour_space_loops; }
