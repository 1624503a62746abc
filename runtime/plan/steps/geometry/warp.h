// The step that reads each pixel from a position that a matrix or a pair of maps gives it.
#ifndef MD_PLAN_STEPS_GEOMETRY_WARP_H
#define MD_PLAN_STEPS_GEOMETRY_WARP_H

#include "runtime/kernels/warp/pixel.h"
#include "runtime/plan/plan.h"

// Indexed by md_sampling; ends with NULL.
extern const char *const md_sampling_names[];

typedef struct md_warp_params {
  // Takes (column, row, 1) of the result to a position, projectively. Pixel centres are whole numbers in
  // both.
  double matrix[9];
  // With maps, two float32 planes times these are added to x and y. They are two operands, or the channels
  // of one, and have the result's size, but for a side of 1, which is broadcast.
  bool has_maps;
  float gains[2];
  md_sampling sampling;
  md_border border;
  int fill_count; // 1, or one for each channel
  double fill[];  // whole numbers, for an integer dtype
} md_warp_params;

extern const md_step_class md_warp_step;

// A warp that only rotates by right angles, mirrors and shifts whole pixels becomes those cheaper steps.
// `fill` has `params->fill_count` values and is checked; NULL stands for 0.
void md_add_warp(md_chain *chain, md_size size, const md_warp_params *params, const double *fill);

#endif
