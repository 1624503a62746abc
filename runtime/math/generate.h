// Tensors of evenly spaced or random numbers. Each function fills a new, dense tensor.
#ifndef MD_MATH_GENERATE_H
#define MD_MATH_GENERATE_H

#include "runtime/core/tensor.h"
#include "runtime/kernels/arithmetic/arithmetic.h"

typedef enum md_series_kind {
  MD_SERIES_INTEGERS, // first, first + second, ...
  MD_SERIES_REALS,    // the same in reals
  MD_SERIES_BETWEEN,  // reals from first to second, both exactly
  MD_SERIES_UNIFORM,  // in [0, 1), also once rounded to the tensor's float dtype
  MD_SERIES_NORMAL,
  MD_SERIES_RANDOM_INTEGERS, // from first to second, both included
} md_series_kind;

typedef struct md_series {
  md_series_kind kind;
  md_wide first;
  md_wide second;
} md_series;

// Random series draw from the context's stream.
md_status md_generate(md_context *context, md_series series, const md_tensor *out);
// Shuffles the elements of an int64 tensor.
void md_shuffle(md_context *context, const md_tensor *out);

#endif
