// Kernels that fold many values into one: for reductions, and for erosion and dilation. Where values are
// compared, NaN beats every number, and of two equal numbers the earlier wins.
#ifndef MD_KERNELS_REDUCE_REDUCE_H
#define MD_KERNELS_REDUCE_REDUCE_H

#include "runtime/core/cpu.h"
#include "runtime/core/dtype.h"

enum { MD_MOST_LANES = 1024, MD_LONGEST_FOLD = 4096 };

// A part of a reduction. A lane is the values that give one result.
typedef struct md_fold_part {
  const char *first;
  ptrdiff_t stride; // in bytes, in the direction in which the values are not adjacent
  int lanes;        // at most MD_MOST_LANES
  int count;        // of values in each lane: at most MD_LONGEST_FOLD
  int64_t start;    // how many of each lane came before
} md_fold_part;

// Takes the part into `totals`. That and `notes` have an element for each lane, and notes are 8 bytes wide.
typedef void md_fold_kernel(void *restrict totals, void *restrict notes, md_fold_part part);

typedef struct md_fold {
  md_fold_kernel *across; // the lanes are adjacent
  md_fold_kernel *along;  // each lane's values are adjacent
} md_fold;

typedef struct md_extreme_kernels {
  // Totals have the values' dtype, and start as each lane's first value.
  md_fold value;
  // The same. The notes are the positions of the totals, as int64 from 1.
  md_fold position;
  // For each column, the extreme of `a` and `b`; and that of `out`, `a` and `b`.
  void (*of_two)(void *restrict out, const void *a, const void *b, int width);
  void (*of_three)(void *restrict out, const void *a, const void *b, int width);
} md_extreme_kernels;

// Those of one dtype.
typedef struct md_reduce_kernels {
  md_fold sum;      // totals are doubles for floats, and else int64, which wrap
  md_fold squares;  // of the distances from the notes; both are doubles
  md_fold nonzeros; // totals are int64
  md_extreme_kernels least, greatest;
} md_reduce_kernels;

// The 16-bit floats have none, and are reduced as float32.
static inline md_dtype md_reduced_dtype(md_dtype dtype) {
  return dtype == MD_FLOAT16 || dtype == MD_BFLOAT16 ? MD_FLOAT32 : dtype;
}

md_reduce_kernels md_reduce_kernels_for(md_cpu cpu, md_dtype dtype);
void md_reduce_use_avx2(md_reduce_kernels *kernels, md_dtype dtype);

#endif
