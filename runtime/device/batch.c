#include "runtime/device/batch.h"

#include "runtime/core/numbers.h"
#include "runtime/device/lowering.h"

// Steps need a height and a width, so a list of values goes through as one row.
static md_status as_raster(md_context *context, const md_tensor *tensor, md_tensor *out) {
  if (tensor->ndim >= 2) {
    md_tensor_view(tensor, out);
    return MD_OK;
  }
  MD_TRY(md_tensor_dense(context, tensor, tensor->dtype, out));
  md_tensor_set_dense_shape(out, 2, (int64_t[]){1, md_tensor_count(tensor)});
  return MD_OK;
}

md_status md_stage(md_context *context, md_device *device, const md_tensor *tensor, md_program *out) {
  *out = (md_program){context, device};
  if (md_tensor_count(tensor) == 0) return MD_OK;
  md_tensor raster = {0};
  md_plan *plan;
  MD_TRY(as_raster(context, tensor, &raster));
  md_status status = md_plan_of(context, &raster, &plan);
  md_tensor_release(&raster);
  MD_TRY(status);
  md_lower(out, plan);
  md_plan_release(plan);
  return md_program_upload(out);
}

typedef struct launch {
  int count, width, height;
  bool has_expressions;
} launch;

// Copies the passes of one level to `sorted`, with the results' addresses.
static launch collect_level(md_program *const *programs, size_t count, int level, md_pass *sorted) {
  launch found = {0};
  for (size_t i = 0; i < count; i++) {
    for (size_t k = 0; k < programs[i]->pass_count; k++) {
      const md_pass *pass = &programs[i]->passes[k];
      if (pass->level != level) continue;
      md_pass *copy = &sorted[found.count++];
      *copy = *pass;
      if (copy->out.area == MD_AREA_RESULT) copy->out.base = programs[i]->result;
      found.has_expressions |= pass->head == MD_HEAD_EXPRESSION;
      found.width = MD_MAX(found.width, pass->width);
      found.height = MD_MAX(found.height, pass->height);
    }
  }
  return found;
}

static md_status launch_levels(md_context *context, md_program *const *programs, size_t count, int levels,
                               md_block *pinned, md_block *passes) {
  launch *launches = md_alloc(context, (size_t)levels * sizeof *launches);
  if (!launches) return MD_ERROR_MEMORY;
  size_t total = 0;
  for (int level = 0; level < levels; total += (size_t)launches[level++].count)
    launches[level] = collect_level(programs, count, level, (md_pass *)pinned->data + total);

  md_status status = md_device_upload(context, passes->data, pinned, total * sizeof(md_pass));
  const md_pass *next = (const md_pass *)passes->data;
  for (const launch *l = launches; l < launches + levels && status == MD_OK; next += l++->count)
    status =
        md_device_launch(context, passes->device, next, l->count, l->width, l->height, l->has_expressions);
  md_free(launches);
  return status;
}

md_status md_launch_staged(md_context *context, md_device *device, md_program *const *programs, size_t count,
                           md_block **passes) {
  size_t bytes = 0;
  int levels = 0;
  for (size_t i = 0; i < count; i++) {
    bytes += programs[i]->pass_count * sizeof(md_pass);
    for (size_t k = 0; k < programs[i]->pass_count; k++)
      levels = MD_MAX(levels, programs[i]->passes[k].level + 1);
  }
  if (levels == 0) return MD_OK;
  md_block *uploaded;
  MD_TRY(md_block_new(context, device, MD_MEMORY_PINNED, bytes, passes));
  MD_TRY(md_block_new(context, device, MD_MEMORY_DEVICE, bytes, &uploaded));
  md_status status = launch_levels(context, programs, count, levels, *passes, uploaded);
  md_block_release(uploaded);
  return status;
}

md_status md_run_staged(md_context *context, md_device *device, md_program *const *programs, size_t count,
                        size_t size, md_block **out) {
  md_block *results, *passes = NULL;
  MD_TRY(md_block_new(context, device, MD_MEMORY_DEVICE, count * size, &results));
  for (size_t i = 0; i < count; i++) programs[i]->result = results->data + i * size;
  md_status status = md_launch_staged(context, device, programs, count, &passes);
  md_block_release(passes);
  if (status == MD_OK) *out = results;
  else md_block_release(results);
  return status;
}
