#include "runtime/ops/operation.h"

#include "runtime/core/range.h"
#include "runtime/geometry/follow.h"
#include "runtime/ops/placing.h"
#include "runtime/ops/vectors.h"
#include "runtime/plan/step.h"

#include <stdio.h>
#include <string.h>

md_status md_spatial_size(md_context *context, const md_tensor *tensor, md_size *size) {
  if (md_type_has(tensor->meta.type, MD_TRAIT_COORDINATES)) {
    *size = tensor->meta.canvas;
    return MD_OK;
  }
  if (tensor->ndim < 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected a tensor with a height and a width, got %s",
                   md_tensor_text(tensor).text);
  const int64_t *sides = tensor->shape + tensor->ndim - 2;
  if (sides[0] > MD_MAX_SIDE || sides[1] > MD_MAX_SIDE)
    return md_fail(context, MD_ERROR_LIMIT, "%s has a side longer than %d", md_tensor_text(tensor).text,
                   MD_MAX_SIDE);
  *size = (md_size){(int)sides[0], (int)sides[1]};
  return MD_OK;
}

static md_status refuse_type(md_context *context, const md_operation *operation, const md_tensor *input) {
  char accepted[128] = "";
  size_t length = 0;
  for (int type = 0; type < MD_CUSTOM; type++) {
    if (!(operation->types & MD_TYPE_BIT(type))) continue;
    const char *separator = length == 0 ? "" : operation->types >> type > 1 ? ", " : " or ";
    length +=
        (size_t)snprintf(accepted + length, sizeof accepted - length, "%s%s", separator, md_type_names[type]);
  }
  return md_fail(context, MD_ERROR_ARGUMENT, "takes %s, got %s%s", accepted, md_tensor_text(input).text,
                 input->meta.type == MD_CUSTOM ? ". Teach it that type with F.register_kernel" : "");
}

static bool wants_in_place(const md_operation *operation, const md_argument *arguments) {
  for (int i = 0; operation->parameters && operation->parameters[i].name; i++)
    if (operation->parameters[i].kind == MD_ARG_BOOLEAN &&
        strcmp(operation->parameters[i].name, "inplace") == 0)
      return arguments[i].integer;
  return false;
}

// Moves the values of `result` into `input`, and makes `result` a view of them that keeps its own type.
static md_status move_in_place(md_context *context, const md_tensor *input, md_tensor *result) {
  md_tensor computed = *result;
  *result = (md_tensor){0};
  md_status status = md_tensor_assign(context, input, &computed);
  if (status == MD_OK) {
    if (computed.meta.type == MD_BOXES) md_note_new_format(input, computed.meta.format);
    else if (computed.meta.range.kind == MD_RANGE_NORMALIZED ||
             !md_ranges_agree(&computed.meta.range, &input->meta.range))
      md_note_new_range(input, computed.meta.range);
    md_tensor_view(input, result);
    md_tensor_catch_up(result);
    md_meta_assign(&result->meta, &computed.meta);
    md_follow_copy(result, &computed);
  }
  md_tensor_release(&computed);
  return status;
}

// Arguments that give no mapping are left for the operation to refuse.
static md_status find_mirror(md_context *context, const md_operation *operation, const md_tensor *mask,
                             const md_argument *arguments, bool *mirrors) {
  md_size size;
  md_mapping mapping;
  MD_TRY(md_spatial_size(context, mask, &size));
  md_status status = md_map_without_border(context, operation, size, arguments, &mapping);
  if (status != MD_OK) return status == MD_ERROR_ARGUMENT ? MD_OK : status;
  return md_mapping_mirrors(context, &mapping, size, mirrors);
}

// A plain tensor on the CPU, such as a displacement, is a parameter like a number, and goes where it is
// needed.
static md_status check_locations(md_context *context, const md_operation *operation, const md_tensor *input,
                                 const md_argument *arguments) {
  for (int i = 0; operation->parameters && operation->parameters[i].name; i++) {
    const md_tensor *given = arguments[i].tensor;
    if (given && (given->location || given->meta.type != MD_TENSOR))
      MD_TRY(md_check_same_location(context, input, given));
  }
  return MD_OK;
}

// Spares the search for NaN in the pixels of a recipe that ends in built-in steps.
static bool gives_no_nan(const md_operation *operation, const md_tensor *input,
                         const md_argument *arguments) {
  if (md_may_hold_new_nan(input) || md_type_has(input->meta.type, MD_TRAIT_COORDINATES)) return false;
  for (int i = 0; operation->parameters && operation->parameters[i].name; i++)
    if (arguments[i].tensor && md_may_hold_new_nan(arguments[i].tensor)) return false;
  return operation->makes_no_nan || operation->map || !md_dtype_is_float(input->dtype);
}

md_status md_apply(md_context *context, const md_operation *operation, const md_tensor *input,
                   const md_argument *arguments, md_tensor *out) {
  if (!(operation->types & MD_TYPE_BIT(input->meta.type))) return refuse_type(context, operation, input);
  MD_TRY(check_locations(context, operation, input, arguments));
  if (operation->map && md_type_has(input->meta.type, MD_TRAIT_COORDINATES)) {
    md_mapping mapping;
    MD_TRY(operation->map(context, input->meta.canvas, arguments, &mapping));
    MD_TRY(md_map_labels(context, &mapping, input, out));
  } else if (operation->map && md_type_has(input->meta.type, MD_TRAIT_VECTORS)) {
    md_size size;
    MD_TRY(md_spatial_size(context, input, &size));
    MD_TRY(md_apply_to_vectors(context, operation, input, size, arguments, out));
  } else {
    bool mirrors = false;
    if (operation->map && input->meta.type == MD_MASK)
      MD_TRY(find_mirror(context, operation, input, arguments, &mirrors));
    MD_TRY(md_apply_to_colours(context, operation->apply, operation->colours, input, arguments, out));
    out->meta.mirrored ^= mirrors;
  }
  out->location = input->location;
  md_place_result(context, operation, input, arguments, out);
  if (gives_no_nan(operation, input, arguments)) out->storage->nans = MD_NANS_NOT_NEW;
  return wants_in_place(operation, arguments) ? move_in_place(context, input, out) : MD_OK;
}
