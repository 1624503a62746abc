// Reads settled pixels of any layout into planar rows. The executor adds it where it is needed.
#ifndef MD_PLAN_STEPS_VALUES_GATHER_H
#define MD_PLAN_STEPS_VALUES_GATHER_H

#include "runtime/plan/plan.h"

// Its parameters are an md_pixels.
extern const md_step_class md_gather_step;

#endif
