// The expression step: elementwise arithmetic over several inputs, as one program (arithmetic/program.h).
//
// builder.c writes the program. Each operation on an expression makes a new one that has a copy of its
// instructions, so a formula is one step however it was written. schedule.c decides how often each value is
// computed and where it is kept, expression.c runs that over rows, and text.c shows it in md.explain.
#ifndef MD_PLAN_STEPS_EXPRESSION_EXPRESSION_H
#define MD_PLAN_STEPS_EXPRESSION_EXPRESSION_H

#include "runtime/kernels/arithmetic/program.h"
#include "runtime/plan/plan.h"

// The parameters of both are an md_expression. This one's inputs are its operands.
extern const md_step_class md_expression_step;
// This one treats each value of its main input on its own, so on uint8 it becomes a lookup table.
extern const md_step_class md_value_expression_step;

static inline bool md_is_expression(const md_plan *plan) {
  return plan->step == &md_expression_step || plan->step == &md_value_expression_step;
}

void md_describe_expression(const void *params, char *text, size_t size);

#endif
