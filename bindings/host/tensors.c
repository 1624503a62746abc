// Between a host's descriptions of tensors and our own.
#include "bindings/host/handles.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/core/typed.h"
#include "runtime/geometry/follow.h"
#include "runtime/geometry/polygons.h"
#include "runtime/plan/step.h"
#include "runtime/sample/fields.h"

static md_status refuse(md_context *context, const char *fault) {
  return md_fail(context, MD_ERROR_ARGUMENT, "mdog_tensor: %s", fault);
}

md_status md_read_tensor(md_context *context, const mdog_tensor *given, mdog_tensor *out) {
  mdog_error error;
  if (!given) return refuse(context, "it is NULL");
  if (md_read_struct(given, out, sizeof *out, "mdog_tensor", &error) != MDOG_OK)
    return md_fail(context, MD_ERROR_ARGUMENT, "%s", error.message);
  if (out->ndim < 0 || out->ndim > MD_MAX_DIMS) return refuse(context, "ndim is not from 0 to 8");
  if ((unsigned)out->dtype >= MD_DTYPE_COUNT) return refuse(context, "dtype is no mdog_dtype");
  size_t size;
  MD_TRY(md_dense_size(context, (md_dtype)out->dtype, out->ndim, out->shape, &size));
  for (int i = 0; i < out->ndim; i++)
    if (out->strides[i]) return MD_OK;
  md_tensor dense = {.dtype = (md_dtype)out->dtype};
  md_tensor_set_dense_shape(&dense, out->ndim, out->shape);
  memcpy(out->strides, dense.strides, sizeof out->strides);
  return MD_OK;
}

// The bytes that the elements lie in: `*span` of them, from `*before` ahead of the first element.
static md_status measure(md_context *context, const mdog_tensor *given, int64_t *before, int64_t *span) {
  int64_t element = md_dtype_size((md_dtype)given->dtype);
  bool aligned = (uintptr_t)given->data % (uintptr_t)element == 0;
  *before = 0;
  *span = element;
  for (int i = 0; i < given->ndim; i++) {
    int64_t reach;
    if (__builtin_mul_overflow(given->shape[i] - 1, given->strides[i], &reach) ||
        reach < -(INT64_C(1) << 48) || reach > INT64_C(1) << 48)
      return refuse(context, "the strides reach past all memory");
    aligned &= given->shape[i] == 1 || given->strides[i] % element == 0;
    *before += MD_MAX(-reach, 0);
    *span += MD_MAX(reach, -reach);
  }
  if (!given->data) return refuse(context, "data is NULL");
  return aligned ? MD_OK : refuse(context, "data and strides must be multiples of the size of an element");
}

static md_status lend(mdog_sample *sample, const mdog_tensor *given, md_tensor *out, md_buffer **loan) {
  md_context *context = &sample->context;
  md_dtype dtype = (md_dtype)given->dtype;
  size_t size;
  MD_TRY(md_dense_size(context, dtype, given->ndim, given->shape, &size));
  if (size == 0) return md_tensor_new(context, dtype, given->ndim, given->shape, out);

  int64_t before, span;
  MD_TRY(measure(context, given, &before, &span));
  md_buffer **loans =
      (md_buffer **)md_grow(context, (void *)sample->loans, sample->loan_count + 1, sizeof(void *));
  if (!loans) return MD_ERROR_MEMORY;
  sample->loans = loans;
  *loan = md_buffer_borrow(context, (char *)given->data - before, (size_t)span, NULL, NULL);
  if (!*loan) return MD_ERROR_MEMORY;
  loans[sample->loan_count++] = *loan;
  MD_TRY(md_tensor_over(context, *loan, dtype, given->ndim, given->shape, out));
  out->offset = before;
  for (int i = 0; i < given->ndim; i++)
    if (given->shape[i] > 1) out->strides[i] = given->strides[i];
  return MD_OK;
}

static md_status set_flip_pairs(md_context *context, const mdog_tensor *given, md_tensor *points) {
  if (!given->flip_pairs || given->flip_pair_count > INT16_MAX)
    return refuse(context, "flip_pairs is NULL, or flip_pair_count is too large");
  size_t count = 2 * given->flip_pair_count;
  double *joints = md_alloc(context, count * sizeof *joints);
  if (!joints) return MD_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++) joints[i] = given->flip_pairs[i] + 1.0;
  md_status status = md_tensor_set_flip_pairs(context, points, joints, (int)given->flip_pair_count);
  md_free(joints);
  return status;
}

static bool rises_from_zero(const int32_t *starts, size_t count) {
  if (!starts || count > INT32_MAX || starts[0] != 0) return false;
  for (size_t i = 0; i < count; i++)
    if (starts[i + 1] < starts[i]) return false;
  return true;
}

// Replaces the vertices by polygons of our own.
static md_status set_rings(md_context *context, const mdog_tensor *given, md_tensor *vertices) {
  const int32_t *objects = given->object_starts, *rings = given->ring_starts;
  if (!rises_from_zero(objects, given->object_count) ||
      !rises_from_zero(rings, (size_t)objects[given->object_count]) ||
      rings[objects[given->object_count]] != vertices->shape[0])
    return refuse(context,
                  "object_starts and ring_starts must rise from 0 to the counts of rings and vertices");
  md_tensor exact = {0};
  MD_TRY(md_tensor_dense(context, vertices, MD_FLOAT64, &exact));
  const double *coordinates = md_tensor_bytes(&exact);
  md_polygons_builder builder = {context};
  for (size_t object = 0; object < given->object_count; object++) {
    md_polygons_add_object(&builder);
    for (int r = objects[object]; r < objects[object + 1]; r++)
      md_polygons_add_ring(&builder, coordinates + 2 * (size_t)rings[r], (size_t)(rings[r + 1] - rings[r]));
  }
  md_tensor polygons = {0};
  md_status status = md_polygons_finish(&builder, vertices->dtype, vertices->meta.canvas, &polygons);
  md_tensor_release(&exact);
  md_tensor_release(vertices);
  *vertices = polygons;
  return status;
}

// Ours has MD_CUSTOM last. The public numbers are fixed, so there the newer types follow MDOG_CUSTOM.
static md_type own_type(mdog_type type) {
  return type == MDOG_CUSTOM ? MD_CUSTOM : (md_type)(type - (type > MDOG_CUSTOM));
}

static mdog_type public_type(md_type type) {
  return type == MD_CUSTOM ? MDOG_CUSTOM : (mdog_type)(type + ((int)type >= MDOG_CUSTOM));
}

mdog_type mdog_type_by_name(const char *key) { return key ? public_type(md_type_by_name(key)) : MDOG_PLAIN; }

static md_status set_type(md_context *context, const mdog_tensor *given, md_tensor *tensor) {
  if ((unsigned)given->type > MD_CUSTOM || (unsigned)given->format > MDOG_XYXYXYXY ||
      (unsigned)given->clamping > MDOG_CLAMP_NONE)
    return refuse(context, "type, format or clamping is not a value of its enum");
  md_meta meta = {own_type(given->type),
                  {given->canvas_height, given->canvas_width},
                  (md_box_format)given->format,
                  (md_clamping)given->clamping,
                  given->semantic};
  meta.sparse = given->sparse && md_type_has(meta.type, MD_TRAIT_QUANTITY);
  if (meta.type == MD_CUSTOM)
    return given->custom_type ? md_tensor_set_custom_type(context, tensor, given->custom_type)
                              : refuse(context, "custom_type is NULL");
  if (md_type_has(meta.type, MD_TRAIT_COORDINATES) &&
      (MD_MIN(meta.canvas.height, meta.canvas.width) < 1 ||
       MD_MAX(meta.canvas.height, meta.canvas.width) > MD_MAX_SIDE))
    return md_fail(context, MD_ERROR_ARGUMENT, "%s needs a canvas with sides from 1 to %d, got %dx%d",
                   md_meta_type_name(&meta), MD_MAX_SIDE, meta.canvas.height, meta.canvas.width);
  MD_TRY(md_tensor_set_type(context, tensor, &meta));
  if (md_type_has_range(meta.type) && (given->black != 0 || given->white != 0))
    MD_TRY(md_declare_range(context, tensor, given->black, given->white));
  if (md_type_has_range(meta.type) && given->alpha) MD_TRY(md_declare_alpha(context, tensor));
  if (meta.type == MD_POLYGONS) return set_rings(context, given, tensor);
  if (meta.type == MD_KEYPOINTS && given->flip_pair_count > 0) return set_flip_pairs(context, given, tensor);
  return MD_OK;
}

md_status md_sample_borrow(mdog_sample *sample, md_value *slot, const mdog_tensor *given,
                           void (*release)(void *owner), void *owner) {
  md_context *context = &sample->context;
  md_buffer *loan = NULL;
  md_tensor *tensor = md_value_set_tensor(context, slot);
  md_status status = tensor ? lend(sample, given, tensor, &loan) : MD_ERROR_MEMORY;
  if (status == MD_OK) status = set_type(context, given, tensor);
  if (status == MD_OK && sample->copies) status = md_value_export(context, slot);
  if (status != MD_OK) md_value_release(slot);
  if (loan) {
    loan->release = release;
    loan->owner = owner;
    if (atomic_load(&loan->references) == 1) md_buffer_release(sample->loans[--sample->loan_count]);
  } else if (release) {
    release(owner);
  }
  return status;
}

static bool is_exclusive(const md_tensor *tensor) {
  md_buffer *buffer = tensor->storage->buffer;
  return buffer && !buffer->read_only && atomic_load(&buffer->references) == 1 &&
         atomic_load(&tensor->storage->references) == 1 && md_tensor_is_whole(tensor);
}

md_status md_value_export(md_context *context, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(md_value_export(context, &value->entries[i].value));
  md_tensor *tensor = md_value_tensor(value);
  if (!tensor || is_exclusive(tensor)) return MD_OK;

  // Settling would leave the pixels shared with the plan, which Lua's garbage still holds.
  md_tensor own = {0};
  MD_TRY(md_tensor_new(context, tensor->dtype, tensor->ndim, tensor->shape, &own));
  md_meta_assign(&own.meta, &tensor->meta);
  md_follow_copy(&own, tensor);
  md_status status = md_tensor_store(context, tensor, md_tensor_bytes(&own));
  md_tensor_release(status == MD_OK ? tensor : &own);
  if (status == MD_OK) *tensor = own;
  return status;
}

static void describe_detail(const md_tensor *tensor, mdog_tensor *out) {
  const md_meta *meta = &tensor->meta;
  if (meta->type == MD_CUSTOM) {
    out->custom_type = md_meta_type_name(meta);
  } else if (meta->type == MD_KEYPOINTS) {
    out->flip_pairs = (const int32_t *)meta->detail->data;
    out->flip_pair_count = meta->detail->size / (2 * sizeof(int32_t));
  } else if (meta->type == MD_POLYGONS) {
    md_polygons index;
    md_polygons_read_index(tensor, &index);
    out->object_starts = index.first_ring;
    out->ring_starts = index.first_vertex;
    out->object_count = (size_t)index.objects;
  }
}

bool mdog_get_tensor(const mdog_value *value, mdog_tensor *tensor) {
  const md_tensor *own = md_value_tensor(md_value_inside(value));
  if (!own || !tensor || tensor->struct_size < offsetof(mdog_tensor, type)) return false;
  mdog_tensor described = {
      .struct_size = tensor->struct_size,
      .data = own->storage->buffer ? md_tensor_bytes(own) : NULL,
      .dtype = (mdog_dtype)own->dtype,
      .ndim = own->ndim,
      .type = public_type(own->meta.type),
      .canvas_height = own->meta.canvas.height,
      .canvas_width = own->meta.canvas.width,
      .format = (mdog_box_format)own->meta.format,
      .clamping = (mdog_clamping)own->meta.clamping,
      .semantic = own->meta.semantic,
      .alpha = own->meta.range.alpha,
      .sparse = own->meta.sparse,
  };
  if (own->meta.range.kind == MD_RANGE_KNOWN) {
    described.black = own->meta.range.black[0];
    described.white = own->meta.range.white[0];
  }
  memcpy(described.shape, own->shape, (size_t)own->ndim * sizeof *own->shape);
  memcpy(described.strides, own->strides, (size_t)own->ndim * sizeof *own->strides);
  if (own->meta.detail) describe_detail(own, &described);
  memcpy(tensor, &described, MD_MIN(described.struct_size, sizeof described));
  return true;
}
