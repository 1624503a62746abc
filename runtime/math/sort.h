// Sorting and counting. See elementwise.h for what holds in all of runtime/math.
#ifndef MD_MATH_SORT_H
#define MD_MATH_SORT_H

#include "runtime/core/tensor.h"

// The indices that sort each line along `dim`. Equal elements keep their order, and NaN is the greatest.
md_status md_argsort(md_context *context, const md_tensor *tensor, int dim, bool descending, md_tensor *out);

typedef struct md_distinct {
  md_tensor *values;  // ascending
  md_tensor *inverse; // where in `values` each element is
  md_tensor *counts;
} md_distinct;

md_status md_unique(md_context *context, const md_tensor *tensor, md_distinct out);

// How often each integer from 0 on occurs, in at least `least` bins.
md_status md_bincount(md_context *context, const md_tensor *tensor, int64_t least, md_tensor *out);

#endif
