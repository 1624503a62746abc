// The steps that map values by statistics of the whole frame.
#ifndef MD_PLAN_STEPS_COLOUR_CONTRAST_H
#define MD_PLAN_STEPS_COLOUR_CONTRAST_H

#include "runtime/plan/plan.h"

// One or three channels of uint8 or float32. Its parameters are a double: the factor.
extern const md_step_class md_contrast_step;
// Neither has parameters. The first takes uint8 or float32, and the second uint8.
extern const md_step_class md_autocontrast_step, md_equalize_step;

// These take any dtype but bool.
void md_add_contrast(md_chain *chain, double factor);
void md_add_autocontrast(md_chain *chain);
void md_add_equalize(md_chain *chain);

#endif
