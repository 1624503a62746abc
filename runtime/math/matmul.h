// The matrix product, for colour matrices and coordinates: exact and in a fixed order, but no BLAS.
#ifndef MD_MATH_MATMUL_H
#define MD_MATH_MATMUL_H

#include "runtime/core/tensor.h"

// As in PyTorch, a vector stands for a row on the left and a column on the right, and leading dimensions
// broadcast. The dtypes are promoted.
md_status md_matmul(md_context *context, const md_tensor *left, const md_tensor *right, md_tensor *out);

#endif
