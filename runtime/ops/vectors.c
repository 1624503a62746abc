#include "runtime/ops/vectors.h"

#include "runtime/core/typed.h"
#include "runtime/geometry/flow.h"
#include "runtime/kernels/border_pixel.h"
#include "runtime/math/elementwise.h"
#include "runtime/math/select.h"

#include <string.h>

// A border that repeats the edge continues the motion there, and maps as a constant one does.
static md_status find_mapping(md_context *context, const md_operation *operation, md_size size,
                              const md_argument *arguments, md_argument *copies, md_mapping *out) {
  for (int i = 0; operation->parameters && operation->parameters[i].name; i++) {
    copies[i] = arguments[i];
    if (strcmp(operation->parameters[i].name, "padding_mode") != 0) continue;
    if (copies[i].integer == MD_BORDER_WRAP)
      return md_fail(context, MD_ERROR_ARGUMENT,
                     "optical flow cannot be followed across the seams of a wrapped border: use a constant "
                     "one, or repeat the edge");
    if (copies[i].integer != MD_BORDER_CONSTANT && copies[i].integer != MD_BORDER_EDGE)
      return md_fail(context, MD_ERROR_ARGUMENT,
                     "a mirrored border would show optical flow that points the wrong way: use a constant "
                     "one, or repeat the edge");
    copies[i].integer = MD_BORDER_CONSTANT;
  }
  return operation->map(context, size, copies, out);
}

// Each of the two components times a factor of its own.
static md_status scale(md_context *context, const md_tensor *flow, double x, double y, md_tensor *out) {
  md_dtype dtype = flow->dtype == MD_FLOAT64 ? MD_FLOAT64 : MD_FLOAT32;
  md_tensor factors = {0};
  MD_TRY(md_tensor_new(context, dtype, 3, (int64_t[]){2, 1, 1}, &factors));
  md_cast_row(dtype, md_tensor_bytes(&factors), MD_FLOAT64, (double[]){x, y}, 2);
  md_status status = md_elementwise(
      context, MD_OP_MUL, 2, (md_operand[]){md_tensor_operand(flow), md_tensor_operand(&factors)}, out);
  md_tensor_release(&factors);
  return status;
}

// Multiplies each vector by the linear part of `m`, as steps of the flow's plan. Terms of 0 are left out, so
// that a flip or a quarter turn keeps infinite values.
static md_status multiply(md_context *context, const md_tensor *flow, const double (*m)[3], md_tensor *out) {
  double w = m[2][2];
  if (m[0][1] == 0 && m[1][0] == 0) return scale(context, flow, m[0][0] / w, m[1][1] / w, out);
  bool only_swaps = m[0][0] == 0 && m[1][1] == 0;
  md_tensor swapped = {0}, crossed = {0}, straight = {0};
  md_status status = md_cycle(context, flow, flow->ndim - 3, 1, 1, 2, &swapped);
  if (status == MD_OK)
    status = scale(context, &swapped, m[0][1] / w, m[1][0] / w, only_swaps ? out : &crossed);
  if (status == MD_OK && !only_swaps) status = scale(context, flow, m[0][0] / w, m[1][1] / w, &straight);
  if (status == MD_OK && !only_swaps)
    status = md_elementwise(context, MD_OP_ADD, 2,
                            (md_operand[]){md_tensor_operand(&straight), md_tensor_operand(&crossed)}, out);
  md_tensor_release(&swapped);
  md_tensor_release(&crossed);
  md_tensor_release(&straight);
  return status;
}

// `values` with the dtype and the type of `flow`.
static md_status retype(md_context *context, const md_tensor *values, const md_tensor *flow, md_tensor *out) {
  MD_TRY(md_cast(context, values, flow->dtype, out));
  md_meta_assign(&out->meta, &flow->meta);
  return MD_OK;
}

// The vectors turn first, so that a fill is written as it was given.
static md_status apply_linear(md_context *context, const md_operation *operation, const md_tensor *flow,
                              const md_argument *arguments, const double (*m)[3], md_tensor *out) {
  if (m[0][0] == m[2][2] && m[1][1] == m[2][2] && m[0][1] == 0 && m[1][0] == 0)
    return operation->apply(context, flow, arguments, out);
  md_tensor product = {0}, turned = {0};
  md_status status = multiply(context, flow, m, &product);
  if (status == MD_OK) status = retype(context, &product, flow, &turned);
  if (status == MD_OK) status = operation->apply(context, &turned, arguments, out);
  md_tensor_release(&product);
  md_tensor_release(&turned);
  return status;
}

md_status md_apply_to_vectors(md_context *context, const md_operation *operation, const md_tensor *flow,
                              md_size size, const md_argument *arguments, md_tensor *out) {
  md_mapping mapping;
  md_argument copies[MD_MAX_PARAMETERS]; // which the mapping may borrow
  MD_TRY(md_tensor_check_type(context, flow));
  MD_TRY(find_mapping(context, operation, size, arguments, copies, &mapping));
  const md_mapping *found = &mapping;
  if (!found->bend && found->matrix[2][0] == 0 && found->matrix[2][1] == 0)
    return apply_linear(context, operation, flow, arguments, found->matrix, out);

  md_tensor moved = {0}, exact = {0};
  md_status status = operation->apply(context, flow, arguments, &moved);
  if (status == MD_OK) status = md_tensor_dense(context, &moved, MD_FLOAT64, &exact);
  md_tensor_release(&moved);
  if (status == MD_OK) status = md_tensor_own(context, &exact);
  if (status == MD_OK) status = md_carry_vectors(context, found, size, &exact);
  if (status == MD_OK) status = retype(context, &exact, flow, out);
  md_tensor_release(&exact);
  return status;
}
