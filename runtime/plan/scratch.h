// The memory that an execution works in.
#ifndef MD_PLAN_SCRATCH_H
#define MD_PLAN_SCRATCH_H

#include "runtime/core/numbers.h"
#include "runtime/plan/step.h"

// Frees all that md_step_scratch gave.
void md_free_step_scratch(md_step_run *run);

static inline size_t md_scratch_row_stride(const md_step_run *run) {
  return md_round_up((size_t)(run->region.width * md_dtype_size(run->output.dtype)), 32);
}

// The bytes that hold `rows` rows of the run's region.
static inline size_t md_scratch_size(const md_step_run *run, int rows) {
  return md_scratch_row_stride(run) * (size_t)rows * (size_t)run->output.channels;
}

// `data` as those rows. `first_row` counts from the top of the region.
static inline md_tile md_scratch_tile(char *data, const md_step_run *run, int first_row, int rows) {
  ptrdiff_t stride = (ptrdiff_t)md_scratch_row_stride(run);
  return (md_tile){
      data, stride, stride * rows, {run->region.x, run->region.y + first_row, run->region.width, rows}};
}

#endif
