// A crop inside the picture. It costs nothing: the steps before it are only asked for less.
#ifndef MD_PLAN_STEPS_GEOMETRY_WINDOW_H
#define MD_PLAN_STEPS_GEOMETRY_WINDOW_H

#include "runtime/plan/plan.h"

// Its parameters are an md_rect.
extern const md_step_class md_window_step;

void md_add_window(md_chain *chain, md_rect window);

#endif
