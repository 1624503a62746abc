// A window that may reach outside the picture.
#ifndef MD_PLAN_STEPS_GEOMETRY_PAD_H
#define MD_PLAN_STEPS_GEOMETRY_PAD_H

#include "runtime/kernels/border_pixel.h"
#include "runtime/plan/plan.h"

// Indexed by md_border; ends with NULL.
extern const char *const md_border_names[];

typedef struct md_pad_params {
  int x; // of the result's corner, in the input
  int y;
  md_border border;
  int fill_count; // 1, or one for each channel
  double fill[];
} md_pad_params;

extern const md_step_class md_pad_step;

// Fails unless `fill` has one value or one for each channel, all in the range of the chain's dtype.
void md_check_fill(md_chain *chain, const double *fill, int count);

// A window that is all inside becomes a crop. `fill` is checked; NULL stands for 0.
void md_add_pad(md_chain *chain, md_rect window, md_border border, const double *fill, int fill_count);

#endif
