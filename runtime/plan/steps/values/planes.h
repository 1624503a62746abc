// Picks planes, as when objects are dropped from N x H x W masks.
#ifndef MD_PLAN_STEPS_VALUES_PLANES_H
#define MD_PLAN_STEPS_VALUES_PLANES_H

#include "runtime/plan/plan.h"

typedef struct md_planes_params {
  int64_t count;
  int64_t sources[]; // for each plane of the output, one of the input
} md_planes_params;

extern const md_step_class md_planes_step;

// The step is inserted before the pending steps that treat all planes alike, so that they never compute a
// plane that is dropped.
void md_add_planes(md_chain *chain, const int64_t *sources, int count);

#endif
