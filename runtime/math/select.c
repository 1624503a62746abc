#include "runtime/math/select.h"

#include "runtime/core/range.h"
#include "runtime/core/walk.h"
#include "runtime/math/deferred.h"
#include "runtime/math/elementwise.h"
#include "runtime/math/shape.h"

#include <inttypes.h>
#include <string.h>

// The picked element at any position is `offsets` bytes past `base` at that position.
typedef struct selection {
  md_tensor base;    // borrowed; it has the result's shape, and strides of 0 where `offsets` decides
  md_tensor offsets; // int64, and it broadcasts to `base`
} selection;

md_status md_resolve_index(md_context *context, int64_t index, int dim, int64_t size, int64_t *out) {
  if (index == 0)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "0 is no index: they count from 1, and from the end when negative");
  if (index > size || index < -size)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "index %" PRId64 " is outside dimension %d, whose size is %" PRId64, index, dim + 1, size);
  *out = index < 0 ? size + index : index - 1;
  return MD_OK;
}

static md_status resolve_all(md_context *context, const md_tensor *tensor, int dim,
                             const md_tensor *indices) {
  MD_TRY(md_tensor_own(context, indices));
  int64_t *values = md_tensor_bytes(indices);
  for (int64_t i = 0, count = md_tensor_count(indices); i < count; i++) {
    MD_TRY(md_resolve_index(context, values[i], dim, tensor->shape[dim], &values[i]));
    values[i] *= tensor->strides[dim];
  }
  return MD_OK;
}

static md_status offsets_of_indices(md_context *context, const md_tensor *tensor, int dim,
                                    const md_tensor *index, md_tensor *out) {
  if (index->dtype == MD_BOOL || (md_dtype_is_float(index->dtype) && md_tensor_count(index) > 0))
    return md_fail(context, MD_ERROR_ARGUMENT, "indices must be integers, got %s",
                   md_tensor_text(index).text);
  MD_TRY(md_tensor_dense(context, index, MD_INT64, out));
  return md_release_on_failure(resolve_all(context, tensor, dim, out), out);
}

// Lists the true elements of dense bools: by their offset under `strides`, or without those by their indices.
static md_status list_dense(md_context *context, const md_tensor *mask, const int64_t *strides,
                            md_tensor *out) {
  const uint8_t *flags = md_tensor_bytes(mask);
  int64_t total = md_tensor_count(mask), shape[] = {0, mask->ndim}, position[MD_MAX_DIMS] = {0};
  for (int64_t i = 0; i < total; i++) shape[0] += flags[i] != 0;
  MD_TRY(md_poll(context));
  MD_TRY(md_tensor_zeros(context, MD_INT64, strides ? 1 : 2, shape, out));
  int64_t *next = md_tensor_bytes(out);
  for (int64_t i = 0; i < total; i++) {
    for (int dim = 0; flags[i] && dim < mask->ndim; dim++) {
      if (strides) *next += position[dim] * strides[dim];
      else next[dim] = position[dim] + 1;
    }
    if (flags[i]) next += strides ? 1 : mask->ndim;
    for (int dim = mask->ndim - 1; dim >= 0 && ++position[dim] == mask->shape[dim]; dim--) position[dim] = 0;
  }
  return MD_OK;
}

static md_status list_true(md_context *context, const md_tensor *tensor, const int64_t *strides,
                           md_tensor *out) {
  md_tensor mask = {0};
  MD_TRY(md_tensor_dense(context, tensor, MD_BOOL, &mask));
  md_status status = list_dense(context, &mask, strides, out);
  md_tensor_release(&mask);
  return status;
}

md_status md_nonzero(md_context *context, const md_tensor *tensor, md_tensor *out) {
  return list_true(context, tensor, NULL, out);
}

static md_status offsets_of_mask(md_context *context, const md_tensor *tensor, int dim, const md_tensor *mask,
                                 md_tensor *out) {
  if (mask->ndim == 0 || dim + mask->ndim > tensor->ndim ||
      memcmp(mask->shape, tensor->shape + dim, (size_t)mask->ndim * sizeof *mask->shape) != 0)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "bools of shape %s do not match the shape %s from dimension %d on",
                   md_shape_text(mask->ndim, mask->shape).text,
                   md_shape_text(tensor->ndim, tensor->shape).text, dim + 1);
  return list_true(context, mask, tensor->strides + dim, out);
}

// Adds what `index` contributes to `*total`, which may be empty.
static md_status add_offsets(md_context *context, const md_tensor *tensor, int dim, const md_tensor *index,
                             md_tensor *total) {
  md_tensor own = {0}, before = *total;
  MD_TRY((index->dtype == MD_BOOL ? offsets_of_mask : offsets_of_indices)(context, tensor, dim, index, &own));
  *total = before.storage ? (md_tensor){0} : own;
  if (!before.storage) return MD_OK;
  md_status status = md_elementwise(
      context, MD_OP_ADD, 2, (md_operand[]){md_tensor_operand(&before), md_tensor_operand(&own)}, total);
  md_tensor_release(&before);
  md_tensor_release(&own);
  return status == MD_OK ? md_tensor_settle(context, total) : status;
}

// `base` has lost the indexed dimensions. Those of the offsets go in at `place`.
static md_status merge_dimensions(md_context *context, selection *s, int place) {
  int after = s->base.ndim - place;
  if (s->base.ndim + s->offsets.ndim > MD_MAX_DIMS)
    return md_fail(context, MD_ERROR_LIMIT, "a tensor has at most %d dimensions", MD_MAX_DIMS);
  for (int i = 0; i < s->offsets.ndim; i++) md_insert_dimension(&s->base, place);
  for (int i = 0; i < s->offsets.ndim; i++) {
    s->base.shape[place + i] = s->offsets.shape[i];
    s->base.strides[place + i] = 0;
  }
  for (int i = 0; i < after; i++) md_insert_dimension(&s->offsets, s->offsets.ndim);
  size_t size;
  return md_dense_size(context, s->base.dtype, s->base.ndim, s->base.shape, &size);
}

static md_status select_slices(md_context *context, const md_tensor *tensor, const md_picks *picks,
                               selection *s) {
  int kept = 0, place = -1;
  for (int dim = 0; dim < tensor->ndim;) {
    const md_tensor *index = picks->indices[dim];
    if (!index) {
      kept++, dim++;
      continue;
    }
    MD_TRY(add_offsets(context, tensor, dim, index, &s->offsets));
    place = place < 0 || place == kept ? kept : 0;
    for (int left = index->dtype == MD_BOOL ? index->ndim : 1; left > 0; left--, dim++)
      md_drop_dimension(&s->base, kept);
  }
  return merge_dimensions(context, s, place);
}

static md_status select_elements(md_context *context, const md_tensor *tensor, const md_picks *picks,
                                 selection *s) {
  int dim = 0;
  while (!picks->indices[dim]) dim++;
  const md_tensor *index = picks->indices[dim];
  for (int i = 0; i < tensor->ndim; i++) {
    if (index->ndim != tensor->ndim || (i != dim && index->shape[i] > tensor->shape[i]))
      return md_fail(context, MD_ERROR_ARGUMENT, "indices of shape %s do not fit within the shape %s",
                     md_shape_text(index->ndim, index->shape).text,
                     md_shape_text(tensor->ndim, tensor->shape).text);
    s->base.shape[i] = index->shape[i];
  }
  s->base.strides[dim] = 0;
  return offsets_of_indices(context, tensor, dim, index, &s->offsets);
}

// The caller releases `s->offsets`, also after a failure.
static md_status select_picks(md_context *context, const md_tensor *tensor, const md_picks *picks,
                              selection *s) {
  *s = (selection){.base = *tensor};
  return (picks->one_by_one ? select_elements : select_slices)(context, tensor, picks, s);
}

static void copy_element(char *target, const char *source, ptrdiff_t size) {
  if (size == 1) *target = *source;
  else if (size == 4) memcpy(target, source, 4);
  else memcpy(target, source, (size_t)size);
}

// Copies the picked elements to `other`, or from it. Both have one dtype.
static md_status transfer(md_context *context, const selection *s, const md_tensor *other, bool reads) {
  md_dtype dtype = other->dtype;
  md_walk walk;
  MD_TRY(md_walk_begin(context, &walk, 3, (const md_tensor *[]){&s->base, other, &s->offsets}));
  int to = reads, from = !reads;
  while (md_walk_next(&walk)) {
    bool is_run = walk.step[2] == 0;
    for (int64_t i = 0; i < (is_run ? 1 : walk.length); i++) {
      int64_t offset = *(const int64_t *)(walk.at[2] + i * walk.step[2]);
      char *at[] = {walk.at[0] + i * walk.step[0] + offset, walk.at[1] + i * walk.step[1]};
      if (is_run) md_cast_run(dtype, at[to], walk.step[to], dtype, at[from], walk.step[from], walk.length);
      else copy_element(at[to], at[from], md_dtype_size(dtype));
    }
  }
  return walk.status;
}

md_status md_pick(md_context *context, const md_tensor *tensor, const md_picks *picks, md_tensor *out) {
  selection s;
  md_status status = select_picks(context, tensor, picks, &s);
  if (status == MD_OK) status = md_tensor_settle(context, tensor);
  if (status == MD_OK) status = md_tensor_new(context, tensor->dtype, s.base.ndim, s.base.shape, out);
  if (status == MD_OK) status = transfer(context, &s, out, true);
  if (status == MD_OK) out->meta.range = md_range_of_view(tensor, &s.base);
  md_tensor_release(&s.offsets);
  return md_release_on_failure(status, out);
}

// The one pick, if it is a mask over the last dimensions of a picture whose elements are all distinct.
static const md_tensor *mask_of_picture(const md_tensor *tensor, const md_picks *picks) {
  const md_tensor *mask = NULL;
  for (int dim = 0; dim < tensor->ndim; dim++) {
    const md_tensor *index = picks->indices[dim];
    if (tensor->strides[dim] == 0 && tensor->shape[dim] > 1) return NULL;
    if (!index) continue;
    if (mask || index->dtype != MD_BOOL || dim + index->ndim != tensor->ndim ||
        memcmp(index->shape, tensor->shape + dim, (size_t)index->ndim * sizeof *index->shape) != 0)
      return NULL;
    mask = index;
  }
  bool is_fused = mask && !picks->one_by_one && mask->location == tensor->location &&
                  md_can_defer(tensor->ndim, tensor->shape, &tensor, 1);
  return is_fused ? mask : NULL;
}

// Whether the values are the same all over the mask, as a number or a colour is. If so, `fill` is a borrowed
// view of them that broadcasts to the tensor.
static bool find_fill(const md_tensor *tensor, const md_tensor *mask, const md_tensor *values,
                      md_tensor *fill) {
  *fill = *values;
  if (values->location && values->location != tensor->location) return false;
  if (values->ndim == 0) return true;
  if (values->shape[values->ndim - 1] != 1 || values->ndim - 1 + mask->ndim > tensor->ndim) return false;
  for (int dim = 1; dim < mask->ndim; dim++) md_insert_dimension(fill, fill->ndim);
  return md_fits_into(fill, tensor);
}

static md_status fill_masked(md_context *context, const md_tensor *tensor, const md_tensor *mask,
                             const md_tensor *fill) {
  md_tensor cast = {0}, filled = {0};
  MD_TRY(md_cast(context, fill, tensor->dtype, &cast));
  md_operand operands[] = {md_tensor_operand(mask), md_tensor_operand(&cast), md_tensor_operand(tensor)};
  md_status status = md_elementwise(context, MD_OP_WHERE, 3, operands, &filled);
  if (status == MD_OK) status = md_assign(context, tensor, &filled);
  md_tensor_release(&filled);
  md_tensor_release(&cast);
  return status;
}

md_status md_put(md_context *context, const md_tensor *tensor, const md_picks *picks,
                 const md_tensor *values) {
  MD_TRY(md_check_writable(context, tensor, md_tensor_count(values) == 1));
  const md_tensor *mask = mask_of_picture(tensor, picks);
  md_tensor fill;
  if (mask && find_fill(tensor, mask, values, &fill)) return fill_masked(context, tensor, mask, &fill);
  selection s;
  md_tensor own = {0};
  md_status status = select_picks(context, tensor, picks, &s);
  if (status == MD_OK) status = md_tensor_dense(context, values, tensor->dtype, &own);
  if (status == MD_OK) status = md_tensor_own(context, tensor);
  if (status == MD_OK) status = transfer(context, &s, &own, false);
  md_tensor_release(&own);
  md_tensor_release(&s.offsets);
  return status;
}

md_status md_index_select(md_context *context, const md_tensor *tensor, int dim, const md_tensor *index,
                          md_tensor *out) {
  md_picks picks = {0};
  picks.indices[dim] = index;
  return md_pick(context, tensor, &picks, out);
}

md_status md_cycle(md_context *context, const md_tensor *tensor, int dim, int64_t first, int64_t repeats,
                   int64_t count, md_tensor *out) {
  md_tensor index = {0};
  MD_TRY(md_tensor_new(context, MD_INT64, 1, &count, &index));
  int64_t *values = md_tensor_bytes(&index);
  for (int64_t i = 0; i < count; i++) values[i] = (first + i / repeats) % tensor->shape[dim] + 1;
  md_status status = md_index_select(context, tensor, dim, &index, out);
  md_tensor_release(&index);
  return status;
}
