// From the index to the values that a recipe is called with.
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"
#include "runtime/data/rle.h"
#include "runtime/geometry/box.h"
#include "runtime/geometry/contours.h"
#include "runtime/plan/steps/values/patches.h"

#include <math.h>
#include <string.h>

typedef struct maker {
  md_context *context;
  const md_dataset *dataset;
  const md_sample *sample;
  md_object *const *objects;
  int64_t count;
  md_size size;
  double scale[2]; // from the index's units to pixels
  md_value *target;
} maker;

static size_t pixels_of(md_size size) { return (size_t)size.height * (size_t)size.width; }

// Adds a field of zeros with a row for each object, and gives its memory in `data`.
static md_status add_field(const maker *m, const char *name, md_type type, md_dtype dtype, int ndim,
                           const int64_t *row_shape, void *data) {
  int64_t shape[3] = {m->count};
  for (int i = 1; i < ndim; i++) shape[i] = row_shape[i - 1];
  md_tensor *tensor = md_value_set_tensor(m->context, md_value_field(m->context, m->target, name));
  if (!tensor) return MD_ERROR_MEMORY;
  MD_TRY(md_tensor_zeros(m->context, dtype, ndim, shape, tensor));
  tensor->meta.type = type;
  if (md_type_has(type, MD_TRAIT_COORDINATES)) tensor->meta.canvas = m->size;
  void *bytes = md_tensor_bytes(tensor);
  memcpy(data, &bytes, sizeof bytes);
  return MD_OK;
}

static void write_box(const maker *m, const md_object *object, md_box_format format, float *out) {
  double row[MD_MAX_BOX_COLUMNS];
  for (int side = 0; side < 4; side++)
    row[side] = fmin(object->box[side] * m->scale[side % 2], side % 2 ? m->size.height : m->size.width);
  md_box box = md_box_read(MD_XYXY, row);
  if (object->corners) {
    md_point corners[4];
    for (size_t i = 0; i < 4; i++)
      corners[i] = (md_point){md_packed_at(object->corners, 2 * i) * m->scale[0],
                              md_packed_at(object->corners, 2 * i + 1) * m->scale[1]};
    md_box_fit(&box, (md_ring){corners, 4});
  }
  md_box_write(&box, format, row);
  for (int i = 0; i < md_box_columns(format); i++) out[i] = (float)row[i];
}

static md_status add_boxes_and_labels(const maker *m) {
  float *boxes;
  int64_t *labels, *sources;
  md_box_format format = m->dataset->has_rotated_boxes ? MD_CXCYWHR : MD_XYXY;
  MD_TRY(add_field(m, "boxes", MD_BOXES, MD_FLOAT32, 2, (int64_t[]){md_box_columns(format)}, &boxes));
  md_value_find(m->target, "boxes")->tensor->meta.format = format;
  MD_TRY(add_field(m, "labels", MD_TENSOR, MD_INT64, 1, NULL, &labels));
  MD_TRY(add_field(m, "source_index", MD_PER_INSTANCE, MD_INT64, 1, NULL, &sources));
  for (int64_t i = 0; i < m->count; i++) {
    write_box(m, m->objects[i], format, boxes + i * md_box_columns(format));
    labels[i] = md_given_label(m->dataset, m->objects[i]->label);
    sources[i] = m->sample->first_object + i + 1;
  }
  return MD_OK;
}

static md_status add_coco_fields(const maker *m) {
  float *areas;
  int64_t *crowds, number;
  MD_TRY(add_field(m, "area", MD_TENSOR, MD_FLOAT32, 1, NULL, &areas));
  MD_TRY(add_field(m, "iscrowd", MD_TENSOR, MD_INT64, 1, NULL, &crowds));
  for (int64_t i = 0; i < m->count; i++) {
    const double *box = m->objects[i]->box;
    double of_box = (box[2] - box[0]) * m->scale[0] * (box[3] - box[1]) * m->scale[1];
    areas[i] = m->dataset->lacks_areas ? (float)of_box : m->objects[i]->area;
    crowds[i] = m->objects[i]->crowd;
  }
  if (!*m->sample->id) return MD_OK;
  md_span id = md_id_text(m->sample->id);
  md_value *field = md_value_field(m->context, m->target, "image_id");
  if (!field || !md_parse_integer(id.text, id.length, &number))
    return md_value_set_string(m->context, field, id.text, id.length);
  *field = md_integer(number);
  return MD_OK;
}

static md_status add_difficult(const maker *m) {
  int64_t *flags;
  MD_TRY(add_field(m, "difficult", MD_PER_INSTANCE, MD_INT64, 1, NULL, &flags));
  for (int64_t i = 0; i < m->count; i++) flags[i] = m->objects[i]->difficult;
  return MD_OK;
}

static md_status add_points(const maker *m) {
  const md_dataset_facts *facts = &m->dataset->facts;
  float *points;
  MD_TRY(add_field(m, "keypoints", MD_KEYPOINTS, MD_FLOAT32, 3, (int64_t[]){facts->joint_count, 3}, &points));
  for (int64_t i = 0; i < m->count; i++, points += 3 * facts->joint_count) {
    const md_packed *given = m->objects[i]->points;
    for (size_t at = 0; given && at < given->count; at++)
      points[at] = (float)(md_packed_at(given, at) * (at % 3 < 2 ? m->scale[at % 3] : 1));
  }
  if (facts->flip_pair_count == 0) return MD_OK;
  md_buffer *pairs =
      md_buffer_new(m->context, 2 * (size_t)facts->flip_pair_count * sizeof *facts->flip_pairs);
  if (!pairs) return MD_ERROR_MEMORY;
  memcpy(pairs->data, facts->flip_pairs, pairs->size);
  md_value_find(m->target, "keypoints")->tensor->meta.detail = pairs;
  return MD_OK;
}

static md_status check_runs(const maker *m, const md_object *object) {
  md_size size = md_rle_size(object->runs);
  if (size.height != m->size.height || size.width != m->size.width)
    return md_fail(m->context, MD_ERROR_FORMAT, "%s: is %d wide and %d high, and the %s%s %d and %d",
                   m->sample->picture.path, m->size.width, m->size.height,
                   *object->id ? "RLE mask of annotation " : "mask of one of its objects", object->id,
                   size.width, size.height);
  return MD_OK;
}

static md_status add_rings(const maker *m, const md_packed *outline, md_polygons_builder *builder) {
  double *coordinates = md_alloc(m->context, outline->count * sizeof *coordinates);
  if (!coordinates) return MD_ERROR_MEMORY;
  for (size_t at = 0; at < outline->count;) {
    size_t vertices = (size_t)md_packed_at(outline, at++);
    for (size_t i = 0; i < 2 * vertices; i++) coordinates[i] = md_packed_at(outline, at++) * m->scale[i % 2];
    md_polygons_add_ring(builder, coordinates, vertices);
  }
  md_free(coordinates);
  return MD_OK;
}

// Among polygons, an RLE mask (COCO's crowds) travels as its exact outline. So all samples have the same
// fields, and one crowd does not cost a mask for every object.
// `plane` is NULL or blank, and stays so.
static md_status add_traced(const maker *m, const md_object *object, uint8_t **plane,
                            md_polygons_builder *builder) {
  MD_TRY(check_runs(m, object));
  if (!*plane && !(*plane = md_alloc_zeroed(m->context, pixels_of(m->size)))) return MD_ERROR_MEMORY;
  md_rect extent = md_rle_extent(object->runs);
  md_rle_paint(object->runs, (md_rect){0, 0, m->size.width, m->size.height}, *plane);
  md_status status = md_trace_mask(*plane, m->size, extent, builder);
  md_erase_rect(*plane, m->size.width, extent);
  return status;
}

static md_status add_polygons(const maker *m) {
  md_tensor *tensor = md_value_set_tensor(m->context, md_value_field(m->context, m->target, "polygons"));
  md_polygons_builder builder = {m->context};
  md_status status = tensor ? MD_OK : MD_ERROR_MEMORY;
  uint8_t *plane = NULL;
  for (int64_t i = 0; i < m->count && status == MD_OK; i++) {
    md_polygons_add_object(&builder);
    if (m->objects[i]->outline) status = add_rings(m, m->objects[i]->outline, &builder);
    else if (m->objects[i]->runs) status = add_traced(m, m->objects[i], &plane, &builder);
  }
  md_free(plane);
  if (status == MD_OK) return md_polygons_finish(&builder, MD_FLOAT64, m->size, tensor);
  md_polygons_discard(&builder);
  return status;
}

static md_status add_masks(const maker *m, uint8_t **planes) {
  return add_field(m, "masks", MD_MASK, MD_UINT8, 3, (int64_t[]){m->size.height, m->size.width}, planes);
}

static md_status add_patch(const maker *m, int position, md_patches *patches) {
  const md_object *object = m->objects[position];
  MD_TRY(check_runs(m, object));
  md_rect extent = md_rle_extent(object->runs);
  uint8_t *pixels = md_patches_place(m->context, patches, position, extent);
  if (pixels) md_rle_paint(object->runs, extent, pixels);
  return pixels ? md_poll(m->context) : MD_ERROR_MEMORY;
}

static md_status add_run_masks(const maker *m) {
  md_tensor *masks = md_value_set_tensor(m->context, md_value_field(m->context, m->target, "masks"));
  if (!masks) return MD_ERROR_MEMORY;
  md_patches patches;
  md_status status = md_patches_begin(m->context, m->count, m->size, &patches);
  for (int i = 0; i < patches.count && status == MD_OK; i++)
    if (m->objects[i]->runs) status = add_patch(m, i, &patches);
  if (status == MD_OK) status = md_patches_to_masks(m->context, &patches, masks);
  md_patches_release(&patches);
  return status;
}

static md_status read_mask(const maker *m, const md_source_file *file, bool of_classes, md_value *slot) {
  md_tensor *mask = md_value_set_tensor(m->context, slot);
  if (!mask) return MD_ERROR_MEMORY;
  MD_TRY(md_source_read_mask(m->context, m->dataset, file, of_classes, NULL, mask));
  if (mask->shape[0] == m->size.height && mask->shape[1] == m->size.width) return MD_OK;
  return md_fail(m->context, MD_ERROR_FORMAT, "%s: is %d wide and %d high, and its picture %d and %d",
                 file->path, (int)mask->shape[1], (int)mask->shape[0], m->size.width, m->size.height);
}

// CVAT numbers the instances by its polygons and lists only its boxes, so the n-th of each may be different
// objects.
static md_status check_instance(const maker *m, const md_object *object, const uint8_t *plane) {
  const double *box = object->box;
  if (!memchr(plane, 1, pixels_of(m->size))) return MD_OK;
  int left = (int)MD_CLAMP(box[0] - 1, 0, m->size.width), right = (int)MD_CLAMP(box[2] + 2, 0, m->size.width);
  for (int y = (int)fmax(box[1] - 1, 0); y < fmin(box[3] + 1, m->size.height); y++)
    if (memchr(plane + (size_t)y * (size_t)m->size.width + left, 1, (size_t)(right - left))) return MD_OK;
  return md_fail(
      m->context, MD_ERROR_FORMAT,
      "%s: instance %d lies outside the box of object %d in the annotation file, so the two do not "
      "number the same objects",
      m->sample->instances, object->instance, object->instance);
}

// VOC's picture of instances has n for the n-th object, and 255 along borders. The picture itself becomes
// `void`.
static md_status add_instances(const maker *m) {
  uint8_t *planes, *plane_of[256] = {0};
  MD_TRY(add_masks(m, &planes));
  for (int64_t i = 0; i < m->count; i++)
    if (m->objects[i]->instance < 255)
      plane_of[m->objects[i]->instance] = planes + (size_t)i * pixels_of(m->size);
  md_value *slot = md_value_field(m->context, m->target, "void");
  MD_TRY(read_mask(m, &(md_source_file){m->sample->instances}, false, slot));
  md_tensor *map = slot->tensor;
  if (map->dtype != MD_UINT8 || !md_tensor_is_dense(map))
    return md_fail(m->context, MD_ERROR_FORMAT, "%s: expected an upright picture of 8 bits",
                   m->sample->instances);
  MD_TRY(md_tensor_own(m->context, map));
  uint8_t *values = md_tensor_bytes(map);
  for (size_t i = 0; i < pixels_of(m->size); i++) {
    if (values[i] > m->sample->instance_count && values[i] != 255)
      return md_fail(m->context, MD_ERROR_FORMAT,
                     "%s: has instance %d, and the annotation file has %d objects", m->sample->instances,
                     values[i], m->sample->instance_count);
    if (plane_of[values[i]]) plane_of[values[i]][i] = 1;
    values[i] = values[i] == 255;
  }
  for (int64_t i = 0; i < m->count; i++)
    MD_TRY(check_instance(m, m->objects[i], planes + (size_t)i * pixels_of(m->size)));
  return MD_OK;
}

static md_status add_instances_by_id(const maker *m) {
  uint8_t *planes;
  MD_TRY(add_masks(m, &planes));
  return md_paint_instance_ids(m->context, m->dataset, m->sample, m->size, planes);
}

static md_status add_target(const maker *m) {
  const md_dataset *dataset = m->dataset;
  *m->target = md_table();
  if (!dataset->lacks_objects) MD_TRY(add_boxes_and_labels(m));
  if (dataset->has_coco_fields) MD_TRY(add_coco_fields(m));
  if (dataset->has_difficult) MD_TRY(add_difficult(m));
  if (dataset->facts.joint_count > 0) MD_TRY(add_points(m));
  if (m->sample->instances) MD_TRY(dataset->has_instance_ids ? add_instances_by_id(m) : add_instances(m));
  else if (dataset->has_outlines) MD_TRY(add_polygons(m));
  else if (dataset->has_runs) MD_TRY(add_run_masks(m));
  MD_TRY(md_add_fields(m->context, dataset, m->sample, m->target));
  if (!m->sample->mask.path) return MD_OK;
  return read_mask(m, &m->sample->mask, true, md_value_field(m->context, m->target, "mask"));
}

static md_status blank_mask(const maker *m) {
  md_tensor *mask = md_value_set_tensor(m->context, m->target);
  if (!mask) return MD_ERROR_MEMORY;
  MD_TRY(md_tensor_zeros(m->context, MD_UINT8, 2, (int64_t[]){m->size.height, m->size.width}, mask));
  mask->meta.type = MD_MASK;
  return MD_OK;
}

static md_status make_call(md_context *context, const md_dataset *dataset, int64_t index,
                           const md_tensor *picture, md_value *call) {
  const md_sample *sample = &dataset->samples[index];
  if (sample->error) return md_fail(context, MD_ERROR_FORMAT, "%s", sample->error);
  md_tensor *image = md_value_set_tensor(context, md_value_append(context, call));
  if (!image) return MD_ERROR_MEMORY;
  MD_TRY(picture ? md_tensor_clone(context, picture, image)
                 : md_dataset_picture(context, dataset, index, false, image));
  if (dataset->facts.shape == MD_CALL_IMAGE) return MD_OK;
  md_size size = {(int)image->shape[image->ndim - 2], (int)image->shape[image->ndim - 1]};
  maker m = {context,
             dataset,
             sample,
             dataset->objects + sample->first_object,
             sample->object_count,
             size,
             {dataset->normalized ? size.width : 1, dataset->normalized ? size.height : 1},
             md_value_append(context, call)};
  if (!m.target) return MD_ERROR_MEMORY;
  if (dataset->facts.shape == MD_CALL_MASK && !sample->mask.path) return blank_mask(&m);
  if (dataset->facts.shape == MD_CALL_MASK) return read_mask(&m, &sample->mask, true, m.target);
  if (dataset->facts.shape == MD_CALL_PICTURE)
    return md_read_further_picture(context, sample->pictures, m.target);
  if (dataset->facts.shape == MD_CALL_TARGET) return add_target(&m);
  return md_put_label(context, dataset, sample, m.target);
}

md_status md_dataset_sample(md_context *context, const md_dataset *dataset, int64_t index,
                            const md_tensor *picture, md_value *out) {
  *out = md_table();
  dataset = md_holder_of(dataset, &index);
  md_status status = make_call(context, dataset, index, picture, out);
  if (status == MD_OK) return MD_OK;
  md_value_release(out);
  return md_fail(context, status, "%s", md_make_printable(context->message).text);
}
