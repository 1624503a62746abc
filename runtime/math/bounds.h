// What arithmetic does to a picture's range (core/range.h).
//
// `image * 1.2` may brighten and `image / 255` rescales, and nothing in the formula says which. So arithmetic
// gives only bounds of its result, from those of its operands. Bounds of exactly 0 and a full scale (1, 255,
// 4095 ...) are taken as black and white, and so are -1 and 1.
#ifndef MD_MATH_BOUNDS_H
#define MD_MATH_BOUNDS_H

#include "runtime/math/elementwise.h"

// Sets the range of `result`, which `op` made of the operands. It runs no plan.
void md_bound_result(md_arithmetic op, int count, const md_operand *operands, md_tensor *result);

#endif
