#include "runtime/device/location.h"

#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/device/batch.h"
#include "runtime/device/lowering.h"
#include "runtime/device/resident.h"
#include "runtime/plan/execute.h"

static md_status store_through_device(md_context *context, md_deferred *deferred, void *target);

#define GPU(index)                                                                                           \
  { "cuda:" #index, index, store_through_device }
static const md_location locations[] = {
    {"cuda", 0, store_through_device},
    GPU(1),
    GPU(2),
    GPU(3),
    GPU(4),
    GPU(5),
    GPU(6),
    GPU(7),
    GPU(8),
    GPU(9),
    GPU(10),
    GPU(11),
    GPU(12),
    GPU(13),
    GPU(14),
    GPU(15),
};

void md_context_use_device(md_context *context, md_device *device) {
  if (context->device == device) return;
  md_device_release(context->device);
  context->device = md_device_retain(device);
  context->release_device = md_device_release;
}

md_status md_context_device(md_context *context, const md_location *location, md_device **out) {
  if (!context->device || md_device_index(context->device) != location->index) {
    md_device *opened;
    MD_TRY(md_device_open(context, location->index, &opened));
    md_context_use_device(context, opened);
    md_device_release(opened);
  }
  *out = context->device;
  return MD_OK;
}

md_status md_find_location(md_context *context, const char *name, const md_location **out) {
  *out = NULL;
  if (md_same_name(name, "cpu")) return MD_OK;
  for (size_t i = 0; i < MD_COUNT(locations); i++)
    if (md_same_name(name, locations[i].name) || (i == 0 && md_same_name(name, "cuda:0")))
      *out = &locations[i];
  if (!*out)
    return md_fail(context, MD_ERROR_ARGUMENT, "unknown device \"%.40s\" (one of: cpu, cuda, cuda:N)", name);
  MD_TRY(md_check_access(context, name));
  md_device *device;
  return md_context_device(context, *out, &device);
}

// A plan over pixels that are already on the GPU runs on their stream.
static md_status choose_device(md_context *context, const md_tensor *tensor, md_device **out) {
  const md_plan *plan = md_pending_plan(tensor);
  while (plan && plan->input) plan = plan->input;
  *out = plan && plan->step == &md_resident_step ? md_resident_block(plan)->device : NULL;
  if (*out && md_device_index(*out) == tensor->location->index) return MD_OK;
  return md_context_device(context, tensor->location, out);
}

md_status md_tensor_to_block(md_context *context, const md_tensor *tensor, md_block **out) {
  md_device *device;
  MD_TRY(choose_device(context, tensor, &device));
  const md_plan *plan = md_pending_plan(tensor);
  if (plan && plan->step == &md_resident_step && md_resident_block(plan)->device == device &&
      md_tensor_is_whole(tensor)) {
    *out = md_block_retain(md_resident_block(plan));
    return MD_OK;
  }
  md_device_retain(device); // a part of the plan that is on another GPU makes the context drop this one
  md_program program;
  md_status status = md_stage(context, device, tensor, &program);
  size_t size = (size_t)(md_tensor_count(tensor) * md_dtype_size(tensor->dtype));
  if (status == MD_OK) status = md_run_staged(context, device, &(md_program *){&program}, 1, size, out);
  md_program_release(&program);
  md_device_release(device);
  return status;
}

md_status md_tensor_to_resident(md_context *context, const md_tensor *tensor, md_tensor *out) {
  md_block *block;
  MD_TRY(md_tensor_to_block(context, tensor, &block));
  md_status status =
      md_resident_tensor(context, block, tensor->location, tensor->dtype, tensor->ndim, tensor->shape, out);
  md_block_release(block);
  return status;
}

// One copy for each run of adjacent rows.
static md_status copy_rows(md_context *context, const md_block *to, const md_block *from, size_t row_size,
                           const int64_t *rows, int64_t count) {
  for (int64_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && rows[end] == rows[end - 1] + 1) end++;
    MD_TRY(md_device_copy(context, to->device, to->data + (size_t)first * row_size,
                          from->data + (size_t)rows[first] * row_size, (size_t)(end - first) * row_size));
  }
  return MD_OK;
}

md_status md_device_pick_rows(md_context *context, const md_tensor *tensor, const int64_t *rows,
                              int64_t count, md_tensor *out) {
  md_tensor picked = *tensor;
  picked.shape[0] = count;
  size_t size;
  MD_TRY(md_dense_size(context, picked.dtype, picked.ndim, picked.shape, &size));
  md_block *from, *to = NULL;
  MD_TRY(md_tensor_to_block(context, tensor, &from));
  md_status status = md_block_new(context, from->device, MD_MEMORY_DEVICE, size, &to);
  if (status == MD_OK && size > 0) status = copy_rows(context, to, from, size / (size_t)count, rows, count);
  if (status == MD_OK)
    status = md_resident_tensor(context, to, picked.location, picked.dtype, picked.ndim, picked.shape, out);
  md_block_release(to);
  md_block_release(from);
  return status;
}

static md_status store_through_device(md_context *context, md_deferred *deferred, void *target) {
  md_plan *plan = (md_plan *)deferred;
  const md_raster *raster = &plan->raster;
  if (!md_has_device_kernel(plan)) return md_execute_region(context, plan, md_whole_rect(raster), target);
  md_tensor tensor = {0};
  MD_TRY(md_tensor_deferred(context, deferred, raster->dtype, 4,
                            (int64_t[]){raster->frames, raster->channels, raster->height, raster->width},
                            &tensor));
  tensor.location = plan->location;
  md_block *block = NULL;
  md_status status = md_tensor_to_block(context, &tensor, &block);
  if (status == MD_OK)
    status = md_device_download(context, block->device, target, block->data, tensor.storage->size);
  md_block_release(block);
  md_tensor_release(&tensor);
  return status;
}
