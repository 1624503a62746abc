// Elementwise work on pictures, as expression steps (plan/steps/expression). Each function gives a plain
// tensor.
#ifndef MD_MATH_DEFERRED_H
#define MD_MATH_DEFERRED_H

#include "runtime/core/tensor.h"
#include "runtime/kernels/arithmetic/arithmetic.h"

// Whether a result of this shape, from tensors that broadcast to it, is worth a plan and can have one.
// Entries of `tensors` may be NULL. The functions below take only what this accepts.
bool md_can_defer(int ndim, const int64_t *shape, const md_tensor *const *tensors, int count);

// Where a tensor is NULL, the term is a number, which is converted.
md_status md_defer_formula(md_context *context, const md_formula *formula, const md_tensor *const *tensors,
                           const md_term *numbers, int ndim, const int64_t *shape, md_tensor *out);
md_status md_defer_cast(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out);
// The channels of the parts, one after another. They are at most MD_MAX_RESULTS in all.
md_status md_defer_channels(md_context *context, const md_tensor *const *parts, int count, md_dtype dtype,
                            int ndim, const int64_t *shape, md_tensor *out);

// Joins the channels of each pixel, from the first to the last.
typedef struct md_channel_fold {
  md_arithmetic op; // a sum, a minimum, a maximum, `and` or `or`
  md_dtype total_dtype;
  bool averages;
  bool gives_position; // of the first extreme, from 1
} md_channel_fold;

// `tensor` has at most MD_MAX_RESULTS channels, and the result has one.
md_status md_defer_fold(md_context *context, const md_tensor *tensor, md_channel_fold fold, md_dtype dtype,
                        md_tensor *out);

// Whether `values` broadcast to the shape of `target`, and are on the CPU or where it is.
bool md_fits_into(const md_tensor *values, const md_tensor *target);
// As md_tensor_assign, for any tensors. A picture that is pending stays so when its channels are written.
md_status md_assign(md_context *context, const md_tensor *target, const md_tensor *values);
// What md_generate would draw as float32, in the shape and location of `like`. It moves the context's stream
// past them.
md_status md_defer_random(md_context *context, bool is_normal, const md_tensor *like, md_tensor *out);

// Each pixel's column or row, from 0, as float32 of `height` x `width`. It takes any sides that a step may
// have.
md_status md_coordinate(md_context *context, bool is_row, int height, int width, const md_location *location,
                        md_tensor *out);

#endif
