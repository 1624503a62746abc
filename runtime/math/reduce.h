// Reductions and running totals. See elementwise.h for what holds in all of runtime/math.
#ifndef MD_MATH_REDUCE_H
#define MD_MATH_REDUCE_H

#include "runtime/core/tensor.h"

// clang-format off
typedef enum md_reducer {
  MD_REDUCE_SUM, MD_REDUCE_PROD,                                      // integers give int64
  MD_REDUCE_MEAN, MD_REDUCE_VAR, MD_REDUCE_STD,                       // integers give float32
  MD_REDUCE_ANY, MD_REDUCE_ALL, MD_REDUCE_COUNT_NONZERO,
  MD_REDUCE_MIN, MD_REDUCE_MAX, MD_REDUCE_ARGMIN, MD_REDUCE_ARGMAX,   // NaN propagates, and a tie gives the first
} md_reducer;
// clang-format on

#define MD_ALL_DIMS (~0U)

typedef struct md_reduction {
  md_reducer reducer;
  unsigned dims; // a bit for each one to reduce
  bool keepdim;
  double correction; // a variance divides by the count less this
} md_reduction;

// Floats are accumulated as doubles, in an order that depends on the shape alone. Over the few channels
// of a picture, the result may be a plan.
md_status md_reduce(md_context *context, const md_tensor *tensor, md_reduction reduction, md_tensor *out);
// MD_REDUCE_MIN or MD_REDUCE_MAX, and its positions from the same pass.
md_status md_find_extremes(md_context *context, const md_tensor *tensor, md_reduction reduction,
                           md_tensor *values, md_tensor *positions);
md_status md_all_nonzero(md_context *context, const md_tensor *tensor, bool *out);

// `reducer` is MD_REDUCE_SUM or MD_REDUCE_PROD.
md_status md_accumulate(md_context *context, const md_tensor *tensor, md_reducer reducer, int dim,
                        md_tensor *out);

#endif
