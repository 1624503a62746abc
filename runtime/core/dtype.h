// Element types, and conversions between runs of them.
#ifndef MD_CORE_DTYPE_H
#define MD_CORE_DTYPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum md_dtype {
  MD_BOOL,
  MD_UINT8,
  MD_UINT16,
  MD_INT32,
  MD_INT64,
  MD_FLOAT16,
  MD_BFLOAT16,
  MD_FLOAT32,
  MD_FLOAT64,
  MD_DTYPE_COUNT,
} md_dtype;

typedef struct md_dtype_facts {
  int size;
  bool is_float;
  int value_bits; // of an integer's positive range
  double lowest;
  double highest;
  double white; // the brightest value of an image
} md_dtype_facts;

extern const md_dtype_facts md_dtypes[MD_DTYPE_COUNT];
// Ends with NULL.
extern const char *const md_dtype_names[MD_DTYPE_COUNT + 1];

static inline ptrdiff_t md_dtype_size(md_dtype dtype) { return md_dtypes[dtype].size; }
static inline bool md_dtype_is_float(md_dtype dtype) { return md_dtypes[dtype].is_float; }

// The dtype that holds both.
md_dtype md_promote(md_dtype a, md_dtype b);

// Copies `count` elements as a C cast would: floats are truncated, integers wrap, and what C leaves undefined
// (NaN, out of range) is made definite. Steps are in bytes, and a source step of 0 repeats one element.
void md_cast_run(md_dtype to, void *target, ptrdiff_t target_step, md_dtype from, const void *source,
                 ptrdiff_t source_step, int64_t count);

// The same between adjacent elements.
void md_cast_row(md_dtype to, void *target, md_dtype from, const void *source, int64_t count);

// Stores computed values: an integer dtype gets the nearest value in its range.
void md_store_rounded(md_dtype to, void *target, const double *values, int64_t count);

#endif
