// The steps that change the colour space of three channels.
#ifndef MD_PLAN_STEPS_COLOUR_COLOUR_SPACE_H
#define MD_PLAN_STEPS_COLOUR_COLOUR_SPACE_H

#include "runtime/kernels/colour_space/colour_space.h"
#include "runtime/plan/plan.h"

// Takes uint8 or float32. Its parameters are an md_colour_space_change.
extern const md_step_class md_colour_space_step;
// Takes uint8 or float32 RGB. Its parameters are an md_hsv_shift.
extern const md_step_class md_hsv_shift_step;

// Takes uint8 or a float dtype.
void md_add_colour_space_change(md_chain *chain, md_colour_space_change change);
// Takes any dtype but bool.
void md_add_hsv_shift(md_chain *chain, md_hsv_shift shift);

#endif
