// The steps that bring in a second picture, which has the chain's dtype. It has one channel or all of them.
#ifndef MD_PLAN_STEPS_VALUES_COMPOSITE_H
#define MD_PLAN_STEPS_VALUES_COMPOSITE_H

#include "runtime/plan/plan.h"

// Its parameters are a double: the weight of its operand, which has the input's size.
extern const md_step_class md_blend_step;
// Its parameters are an md_rect, which may reach outside the picture: the place of its first operand, which
// is broadcast if it has one row or one column. A second operand, of the place's size, is a mask: bool or
// uint8 to choose pixels, or float32 to weigh them.
extern const md_step_class md_paste_step;

void md_add_blend(md_chain *chain, const md_tensor *other, double weight);
// `mask` may be NULL. With one, `patch` has the place's size.
void md_add_paste(md_chain *chain, const md_tensor *patch, const md_tensor *mask, md_rect place);

#endif
