#include "runtime/device/staged.h"

#include "runtime/device/batch.h"
#include "runtime/device/resident.h"

#include <string.h>

typedef struct staged {
  md_deferred deferred;
  md_program program;
  size_t size; // of the result
} staged;

static staged *holder_of(md_program *program) {
  return (staged *)((char *)program - offsetof(staged, program));
}

// For a picture that turns out to be needed on the CPU after all.
static md_status store(md_context *context, md_deferred *deferred, void *target) {
  staged *self = (staged *)deferred;
  md_device *device = self->program.device;
  md_block *block;
  MD_TRY(md_run_staged(context, device, &(md_program *){&self->program}, 1, self->size, &block));
  md_status status = md_device_download(context, device, target, block->data, self->size);
  md_block_release(block);
  return status;
}

static md_status settle(md_context *context, md_deferred *deferred, md_buffer **out) {
  md_buffer *buffer = md_buffer_new(context, ((staged *)deferred)->size);
  md_status status = buffer ? store(context, deferred, buffer->data) : MD_ERROR_MEMORY;
  if (status == MD_OK) *out = buffer;
  else md_buffer_release(buffer);
  return status;
}

static void destroy(md_deferred *deferred) {
  md_program_release(&((staged *)deferred)->program);
  md_free(deferred);
}

static const md_deferred_class staged_class = {settle, store, destroy};

bool md_tensor_is_staged(const md_tensor *tensor) {
  return tensor->storage->deferred && tensor->storage->deferred->class == &staged_class;
}

md_status md_tensor_stage(md_context *context, md_device *device, md_tensor *tensor) {
  staged *self = md_alloc(context, sizeof *self);
  if (!self) return MD_ERROR_MEMORY;
  *self =
      (staged){{&staged_class, 1}, .size = (size_t)(md_tensor_count(tensor) * md_dtype_size(tensor->dtype))};
  md_tensor waiting = {0};
  md_status status = md_stage(context, device, tensor, &self->program);
  if (status == MD_OK)
    status =
        md_tensor_deferred(context, &self->deferred, tensor->dtype, tensor->ndim, tensor->shape, &waiting);
  md_deferred_release(&self->deferred);
  MD_TRY(status);
  md_meta_assign(&waiting.meta, &tensor->meta);
  md_tensor_release(tensor);
  *tensor = waiting;
  return MD_OK;
}

md_status md_launcher_place(md_context *context, md_launcher *launcher, const md_tensor *const *tensors,
                            size_t count, bool stacks, md_tensor *out) {
  const md_tensor *first = tensors[0];
  int64_t shape[MD_MAX_DIMS + 1] = {(int64_t)count};
  memcpy(shape + stacks, first->shape, (size_t)first->ndim * sizeof *shape);
  size_t size;
  MD_TRY(md_dense_size(context, first->dtype, first->ndim + stacks, shape, &size));
  md_program **programs =
      (md_program **)md_grow(context, (void *)launcher->programs, launcher->count + count, sizeof(void *));
  if (!programs) return MD_ERROR_MEMORY;
  launcher->programs = programs;

  md_block *block;
  MD_TRY(md_block_new(context, launcher->device, MD_MEMORY_DEVICE, size, &block));
  md_status status =
      md_resident_tensor(context, block, launcher->location, first->dtype, first->ndim + stacks, shape, out);
  for (size_t i = 0; i < count && status == MD_OK; i++) {
    md_program *program = &((staged *)md_deferred_retain(tensors[i]->storage->deferred))->program;
    program->result = block->data + i * (size / count);
    programs[launcher->count++] = program;
  }
  md_block_release(block);
  return status;
}

md_status md_launcher_run(md_context *context, md_launcher *launcher) {
  if (launcher->count == 0) return MD_OK;
  md_status status = launcher->last_passes ? md_block_await(context, launcher->last_passes) : MD_OK;
  md_block_release(launcher->last_passes);
  launcher->last_passes = NULL;
  if (status == MD_OK)
    status = md_launch_staged(context, launcher->device, launcher->programs, launcher->count,
                              &launcher->last_passes);
  md_launcher_clear(launcher);
  return status;
}

void md_launcher_clear(md_launcher *launcher) {
  while (launcher->count > 0)
    md_deferred_release(&holder_of(launcher->programs[--launcher->count])->deferred);
}

void md_launcher_release(md_launcher *launcher) {
  md_launcher_clear(launcher);
  md_block_release(launcher->last_passes);
  md_free((void *)launcher->programs);
  *launcher = (md_launcher){0};
}
