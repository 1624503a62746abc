#include "runtime/core/tensor.h"

#include "runtime/core/nan.h"
#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/core/walk.h"

#include <inttypes.h>
#include <string.h>

md_deferred *md_deferred_retain(md_deferred *deferred) {
  if (deferred) atomic_fetch_add(&deferred->references, 1);
  return deferred;
}

void md_deferred_release(md_deferred *deferred) {
  if (deferred && atomic_fetch_sub(&deferred->references, 1) == 1) deferred->class->destroy(deferred);
}

static void set_contents(md_storage *storage, md_buffer *buffer, md_deferred *deferred) {
  md_buffer_retain(buffer);
  md_deferred_retain(deferred);
  md_buffer_release(storage->buffer);
  md_deferred_release(storage->deferred);
  storage->buffer = buffer;
  storage->deferred = deferred;
  storage->from_plan |= deferred != NULL;
}

static md_storage *new_storage(md_context *context, size_t size, md_buffer *buffer, md_deferred *deferred) {
  md_storage *storage = md_alloc(context, sizeof *storage);
  if (!storage) return NULL;
  *storage = (md_storage){.references = 1, .size = size};
  set_contents(storage, buffer, deferred);
  return storage;
}

static md_status size_within(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, int factor,
                             size_t *size) {
  if (ndim > MD_MAX_DIMS)
    return md_fail(context, MD_ERROR_LIMIT, "a tensor has at most %d dimensions, got %d", MD_MAX_DIMS, ndim);
  int64_t bytes = md_dtype_size(dtype); // as if empty dimensions were 1, so that strides cannot overflow
  bool empty = false;
  bool overflowed = false;
  for (int i = 0; i < ndim; i++) {
    if (shape[i] < 0)
      return md_fail(context, MD_ERROR_ARGUMENT, "the shape %s has a negative size",
                     md_shape_text(ndim, shape).text);
    empty |= shape[i] == 0;
    overflowed |= __builtin_mul_overflow(bytes, MD_MAX(shape[i], 1), &bytes);
  }
  if (overflowed || (bytes - 1) / factor >= context->limits.tensor_bytes)
    return md_fail(context, MD_ERROR_LIMIT,
                   "a %s tensor of %s is past the limit of %" PRId64 " bytes (tensor_bytes)",
                   md_dtype_names[dtype], md_shape_text(ndim, shape).text, context->limits.tensor_bytes);
  *size = empty ? 0 : (size_t)bytes;
  return MD_OK;
}

md_status md_dense_size(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, size_t *size) {
  return size_within(context, dtype, ndim, shape, 1, size);
}

md_status md_compact_size(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, size_t *size) {
  return size_within(context, dtype, ndim, shape, MD_COMPACT_FACTOR, size);
}

void md_tensor_set_dense_shape(md_tensor *tensor, int ndim, const int64_t *shape) {
  int64_t stride = md_dtype_size(tensor->dtype);
  tensor->ndim = ndim;
  tensor->placement.origin = 0;
  for (int i = ndim - 1; i >= 0; i--) {
    tensor->shape[i] = shape[i];
    tensor->strides[i] = stride;
    stride *= MD_MAX(shape[i], 1);
  }
}

static md_status make_dense(md_storage *storage, md_dtype dtype, int ndim, const int64_t *shape,
                            md_tensor *out) {
  if (!storage) return MD_ERROR_MEMORY;
  *out = (md_tensor){.storage = storage, .dtype = dtype};
  md_tensor_set_dense_shape(out, ndim, shape);
  return MD_OK;
}

md_status md_tensor_over(md_context *context, md_buffer *buffer, md_dtype dtype, int ndim,
                         const int64_t *shape, md_tensor *out) {
  size_t size;
  MD_TRY(md_dense_size(context, dtype, ndim, shape, &size));
  return make_dense(new_storage(context, buffer->size, buffer, NULL), dtype, ndim, shape, out);
}

md_status md_tensor_deferred(md_context *context, md_deferred *deferred, md_dtype dtype, int ndim,
                             const int64_t *shape, md_tensor *out) {
  size_t size;
  MD_TRY((deferred->is_compact ? md_compact_size : md_dense_size)(context, dtype, ndim, shape, &size));
  return make_dense(new_storage(context, size, NULL, deferred), dtype, ndim, shape, out);
}

md_status md_tensor_new(md_context *context, md_dtype dtype, int ndim, const int64_t *shape, md_tensor *out) {
  size_t size;
  MD_TRY(md_dense_size(context, dtype, ndim, shape, &size));
  md_buffer *buffer = md_buffer_new(context, size);
  if (!buffer) return MD_ERROR_MEMORY;
  md_status status = md_tensor_over(context, buffer, dtype, ndim, shape, out);
  md_buffer_release(buffer);
  return status;
}

md_status md_tensor_zeros(md_context *context, md_dtype dtype, int ndim, const int64_t *shape,
                          md_tensor *out) {
  MD_TRY(md_tensor_new(context, dtype, ndim, shape, out));
  memset(md_tensor_bytes(out), 0, out->storage->size);
  return MD_OK;
}

void md_tensor_view(const md_tensor *tensor, md_tensor *out) {
  *out = *tensor;
  atomic_fetch_add(&out->storage->references, 1);
  md_buffer_retain(out->meta.detail);
}

void md_tensor_release(md_tensor *tensor) {
  if (tensor->storage && atomic_fetch_sub(&tensor->storage->references, 1) == 1) {
    set_contents(tensor->storage, NULL, NULL);
    md_free(tensor->storage);
  }
  md_buffer_release(tensor->meta.detail);
  *tensor = (md_tensor){0};
}

bool md_tensor_is_dense(const md_tensor *tensor) {
  int64_t stride = md_dtype_size(tensor->dtype);
  bool dense = true;
  for (int i = tensor->ndim - 1; i >= 0; i--) {
    dense &= tensor->shape[i] == 1 || tensor->strides[i] == stride;
    stride *= tensor->shape[i];
  }
  return dense || stride == 0;
}

bool md_tensor_is_whole(const md_tensor *tensor) {
  return tensor->offset == 0 && md_tensor_is_dense(tensor) &&
         (size_t)(md_tensor_count(tensor) * md_dtype_size(tensor->dtype)) == tensor->storage->size;
}

// `values` are all of the tensor's storage, just computed.
static md_status check_nans(md_context *context, const md_tensor *tensor, const void *values) {
  int64_t count = (int64_t)tensor->storage->size / md_dtype_size(tensor->dtype);
  if (tensor->storage->nans != MD_NANS_REFUSED || !md_holds_nan(tensor->dtype, values, count)) return MD_OK;
  return md_fail(context, MD_ERROR_SCRIPT,
                 "the recipe returned NaN in %s, and was given none.\n" MD_NAN_REMEDY,
                 md_tensor_text(tensor).text);
}

static void note_write(md_storage *storage) {
  storage->doubts.writes++;
  storage->nans = MD_NANS_UNKNOWN;
}

md_status md_tensor_settle(md_context *context, const md_tensor *tensor) {
  md_storage *storage = tensor->storage;
  if (!storage->deferred) return MD_OK;
  md_buffer *buffer;
  MD_TRY(storage->deferred->class->settle(context, storage->deferred, &buffer));
  md_status status = check_nans(context, tensor, buffer->data);
  if (status == MD_OK) set_contents(storage, buffer, NULL);
  md_buffer_release(buffer);
  return status;
}

md_status md_tensor_own(md_context *context, const md_tensor *tensor) {
  MD_TRY(md_tensor_settle(context, tensor));
  note_write(tensor->storage);
  md_buffer *shared = tensor->storage->buffer;
  if (!shared->read_only && (shared->exposed || atomic_load(&shared->references) == 1)) return MD_OK;
  md_buffer *own = md_buffer_new(context, shared->size);
  if (!own) return MD_ERROR_MEMORY;
  if (shared->size) memcpy(own->data, shared->data, shared->size);
  set_contents(tensor->storage, own, NULL);
  md_buffer_release(own);
  return MD_OK;
}

// Both are settled and do not overlap.
static md_status cast_elements(md_context *context, const md_tensor *target, const md_tensor *source) {
  md_walk walk;
  MD_TRY(md_walk_begin(context, &walk, 2, (const md_tensor *[]){target, source}));
  while (md_walk_next(&walk))
    md_cast_run(target->dtype, walk.at[0], walk.step[0], source->dtype, walk.at[1], walk.step[1],
                walk.length);
  return walk.status;
}

static md_status copy_now(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out) {
  MD_TRY(md_tensor_settle(context, tensor));
  MD_TRY(md_tensor_new(context, dtype, tensor->ndim, tensor->shape, out));
  md_meta_assign(&out->meta, &tensor->meta);
  if (dtype != tensor->dtype) md_range_forget(&out->meta.range); // md_cast knows better
  out->location = tensor->location;
  out->placement = tensor->placement;
  out->storage->doubts = tensor->storage->doubts;
  md_status status = cast_elements(context, out, tensor);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

static bool is_exposed(const md_storage *storage) { return storage->buffer && storage->buffer->exposed; }

// The first dimension whose elements are all one in memory, or -1.
static int find_expanded(const md_tensor *tensor) {
  for (int dim = 0; dim < tensor->ndim; dim++)
    if (tensor->strides[dim] == 0 && tensor->shape[dim] > 1 && md_tensor_count(tensor) > 0) return dim;
  return -1;
}

md_status md_tensor_clone(md_context *context, const md_tensor *tensor, md_tensor *out) {
  const md_storage *shared = tensor->storage;
  // A slice is copied now, so that it does not keep the whole buffer alive. That is no concern for lent
  // memory, which its owner keeps.
  bool is_lent = shared->buffer && shared->buffer->read_only && find_expanded(tensor) < 0;
  if (is_exposed(shared) || !(is_lent || md_tensor_is_whole(tensor)))
    return copy_now(context, tensor, tensor->dtype, out);
  md_storage *storage = new_storage(context, shared->size, shared->buffer, shared->deferred);
  if (!storage) return MD_ERROR_MEMORY;
  *out = *tensor;
  out->storage = storage;
  storage->doubts = shared->doubts;
  out->notes_seen = 0;
  storage->from_plan = shared->from_plan;
  storage->nans = shared->nans;
  md_buffer_retain(out->meta.detail);
  return MD_OK;
}

md_status md_tensor_dense(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out) {
  MD_TRY(md_tensor_settle(context, tensor));
  if (dtype == tensor->dtype && md_tensor_is_whole(tensor)) return md_tensor_clone(context, tensor, out);
  return copy_now(context, tensor, dtype, out);
}

md_status md_tensor_store(md_context *context, const md_tensor *tensor, void *target) {
  md_deferred *deferred = tensor->storage->deferred;
  if (deferred && md_tensor_is_whole(tensor)) {
    MD_TRY(deferred->class->store(context, deferred, target));
    return check_nans(context, tensor, target);
  }
  MD_TRY(md_tensor_settle(context, tensor));
  md_buffer buffer = {.data = target};
  md_storage storage = {.buffer = &buffer};
  md_tensor dense = {.storage = &storage, .dtype = tensor->dtype};
  md_tensor_set_dense_shape(&dense, tensor->ndim, tensor->shape);
  return cast_elements(context, &dense, tensor);
}

static bool can_take_contents(const md_tensor *target, const md_tensor *source) {
  return target->dtype == source->dtype && target->ndim == source->ndim &&
         memcmp(target->shape, source->shape, (size_t)target->ndim * sizeof *target->shape) == 0 &&
         md_tensor_is_whole(target) && md_tensor_is_whole(source) && !is_exposed(target->storage) &&
         !is_exposed(source->storage);
}

md_status md_check_writable(md_context *context, const md_tensor *target, bool is_one_value) {
  if (target->storage->stands_for_view)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s is a `view` of elements that do not lie in that order, so a write would not reach the "
                   "original. Write to the original, or take a copy with `reshape` or `clone`",
                   md_tensor_text(target).text);
  int dim = is_one_value ? -1 : find_expanded(target);
  if (dim >= 0)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s is expanded, so that all of dimension %d is one element in memory. Take a `clone` to "
                   "write to",
                   md_tensor_text(target).text, dim + 1);
  return MD_OK;
}

md_status md_tensor_assign(md_context *context, const md_tensor *target, const md_tensor *source) {
  MD_TRY(md_check_writable(context, target, md_tensor_count(source) == 1));
  if (can_take_contents(target, source)) { // no pixel moves, and a plan stays a plan
    set_contents(target->storage, source->storage->buffer, source->storage->deferred);
    target->storage->from_plan = source->storage->from_plan;
    note_write(target->storage);
    return MD_OK;
  }
  MD_TRY(md_tensor_settle(context, source));
  MD_TRY(md_tensor_own(context, target));
  bool may_overlap =
      source->storage == target->storage || (is_exposed(source->storage) && is_exposed(target->storage));
  if (!may_overlap) return cast_elements(context, target, source);

  md_tensor copy = {0};
  MD_TRY(copy_now(context, source, source->dtype, &copy));
  md_status status = cast_elements(context, target, &copy);
  md_tensor_release(&copy);
  return status;
}

md_status md_check_same_location(md_context *context, const md_tensor *a, const md_tensor *b) {
  if (a->location == b->location) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s is on %s, and %s is on %s. Move one with :to(device)",
                 md_tensor_text(a).text, md_location_name(a->location), md_tensor_text(b).text,
                 md_location_name(b->location));
}
