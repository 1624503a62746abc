#include "bindings/engine/loader/batch.h"

#include "bindings/engine/loader/layout.h"
#include "runtime/core/numbers.h"
#include "runtime/device/location.h"
#include "runtime/os/clock.h"

#include <string.h>

const char *const md_collation_names[] = {"stack", "pad", "list", NULL};

md_status md_store_rows(md_context *context, const md_value *const *tensors, int count,
                        const md_tensor *stack, int first_row) {
  char *rows = (char *)md_tensor_bytes(stack) + first_row * stack->strides[0];
  bool is_interleaved = stack->ndim > 3 && md_is_interleaved(stack);
  for (int i = 0; i < count && md_tensor_count(stack) > 0; i++)
    MD_TRY((is_interleaved ? md_store_channels_last : md_tensor_store)(context, tensors[i]->tensor,
                                                                       rows + i * stack->strides[0]));
  return MD_OK;
}

md_status md_batch_new_stack(md_context *context, const md_batch *batch, const md_tensor *row, int size,
                             md_tensor *out) {
  int64_t shape[MD_MAX_DIMS + 1] = {size};
  memcpy(shape + 1, row->shape, (size_t)row->ndim * sizeof *shape);
  md_heap *own = context->heap;
  context->heap = batch->heap;
  md_status status = md_tensor_new(context, row->dtype, row->ndim + 1, shape, out);
  context->heap = own;
  return status;
}

static bool is_detached(const md_tensor *tensor) {
  const md_buffer *buffer = tensor->storage->buffer;
  return buffer && !buffer->read_only && !buffer->exposed && atomic_load(&buffer->references) == 1 &&
         atomic_load(&tensor->storage->references) == 1 && md_tensor_is_whole(tensor);
}

void md_replace_data(md_tensor *tensor, md_tensor *other) {
  md_meta_assign(&other->meta, &tensor->meta);
  md_tensor_release(tensor);
  *tensor = *other;
}

md_status md_value_detach(md_context *context, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(md_value_detach(context, &value->entries[i].value));
  md_tensor *tensor = md_value_tensor(value), own = {0};
  if (!tensor || md_tensor_is_staged(tensor)) return MD_OK;
  if (tensor->location) {
    MD_TRY(md_tensor_to_resident(context, tensor, &own));
    md_replace_data(tensor, &own);
    return MD_OK;
  }
  if (is_detached(tensor)) return MD_OK;
  MD_TRY(md_tensor_new(context, tensor->dtype, tensor->ndim, tensor->shape, &own));
  md_status status = md_tensor_store(context, tensor, md_tensor_bytes(&own));
  if (status == MD_OK) md_replace_data(tensor, &own);
  else md_tensor_release(&own);
  return status;
}

typedef struct placing {
  md_context *context;
  md_batch *batch;
  int size;
  int row;
  bool is_early;
  int pictures; // met so far
} placing;

// A training loop frees batch N just after it has taken N + 1, which is when work on N + 2 starts. Waiting
// briefly lets N + 2 reuse N's memory. Once the pool has as many stacks as the loop needs, nothing waits.
static void await_spare_stack(md_heap *heap, size_t bytes) {
  enum { WORTH_WAITING = 1 << 20, NAPS = 100 };
  const double nap_seconds = 50e-6;
  size_t live = md_heap_live(heap);
  if (bytes < WORTH_WAITING || live < 2 * bytes) return;
  for (int nap = 0; nap < NAPS && md_heap_live(heap) + bytes / 2 > live && !md_heap_has_idle(heap, bytes);
       nap++)
    md_sleep(nap_seconds);
}

// The first row to get here decides the stack's shape. That is only a guess: md_batch_finish checks it.
static md_status ensure_stack(const placing *p, int which, const md_field *field) {
  const md_tensor *row = field->tensor;
  md_batch *batch = p->batch;
  if (batch->has_stack[which]) return MD_OK;
  md_status status = MD_OK;
  md_mutex_lock(&batch->lock);
  if (!batch->has_stack[which]) {
    size_t row_bytes = (size_t)(md_tensor_count(row) * md_dtype_size(row->dtype));
    if (batch->lead) await_spare_stack(batch->heap, row_bytes * (size_t)p->size);
    status = md_batch_new_stack(p->context, batch, row, p->size, &batch->stacks[which]);
    if (status == MD_OK && batch->channels_last && field->role == MD_ROLE_PICTURE && row->ndim >= 3)
      md_put_channels_last(&batch->stacks[which]);
  }
  batch->has_stack[which] = status == MD_OK;
  md_mutex_unlock(&batch->lock);
  return status;
}

static bool fits(const md_tensor *row, const md_tensor *stack) {
  return row->dtype == stack->dtype && row->ndim == stack->ndim - 1 &&
         memcmp(row->shape, stack->shape + 1, (size_t)row->ndim * sizeof *row->shape) == 0;
}

// Whether all samples have it in one size, with enough pixels to be computed straight into a stack.
static bool is_stacked_raster(const md_field *field) {
  if (field->role == MD_ROLE_PICTURE) return true;
  return field->role == MD_ROLE_DENSE_MAP &&
         (field->tensor->ndim >= 3 || md_type_has(field->tensor->meta.type, MD_TRAIT_MAP));
}

// Leaves in a picture's place a view of its row, or a staged tensor.
static md_status place_tensor(placing *p, const md_field *field) {
  md_value *value = (md_value *)field->value;
  md_tensor *tensor = value->tensor, view;
  bool is_picture = is_stacked_raster(field);
  tensor->location = NULL; // the loader's device overrides one that the recipe chose
  md_device *device = p->batch->launcher.device;
  if (device && is_picture)
    return md_tensor_is_staged(tensor) ? MD_OK : md_tensor_stage(p->context, device, tensor);
  if (!is_picture || p->pictures == MD_BATCH_STACKS || p->batch->collation == MD_COLLATE_LIST)
    return md_value_detach(p->context, value);

  int which = p->pictures++;
  if (p->is_early && !p->batch->has_stack[which]) return md_value_detach(p->context, value);
  MD_TRY(ensure_stack(p, which, field));
  const md_tensor *stack = &p->batch->stacks[which];
  if (tensor->storage == stack->storage) return MD_OK;
  if (!fits(tensor, stack)) return md_value_detach(p->context, value);
  MD_TRY(md_store_rows(p->context, (const md_value *[]){value}, 1, stack, p->row));
  md_tensor_view(stack, &view);
  view.offset = p->row * stack->strides[0];
  md_tensor_set_dense_shape(&view, tensor->ndim, tensor->shape);
  memcpy(view.strides, stack->strides + 1, (size_t)view.ndim * sizeof *view.strides);
  md_replace_data(tensor, &view);
  return MD_OK;
}

static md_status place(placing *p, md_value *results) {
  md_fields fields;
  MD_TRY(md_fields_open(p->context, results, &fields));
  md_status status = MD_OK;
  for (const md_field *field = fields.all; status == MD_OK && field < fields.all + fields.count; field++)
    if (field->tensor) status = place_tensor(p, field);
  md_fields_close(&fields);
  return status;
}

md_status md_batch_add(md_context *context, md_batch *batch, int size, int row, md_value *results) {
  MD_TRY(place(&(placing){context, batch, size, row, row < batch->lead}, results));
  batch->rows[row] = *results;
  *results = (md_value){0};
  return MD_OK;
}

md_status md_batch_place_lead(md_context *context, md_batch *batch, int size) {
  for (int row = 0; row < MD_MIN(batch->lead, size); row++)
    MD_TRY(place(&(placing){context, batch, size, row}, &batch->rows[row]));
  return MD_OK;
}

void md_batch_clear(md_batch *batch, int size) {
  md_launcher_clear(&batch->launcher);
  for (int row = 0; row < size; row++) md_value_release(&batch->rows[row]);
  for (int i = 0; i < MD_BATCH_STACKS; i++) {
    md_tensor_release(&batch->stacks[i]);
    batch->has_stack[i] = false;
  }
}
