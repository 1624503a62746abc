// What a step needs of each of its inputs to make a region of its output. Each rectangle lies within its
// input. It has a width of 0 if nothing is needed, as it does whenever the region has.
#ifndef MD_PLAN_NEEDS_H
#define MD_PLAN_NEEDS_H

#include "runtime/plan/plan.h"

// `plan` is pending, here and below.
md_rect md_input_need(const md_plan *plan, md_rect region);
md_rect md_operand_need(const md_plan *plan, int slot, md_rect region);
// The rectangle of zeros that a step is given in place of a main input of which it needs nothing.
md_rect md_blank_need(const md_plan *plan, md_rect region);

// The rectangle of the output that the operands lie over.
md_rect md_place_of(const md_plan *plan);
// Whether the region is that of the main input, unchanged: the step is a window, or acts elsewhere.
bool md_passes_through(const md_plan *plan, md_rect region);

#endif
