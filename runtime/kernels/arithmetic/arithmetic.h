// Elementwise arithmetic over runs of any dtypes. Eager tensors and plans both use it, and so agree.
#ifndef MD_KERNELS_ARITHMETIC_ARITHMETIC_H
#define MD_KERNELS_ARITHMETIC_ARITHMETIC_H

#include "runtime/core/dtype.h"
#include "runtime/kernels/arithmetic/pixel.h"
#include "runtime/kernels/level.h"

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

static inline md_dtype md_term_dtype(const md_formula *formula, int term) {
  return formula->op == MD_OP_WHERE && term == 0 ? MD_BOOL : formula->common;
}

typedef struct md_term {
  const void *at;
  ptrdiff_t step; // in bytes; 0 broadcasts one element
  md_dtype dtype;
  bool converted; // it has been rounded as the formula wants already
} md_term;

// Gives `count` (at most MD_ARITHMETIC_CHUNK) values of `term` as the formula sees them.
#define MD_ARITHMETIC_CHUNK 256
void md_load_term(const md_formula *formula, md_term term, int count, md_wide *values);

// Writes `count` adjacent results from adjacent operands. `out` overlaps none of them, and those that the
// operation does not take are not read.
typedef void md_arithmetic_kernel(void *out, const void *a, const void *b, const void *c, int count);

// The common dtypes have kernels. An entry is NULL where there is none.
typedef struct md_arithmetic_kernels {
  // By the operands' dtype. The condition of MD_OP_WHERE is bool.
  md_arithmetic_kernel *operations[MD_DTYPE_COUNT][MD_OP_COUNT];
  md_arithmetic_kernel *casts[MD_DTYPE_COUNT][MD_DTYPE_COUNT]; // from, to
  // Random float32 values, from int64 positions in `a` and the one uint64 key at `b`.
  md_arithmetic_kernel *uniform, *normal;
} md_arithmetic_kernels;

const md_arithmetic_kernels *md_arithmetic_kernels_for(md_cpu cpu);
void md_arithmetic_use_avx2(const md_arithmetic_kernels **kernels);
void md_arithmetic_use_avx512(const md_arithmetic_kernels **kernels);

// Writes `count` copies of an element of `size` bytes.
void md_repeat(void *target, const void *value, ptrdiff_t size, int count);

// Writes `count` adjacent results. `target` overlaps no term.
void md_arithmetic_run(md_cpu cpu, const md_formula *formula, void *target, const md_term *terms,
                       int64_t count);

#endif
