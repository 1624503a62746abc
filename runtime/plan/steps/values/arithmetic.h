// Tensor arithmetic between pixels and numbers, so that a user's own formulas fuse as built-in steps do.
#ifndef MD_PLAN_STEPS_VALUES_ARITHMETIC_H
#define MD_PLAN_STEPS_VALUES_ARITHMETIC_H

#include "runtime/kernels/arithmetic/arithmetic.h"
#include "runtime/plan/plan.h"

typedef struct md_arithmetic_params {
  md_formula formula;
  int pixel_term;      // which of the terms is the pixel
  md_wide constants[]; // MD_MAX_TERMS for each channel, as md_load_term gives them
} md_arithmetic_params;

extern const md_step_class md_arithmetic_step;

// Each term but `pixel_term` has a value for each channel, and its `step` is the stride between them.
void md_add_arithmetic(md_chain *chain, const md_formula *formula, int pixel_term, const md_term *terms);

#endif
