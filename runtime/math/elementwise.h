// runtime/math is the tensor library behind Lua's operators and methods, with PyTorch's broadcasting and type
// promotion. Its parts are elementwise.h (arithmetic and casts), shape.h (views and joining), select.h
// (indexing), reduce.h, sort.h, matmul.h and generate.h. They compute at once, except that elementwise work
// on a picture becomes a step of its plan. Both ways use kernels/arithmetic, and so give the same values.
//
// All of them give plain, independent tensors unless they say otherwise. Dimensions count from 0 and are in
// range; tensors of indices count from 1, and from the end when negative, as they do in Lua.
#ifndef MD_MATH_ELEMENTWISE_H
#define MD_MATH_ELEMENTWISE_H

#include "runtime/core/tensor.h"
#include "runtime/kernels/arithmetic/arithmetic.h"

// A borrowed tensor, or else a number whose `dtype` is MD_BOOL, MD_INT64 or MD_FLOAT64.
typedef struct md_operand {
  const md_tensor *tensor;
  md_dtype dtype;
  md_wide value;
} md_operand;

static inline md_operand md_tensor_operand(const md_tensor *tensor) {
  return (md_operand){tensor, tensor->dtype};
}
static inline md_operand md_real_operand(double real) {
  return (md_operand){NULL, MD_FLOAT64, {.real = real}};
}
static inline md_operand md_integer_operand(int64_t integer) {
  return (md_operand){NULL, MD_INT64, {integer}};
}

// Whether a result of `from` may be stored in place of `to`: no float as an integer, nor a number as a bool.
bool md_can_store(md_dtype to, md_dtype from);
// Grows a shape to that of its broadcast with `other`. Start from no dimensions.
md_status md_broadcast_shape(md_context *context, int *ndim, int64_t *shape, int other_ndim,
                             const int64_t *other);

// A result of a picture's size is a plan (deferred.h).
md_status md_elementwise(md_context *context, md_arithmetic op, int count, const md_operand *operands,
                         md_tensor *out);

// Casts as C does, and keeps the type. A picture's result is a plan.
md_status md_cast(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out);
// Looks the elements of a uint8 tensor up in `table`, which is settled, dense and has 256 elements.
md_status md_look_up(md_context *context, const md_tensor *tensor, const md_tensor *table, md_tensor *out);

#endif
