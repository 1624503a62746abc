#include "runtime/core/walk.h"

#include "runtime/core/numbers.h"

enum { ELEMENTS_BETWEEN_POLLS = 1 << 20 };

static bool broadcasts_to(const md_tensor *tensor, const md_tensor *lead) {
  for (int back = 1; back <= tensor->ndim; back++) {
    int64_t size = tensor->shape[tensor->ndim - back];
    if (size != 1 && (back > lead->ndim || size != lead->shape[lead->ndim - back])) return false;
  }
  return true;
}

static int64_t stride_from_end(const md_tensor *tensor, int back) {
  int dim = tensor->ndim - back;
  return dim < 0 || tensor->shape[dim] == 1 ? 0 : tensor->strides[dim];
}

md_status md_walk_begin(md_context *context, md_walk *walk, int count, const md_tensor *const *tensors) {
  const md_tensor *lead = tensors[0];
  *walk = (md_walk){.context = context, .count = count, .finished = md_tensor_count(lead) == 0, .shape = {1}};
  for (int t = 0; t < count; t++) {
    if (!broadcasts_to(tensors[t], lead))
      return md_fail(context, MD_ERROR_ARGUMENT, "a tensor of shape %s does not broadcast to %s",
                     md_shape_text(tensors[t]->ndim, tensors[t]->shape).text,
                     md_shape_text(lead->ndim, lead->shape).text);
    walk->first[t] = md_tensor_bytes(tensors[t]);
  }

  // A dimension that carries on where the one inside it ends is merged with it, which makes runs long.
  for (int back = 1; back <= lead->ndim; back++) {
    int64_t size = lead->shape[lead->ndim - back];
    if (size == 1) continue;
    int inner = walk->ndim - 1;
    bool merges = inner >= 0;
    for (int t = 0; t < count && merges; t++)
      merges = stride_from_end(tensors[t], back) == walk->strides[t][inner] * walk->shape[inner];
    if (merges) {
      walk->shape[inner] *= size;
      continue;
    }
    for (int t = 0; t < count; t++) walk->strides[t][walk->ndim] = stride_from_end(tensors[t], back);
    walk->shape[walk->ndim++] = size;
  }
  walk->ndim = MD_MAX(walk->ndim, 1);
  for (int t = 0; t < count; t++) walk->step[t] = walk->strides[t][0];
  return MD_OK;
}

bool md_walk_next(md_walk *walk) {
  if (walk->finished) return false;
  if (walk->since_poll >= ELEMENTS_BETWEEN_POLLS) {
    walk->since_poll = 0;
    walk->status = md_poll(walk->context);
    if (walk->status != MD_OK) return false;
  }
  for (int t = 0; t < walk->count; t++) {
    walk->at[t] = walk->first[t];
    for (int dim = 0; dim < walk->ndim; dim++) walk->at[t] += walk->position[dim] * walk->strides[t][dim];
  }
  walk->length = MD_MIN(walk->shape[0] - walk->position[0], (int64_t)ELEMENTS_BETWEEN_POLLS);
  walk->since_poll += walk->length;

  walk->position[0] += walk->length;
  for (int dim = 0; walk->position[dim] == walk->shape[dim] && !walk->finished;) {
    walk->position[dim] = 0;
    if (dim + 1 == walk->ndim) walk->finished = true;
    else walk->position[++dim]++;
  }
  return true;
}
