// Changing shapes, and joining tensors. See elementwise.h for what holds in all of runtime/math.
#ifndef MD_MATH_SHAPE_H
#define MD_MATH_SHAPE_H

#include "runtime/core/tensor.h"

// These change a handle in place, and trust their arguments. They also work on a borrowed copy of a handle:
// `md_tensor part = *tensor`, which is never released.
void md_narrow(md_tensor *tensor, int dim, int64_t first, int64_t count, int64_t step);
void md_drop_dimension(md_tensor *tensor, int dim);
// The new one has a size of 1. There must be room for it.
void md_insert_dimension(md_tensor *tensor, int dim);
// Dimension i becomes what `order[i]` was.
void md_permute(md_tensor *tensor, const int *order);
void md_move_dimension(md_tensor *tensor, int from, int to);

// Passes a status on, and empties `out` if it is a failure.
md_status md_release_on_failure(md_status status, md_tensor *out);

// A plain, dense and independent tensor with the values of `tensor`. A whole plan stays one.
md_status md_plain_copy(md_context *context, const md_tensor *tensor, md_tensor *out);
// One size may be -1, for what the others leave.
md_status md_reshape(md_context *context, const md_tensor *tensor, int ndim, const int64_t *shape,
                     md_tensor *out);

// These two change a handle in place, as the first ones do.
// Reshapes if strides can express the shape, and else leaves the handle as it is.
md_status md_view_as(md_context *context, md_tensor *tensor, int ndim, const int64_t *shape,
                     bool *is_possible);
// Repeats dimensions of size 1, with strides of 0. A size of -1 keeps the tensor's.
md_status md_expand(md_context *context, md_tensor *tensor, int ndim, const int64_t *shape);

// Both take one or more tensors, and promote their dtypes.
md_status md_cat(md_context *context, const md_tensor *const *tensors, size_t count, int dim, md_tensor *out);
// `dim` is a dimension of the result.
md_status md_stack(md_context *context, const md_tensor *const *tensors, size_t count, int dim,
                   md_tensor *out);

#endif
