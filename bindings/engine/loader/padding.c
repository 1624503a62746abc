#include "bindings/engine/loader/padding.h"

#include "runtime/core/numbers.h"
#include "runtime/math/shape.h"

#include <string.h>

bool md_can_pad(const md_value *const *values, int count) {
  for (int i = 0; i < count; i++) {
    const md_tensor *tensor = md_value_tensor(values[i]);
    bool has_rows = tensor ? tensor->ndim > 0 && !md_type_has(tensor->meta.type, MD_TRAIT_RAGGED)
                           : md_value_form(values[i]) == MD_FIELD_NUMBERS;
    if (!has_rows || values[i]->kind != values[0]->kind) return false;
  }
  return true;
}

static md_dtype dtype_of(const md_value *number) {
  return number->kind == MD_VALUE_NUMBER ? MD_FLOAT64 : number->kind == MD_VALUE_INTEGER ? MD_INT64 : MD_BOOL;
}

// The one that holds all their elements, as for numbers that are batched.
static md_dtype dtype_of_lists(const md_value *const *lists, int count) {
  bool has[MD_DTYPE_COUNT] = {0};
  for (int i = 0; i < count; i++)
    for (size_t at = 0; at < lists[i]->length; at++) has[dtype_of(&lists[i]->entries[at].value)] = true;
  return has[MD_FLOAT64] ? MD_FLOAT64 : has[MD_BOOL] && !has[MD_INT64] ? MD_BOOL : MD_INT64;
}

// 0 is a class. Rows of weights or flags, with a column for each class, say "none" by their zeros.
static bool is_padded_with_minus_one(const md_field *field, const md_tensor *row) {
  if (!field->holds_classes || row->dtype == MD_BOOL) return false;
  bool has_one_column = row->ndim == 1 || (row->ndim == 2 && row->shape[1] == 1);
  return has_one_column || row->dtype == MD_INT32 || row->dtype == MD_INT64;
}

// Padding is no background, so a class mask has the id there that losses ignore.
static int64_t padding_of(const md_field *field, const md_tensor *row) {
  enum { IGNORED_CLASS = 255 };
  if (field->role != MD_ROLE_DENSE_MAP) return is_padded_with_minus_one(field, row) ? -1 : 0;
  return field->type == MD_MASK && row->dtype != MD_BOOL && !md_dtype_is_float(row->dtype) ? IGNORED_CLASS
                                                                                           : 0;
}

static void fill(const md_tensor *tensor, int64_t value) {
  char *bytes = md_tensor_bytes(tensor);
  size_t size = (size_t)md_dtype_size(tensor->dtype);
  if (value == 0) memset(bytes, 0, tensor->storage->size);
  else md_cast_run(tensor->dtype, bytes, (ptrdiff_t)size, MD_INT64, &value, 0, md_tensor_count(tensor));
}

static md_status store_row(md_context *context, const md_value *value, const md_tensor *stack, int row) {
  char *target = (char *)md_tensor_bytes(stack) + row * stack->strides[0];
  if (value->kind == MD_VALUE_TABLE) {
    for (size_t at = 0; at < value->length; at++) {
      const md_value *number = &value->entries[at].value;
      md_cast_row(stack->dtype, target + (int64_t)at * stack->strides[1], dtype_of(number), &number->integer,
                  1);
    }
    return MD_OK;
  }
  const md_tensor *given = value->tensor;
  if (memcmp(given->shape + 1, stack->shape + 2, (size_t)(given->ndim - 1) * sizeof *given->shape) != 0) {
    md_tensor corner = *stack; // borrowed
    md_narrow(&corner, 0, row, 1, 1);
    md_drop_dimension(&corner, 0);
    for (int dim = 0; dim < given->ndim; dim++) md_narrow(&corner, dim, 0, given->shape[dim], 1);
    return md_tensor_assign(context, &corner, given);
  }
  if (value->tensor->dtype == stack->dtype) return md_store_rows(context, &value, 1, stack, row);
  md_tensor wide = {0};
  MD_TRY(md_tensor_dense(context, value->tensor, stack->dtype, &wide));
  md_status status = md_tensor_store(context, &wide, target);
  md_tensor_release(&wide);
  return status;
}

md_status md_pad_rows(md_context *context, const md_batch *batch, const md_value *const *values, int count,
                      const md_field *field, md_tensor *out) {
  md_tensor longest =
      field->tensor ? *field->tensor : (md_tensor){.dtype = dtype_of_lists(values, count), .ndim = 1};
  for (int i = 0; i < count; i++) longest.shape[0] = MD_MAX(longest.shape[0], md_value_rows(values[i]));
  for (int i = 0; field->tensor && i < count; i++)
    for (int dim = 1; dim < longest.ndim; dim++)
      longest.shape[dim] = MD_MAX(longest.shape[dim], values[i]->tensor->shape[dim]);
  int64_t padding = padding_of(field, &longest);
  if (padding < 0 && (longest.dtype == MD_UINT8 || longest.dtype == MD_UINT16)) longest.dtype = MD_INT64;
  MD_TRY(md_batch_new_stack(context, batch, &longest, count, out));
  fill(out, padding);
  for (int i = 0; i < count; i++) MD_TRY(store_row(context, values[i], out, i));
  return MD_OK;
}
