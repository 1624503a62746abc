// Resizing by the nearest pixel, which keeps every value exactly.
#ifndef MD_PLAN_STEPS_GEOMETRY_NEAREST_H
#define MD_PLAN_STEPS_GEOMETRY_NEAREST_H

#include "runtime/kernels/resample/resample.h"
#include "runtime/plan/plan.h"

typedef struct md_nearest_params {
  md_axis across;
  md_axis down;
} md_nearest_params;

extern const md_step_class md_nearest_step;

void md_add_nearest(md_chain *chain, md_axis across, md_axis down);

#endif
