// Elementwise arithmetic over runs of any dtypes. Eager tensors and plans both use it, and so agree.
#ifndef MD_KERNELS_ARITHMETIC_ARITHMETIC_H
#define MD_KERNELS_ARITHMETIC_ARITHMETIC_H

#include "runtime/core/dtype.h"
#include "runtime/kernels/arithmetic/pixel.h"

#define MD_MAX_TERMS 3

// A value of any dtype: `real` for the float ones.
typedef union md_wide {
  int64_t integer;
  double real;
} md_wide;

static inline md_dtype md_wide_dtype(md_dtype dtype) {
  return md_dtype_is_float(dtype) ? MD_FLOAT64 : MD_INT64;
}

typedef struct md_formula {
  md_arithmetic op;
  int count;       // of terms
  md_dtype common; // terms are converted to this first
  md_dtype result;
} md_formula;

typedef struct md_term {
  const void *at;
  ptrdiff_t step; // in bytes; 0 broadcasts one element
  md_dtype dtype;
  bool converted; // it has been rounded as the formula wants already
} md_term;

// Gives `count` (at most MD_ARITHMETIC_CHUNK) values of `term` as the formula sees them.
#define MD_ARITHMETIC_CHUNK 256
void md_load_term(const md_formula *formula, md_term term, int count, md_wide *values);

// Whether md_single_result computes it.
bool md_is_single_formula(const md_formula *formula);

// Writes `count` adjacent results. `target` overlaps no term.
void md_arithmetic_run(const md_formula *formula, void *target, const md_term *terms, int64_t count);

#endif
