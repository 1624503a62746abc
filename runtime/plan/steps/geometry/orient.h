// The steps that mirror and transpose. None has parameters.
#ifndef MD_PLAN_STEPS_GEOMETRY_ORIENT_H
#define MD_PLAN_STEPS_GEOMETRY_ORIENT_H

#include "runtime/plan/plan.h"

extern const md_step_class md_flip_x_step, md_flip_y_step, md_transpose_step;

void md_add_flip_x(md_chain *chain);
void md_add_flip_y(md_chain *chain);
void md_add_transpose(md_chain *chain);

#endif
