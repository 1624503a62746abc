#include "runtime/math/shape.h"

#include "runtime/core/range.h"
#include "runtime/geometry/follow.h"
#include "runtime/kernels/arithmetic/program.h"
#include "runtime/math/deferred.h"
#include "runtime/math/elementwise.h"

void md_narrow(md_tensor *tensor, int dim, int64_t first, int64_t count, int64_t step) {
  md_follow_narrow(tensor, dim, first, count, step);
  tensor->shape[dim] = count;
  if (md_tensor_count(tensor) > 0) tensor->offset += first * tensor->strides[dim];
  if (count > 1) tensor->strides[dim] *= step;
}

// Dimension i becomes what `order[i]` was, or a new one of size 1 where that is -1.
static void rearrange(md_tensor *tensor, int ndim, const int *order) {
  md_follow_dimensions(tensor, ndim, order);
  int64_t shape[MD_MAX_DIMS], strides[MD_MAX_DIMS];
  for (int i = ndim - 1; i >= 0; i--) {
    int64_t dense = i < ndim - 1 ? strides[i + 1] * shape[i + 1] : md_dtype_size(tensor->dtype);
    shape[i] = order[i] < 0 ? 1 : tensor->shape[order[i]];
    strides[i] = order[i] < 0 ? dense : tensor->strides[order[i]];
  }
  tensor->ndim = ndim;
  for (int i = 0; i < ndim; i++) {
    tensor->shape[i] = shape[i];
    tensor->strides[i] = strides[i];
  }
}

void md_drop_dimension(md_tensor *tensor, int dim) {
  int order[MD_MAX_DIMS];
  for (int i = 0; i < MD_MAX_DIMS; i++) order[i] = i < dim ? i : i + 1;
  rearrange(tensor, tensor->ndim - 1, order);
}

void md_insert_dimension(md_tensor *tensor, int dim) {
  int order[MD_MAX_DIMS];
  for (int i = 0; i < MD_MAX_DIMS; i++) order[i] = i < dim ? i : i == dim ? -1 : i - 1;
  rearrange(tensor, tensor->ndim + 1, order);
}

void md_permute(md_tensor *tensor, const int *order) { rearrange(tensor, tensor->ndim, order); }

void md_move_dimension(md_tensor *tensor, int from, int to) {
  int order[MD_MAX_DIMS] = {0, 1, 2, 3, 4, 5, 6, 7};
  for (int i = from, step = to > from ? 1 : -1; i != to; i += step) order[i] = i + step;
  order[to] = from;
  rearrange(tensor, tensor->ndim, order);
}

md_status md_release_on_failure(md_status status, md_tensor *out) {
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

md_status md_plain_copy(md_context *context, const md_tensor *tensor, md_tensor *out) {
  md_tensor plain = *tensor;
  plain.meta = (md_meta){MD_TENSOR};
  if (md_tensor_is_whole(&plain)) return md_tensor_clone(context, &plain, out);
  return md_tensor_dense(context, &plain, plain.dtype, out);
}

// Fills in a size of -1.
static md_status resolve_shape(md_context *context, const md_tensor *tensor, int ndim, const int64_t *shape,
                               int64_t *sizes) {
  int64_t count = md_tensor_count(tensor);
  int open = -1;
  for (int i = 0; i < ndim; i++) {
    if (shape[i] == -1 && open < 0) open = i;
    sizes[i] = i == open ? 1 : shape[i];
  }
  size_t bytes;
  MD_TRY(md_dense_size(context, tensor->dtype, ndim, sizes, &bytes));
  int64_t known = (int64_t)bytes / md_dtype_size(tensor->dtype);
  if (open >= 0 ? known == 0 || count % known != 0 : known != count)
    return md_fail(context, MD_ERROR_ARGUMENT, "a tensor of shape %s cannot take the shape %s",
                   md_shape_text(tensor->ndim, tensor->shape).text, md_shape_text(ndim, shape).text);
  if (open >= 0) sizes[open] = count / known;
  return MD_OK;
}

md_status md_reshape(md_context *context, const md_tensor *tensor, int ndim, const int64_t *shape,
                     md_tensor *out) {
  int64_t sizes[MD_MAX_DIMS] = {0};
  MD_TRY(resolve_shape(context, tensor, ndim, shape, sizes));
  MD_TRY(md_plain_copy(context, tensor, out));
  md_tensor_set_dense_shape(out, ndim, sizes);
  md_follow_reshape(out, tensor);
  return MD_OK;
}

// From the last dimension on, each new one takes its elements from a run of old ones that are evenly spaced.
// Fails if it would have to span two such runs.
static bool find_strides(const md_tensor *tensor, md_tensor *view) {
  int old = tensor->ndim;
  int64_t left = 1, stride = md_dtype_size(tensor->dtype); // of the current run
  for (int dim = view->ndim - 1; dim >= 0; dim--) {
    while (left % view->shape[dim] != 0) {
      if (tensor->shape[--old] == 1) continue;
      if (left == 1) stride = tensor->strides[old];
      if (tensor->strides[old] != stride * left) return false;
      left *= tensor->shape[old];
    }
    view->strides[dim] = stride;
    stride *= view->shape[dim];
    left /= view->shape[dim];
  }
  return true;
}

md_status md_view_as(md_context *context, md_tensor *tensor, int ndim, const int64_t *shape,
                     bool *is_possible) {
  int64_t sizes[MD_MAX_DIMS] = {0};
  MD_TRY(resolve_shape(context, tensor, ndim, shape, sizes));
  md_tensor view = *tensor;
  md_tensor_set_dense_shape(&view, ndim, sizes);
  *is_possible = md_tensor_is_dense(tensor) || find_strides(tensor, &view);
  if (!*is_possible) return MD_OK;
  md_follow_reshape(&view, tensor);
  *tensor = view;
  return MD_OK;
}

md_status md_expand(md_context *context, md_tensor *tensor, int ndim, const int64_t *shape) {
  int added = ndim - tensor->ndim;
  if (added < 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "the shape %s has fewer dimensions than %s",
                   md_shape_text(ndim, shape).text, md_tensor_text(tensor).text);
  md_tensor view = *tensor;
  while (view.ndim < ndim) md_insert_dimension(&view, 0);
  for (int dim = 0; dim < ndim; dim++) {
    if (shape[dim] == view.shape[dim] || (shape[dim] == -1 && dim >= added)) continue;
    if (view.shape[dim] != 1)
      return md_fail(context, MD_ERROR_ARGUMENT, "the shape %s does not broadcast to %s",
                     md_shape_text(tensor->ndim, tensor->shape).text, md_shape_text(ndim, shape).text);
    view.shape[dim] = shape[dim];
    view.strides[dim] = 0;
  }
  size_t size;
  MD_TRY(md_dense_size(context, view.dtype, ndim, view.shape, &size));
  md_follow_copy(&view, tensor);
  *tensor = view;
  return MD_OK;
}

// ---- Joining

typedef struct joining {
  const md_tensor *const *tensors;
  size_t count;
  int dim;
  bool stacks;
} joining;

// An empty list says nothing about its shape, so it can be joined to any tensor.
static bool is_shapeless(const joining *j, const md_tensor *tensor) {
  return !j->stacks && tensor->ndim == 1 && tensor->shape[0] == 0;
}

static bool fits_beside(const joining *j, const md_tensor *first, const md_tensor *tensor) {
  bool fits = tensor->ndim == first->ndim;
  for (int i = 0; i < first->ndim && fits; i++)
    fits = tensor->shape[i] == first->shape[i] || (i == j->dim && !j->stacks);
  return fits;
}

// Gives the dtype and shape of the result in a handle without storage.
static md_status measure(md_context *context, const joining *j, md_tensor *result) {
  size_t lead = 0;
  while (lead + 1 < j->count && is_shapeless(j, j->tensors[lead])) lead++;
  const md_tensor *first = j->tensors[lead];
  if (j->stacks && first->ndim == MD_MAX_DIMS)
    return md_fail(context, MD_ERROR_LIMIT, "a tensor has at most %d dimensions", MD_MAX_DIMS);
  *result = *first;
  if (j->stacks) md_insert_dimension(result, j->dim);
  result->shape[j->dim] = 0;
  for (size_t i = 0; i < j->count; i++) {
    const md_tensor *tensor = j->tensors[i];
    result->dtype = md_promote(result->dtype, tensor->dtype);
    if (is_shapeless(j, tensor)) continue;
    if (!fits_beside(j, first, tensor))
      return md_fail(context, MD_ERROR_ARGUMENT, "tensor %zu has the shape %s, and tensor %zu has %s", i + 1,
                     md_shape_text(tensor->ndim, tensor->shape).text, lead + 1,
                     md_shape_text(first->ndim, first->shape).text);
    int64_t *size = &result->shape[j->dim];
    if (__builtin_add_overflow(*size, j->stacks ? 1 : tensor->shape[j->dim], size)) *size = INT64_MAX;
  }
  return MD_OK;
}

static md_status place(md_context *context, const joining *j, const md_tensor *out) {
  int64_t position = 0;
  for (size_t i = 0; i < j->count; i++) {
    const md_tensor *tensor = j->tensors[i];
    if (is_shapeless(j, tensor)) continue;
    md_tensor slot = *out;
    md_narrow(&slot, j->dim, position, j->stacks ? 1 : tensor->shape[j->dim], 1);
    position += slot.shape[j->dim];
    if (j->stacks) md_drop_dimension(&slot, j->dim);
    if (md_tensor_count(&slot) == 0) continue;
    // A plan is computed straight into its place.
    if (tensor->dtype == out->dtype && md_tensor_is_dense(&slot))
      MD_TRY(md_tensor_store(context, tensor, md_tensor_bytes(&slot)));
    else MD_TRY(md_tensor_assign(context, &slot, tensor));
    MD_TRY(md_poll(context));
  }
  return MD_OK;
}

static md_range range_of_joined(const joining *j, const md_tensor *out) {
  md_range range = j->tensors[0]->meta.range;
  for (size_t i = 0; i < j->count; i++) {
    md_range own = md_range_after_cast(j->tensors[i], out->dtype);
    md_range_join(&range, &own);
  }
  if (j->dim >= out->ndim - 3 && (j->stacks || j->dim == out->ndim - 3)) md_range_mix_channels(&range);
  return range;
}

// Whether it puts a few channels together, of which some are not computed yet.
static bool joins_pending_channels(const joining *j, const md_tensor *result) {
  if (j->dim != result->ndim - 3 || result->shape[j->dim] > MD_MAX_RESULTS) return false;
  bool is_pending = false;
  for (size_t i = 0; i < j->count; i++) {
    if (md_tensor_count(j->tensors[i]) == 0) return false;
    is_pending |= j->tensors[i]->storage->deferred != NULL;
  }
  return is_pending && md_can_defer(result->ndim, result->shape, NULL, 0);
}

static md_status defer_join(md_context *context, const joining *j, const md_tensor *result, md_tensor *out) {
  md_tensor views[MD_MAX_RESULTS];
  const md_tensor *parts[MD_MAX_RESULTS];
  for (size_t i = 0; i < j->count; i++) {
    views[i] = *j->tensors[i];
    if (j->stacks) md_insert_dimension(&views[i], j->dim);
    parts[i] = &views[i];
  }
  return md_defer_channels(context, parts, (int)j->count, result->dtype, result->ndim, result->shape, out);
}

static md_status join(md_context *context, joining j, md_tensor *out) {
  md_tensor result;
  MD_TRY(measure(context, &j, &result));
  if (joins_pending_channels(&j, &result)) {
    MD_TRY(defer_join(context, &j, &result, out));
  } else {
    MD_TRY(md_tensor_new(context, result.dtype, result.ndim, result.shape, out));
    MD_TRY(md_release_on_failure(place(context, &j, out), out));
  }
  md_follow_join(out, j.tensors, j.count, j.dim, j.stacks);
  out->meta.range = range_of_joined(&j, out);
  return MD_OK;
}

md_status md_cat(md_context *context, const md_tensor *const *tensors, size_t count, int dim,
                 md_tensor *out) {
  return join(context, (joining){tensors, count, dim, .stacks = false}, out);
}

md_status md_stack(md_context *context, const md_tensor *const *tensors, size_t count, int dim,
                   md_tensor *out) {
  return join(context, (joining){tensors, count, dim, .stacks = true}, out);
}
