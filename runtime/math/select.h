// Reading and writing the elements that tensors of indices or bools pick. See elementwise.h for what holds in
// all of runtime/math.
#ifndef MD_MATH_SELECT_H
#define MD_MATH_SELECT_H

#include "runtime/core/tensor.h"

// Turns an index that counts from 1, or from the end, into one that counts from 0. `dim` is for the message.
md_status md_resolve_index(md_context *context, int64_t index, int dim, int64_t size, int64_t *out);

// Which elements of a tensor are meant. Indices broadcast together, and their shape takes the place of the
// dimensions that they index (or comes first, if those are not adjacent), as in PyTorch.
typedef struct md_picks {
  // For each dimension NULL (all of it), or indices, or bools that also cover the dimensions after it.
  const md_tensor *indices[MD_MAX_DIMS];
  // As in `gather`: one tensor of indices, which has the result's shape and picks along its dimension only.
  bool one_by_one;
} md_picks;

md_status md_pick(md_context *context, const md_tensor *tensor, const md_picks *picks, md_tensor *out);
// Broadcasts and casts `values`, which may overlap `tensor`. Where an index repeats, the last value stays.
md_status md_put(md_context *context, const md_tensor *tensor, const md_picks *picks,
                 const md_tensor *values);

// The slices of `dim` that `index` picks: it holds indices, or one bool for each slice.
md_status md_index_select(md_context *context, const md_tensor *tensor, int dim, const md_tensor *index,
                          md_tensor *out);
// The slices `(first + i / repeats) % size` of `dim`, for each i below `count`.
md_status md_cycle(md_context *context, const md_tensor *tensor, int dim, int64_t first, int64_t repeats,
                   int64_t count, md_tensor *out);

// N x ndim: the indices of the elements other than 0.
md_status md_nonzero(md_context *context, const md_tensor *tensor, md_tensor *out);

#endif
