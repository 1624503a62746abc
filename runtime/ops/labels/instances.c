// Selecting objects from one of their fields, whatever its type.
#include "runtime/geometry/polygons.h"
#include "runtime/ops/labels/boxes.h"
#include "runtime/plan/steps/values/planes.h"

#include <string.h>

static md_status copy_rows(md_context *context, const md_tensor *input, const int64_t *rows, int64_t count,
                           md_tensor *out) {
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, input, input->dtype, &dense));
  md_tensor shaped = *input;
  shaped.shape[0] = count;
  md_status status = md_tensor_new(context, input->dtype, shaped.ndim, shaped.shape, out);
  if (status == MD_OK) md_meta_assign(&out->meta, &input->meta);
  for (int64_t i = 0; i < count && status == MD_OK; i++) {
    int64_t size = md_tensor_count(out) / count * md_dtype_size(out->dtype);
    memcpy((char *)md_tensor_bytes(out) + i * size, (char *)md_tensor_bytes(&dense) + rows[i] * size,
           (size_t)size);
  }
  md_tensor_release(&dense);
  return status;
}

static md_status select_boxes(md_context *context, const md_tensor *input, const int64_t *rows, int64_t count,
                              md_tensor *out) {
  md_boxes boxes;
  MD_TRY(md_boxes_open(context, input, &boxes));
  md_status status = copy_rows(context, input, rows, count, out);
  if (status == MD_OK) status = md_boxes_record(context, &boxes, rows, out);
  if (status != MD_OK) md_tensor_release(out);
  md_boxes_close(&boxes);
  return status;
}

static md_status select_rows(md_context *context, const md_tensor *input, const int64_t *rows, int64_t count,
                             md_tensor *out) {
  if (input->meta.type == MD_POLYGONS) return md_polygons_select(context, input, rows, count, out);
  if (input->meta.type == MD_BOXES) return select_boxes(context, input, rows, count, out);
  if (input->meta.type != MD_MASK || input->ndim != 3 || count > MD_MAX_SIDE)
    return copy_rows(context, input, rows, count, out);
  md_chain chain = md_chain_begin(context, input);
  md_add_planes(&chain, rows, (int)count);
  return md_chain_end(&chain, out);
}

// Turns flags or Lua's indices into indices from 0, in place.
static md_status resolve(md_context *context, bool are_flags, int64_t objects, int64_t *rows,
                         int64_t *count) {
  if (are_flags && *count != objects)
    return md_fail(context, MD_ERROR_ARGUMENT, "keep has %lld flags for %lld objects", (long long)*count,
                   (long long)objects);
  int64_t kept = 0;
  for (int64_t i = 0; i < *count; i++) {
    if (are_flags && rows[i]) rows[kept++] = i;
    if (are_flags) continue;
    if (rows[i] == 0 || rows[i] > objects || rows[i] < -objects)
      return md_fail(context, MD_ERROR_ARGUMENT, "keep has the index %lld, and the %lld objects count from 1",
                     (long long)rows[i], (long long)objects);
    rows[kept++] = rows[i] > 0 ? rows[i] - 1 : objects + rows[i];
  }
  *count = kept;
  return MD_OK;
}

// uint8 holds flags, as in PyTorch, unless it can only be indices: no 0, and more than ones.
static bool holds_flags(md_dtype dtype, const int64_t *values, int64_t count) {
  if (dtype != MD_UINT8 || count == 0) return dtype == MD_BOOL;
  bool has_zero = false, all_ones = true;
  for (int64_t i = 0; i < count; i++) {
    has_zero |= values[i] == 0;
    all_ones &= values[i] == 1;
  }
  return has_zero || all_ones;
}

static md_status select_instances(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  const md_tensor *keep = arguments->tensor;
  if (input->ndim == 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "%s has no rows", md_tensor_text(input).text);
  if (keep->ndim != 1 || (md_dtype_is_float(keep->dtype) && keep->shape[0] > 0))
    return md_fail(context, MD_ERROR_ARGUMENT, "keep must hold a boolean for each object, or indices, got %s",
                   md_tensor_text(keep).text);
  int64_t objects = input->meta.type == MD_POLYGONS ? md_polygons_count(input) : input->shape[0];
  int64_t count = keep->shape[0];
  md_tensor rows = {0};
  MD_TRY(md_tensor_dense(context, keep, MD_INT64, &rows));
  md_status status = md_tensor_own(context, &rows);
  bool are_flags = status == MD_OK && holds_flags(keep->dtype, md_tensor_bytes(&rows), count);
  if (status == MD_OK) status = resolve(context, are_flags, objects, md_tensor_bytes(&rows), &count);
  if (status == MD_OK && are_flags && count == objects) status = md_tensor_clone(context, input, out);
  else if (status == MD_OK) status = select_rows(context, input, md_tensor_bytes(&rows), count, out);
  md_tensor_release(&rows);
  return status;
}

static const md_parameter parameters[] = {{"keep", MD_ARG_TENSOR, "flags or indices"}, {0}};

const md_operation md_instance_operations[] = {
    {"select_instances", .types = ~0U, parameters, select_instances, .internal = true},
    {0},
};
