#include "runtime/data/result.h"

#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/geometry/extent.h"
#include "runtime/plan/mask_patches.h"
#include "runtime/sample/fields.h"
#include "runtime/text/paths.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// The per-object lists of numbers, by their keys.
enum { LABELS, SOURCES, CROWDS, DIFFICULT, COLUMN_COUNT };
static const char *const column_keys[] = {"labels", "source_index", "iscrowd", "difficult"};

typedef struct found {
  const md_tensor *image, *boxes, *polygons, *masks, *points, *mask, *void_mask;
  const md_value *columns[COLUMN_COUNT];
  const md_field *untyped; // one that should have been a label
  int images;              // typed ones
  bool has_others;
} found;

// Of two values of one type, the one under the usual key is taken.
static void claim(found *f, const md_tensor **slot, const md_tensor *tensor, const char *key,
                  const char *usual) {
  f->has_others |= *slot != NULL;
  if (!*slot || strcmp(key, usual) == 0) *slot = tensor;
}

static void find_picture(found *f, const md_field *field) {
  md_type type = field->tensor->meta.type;
  f->images += type == MD_IMAGE;
  if (type == MD_IMAGE || (type == MD_TENSOR && !field->is_untyped))
    claim(f, &f->image, field->tensor, field->name, "image");
  else f->has_others = true;
}

static void find_tensor(found *f, const md_field *field) {
  const md_tensor *tensor = field->tensor;
  const char *key = field->name;
  switch (tensor->meta.type) {
  case MD_BOXES: claim(f, &f->boxes, tensor, key, "boxes"); break;
  case MD_POLYGONS: claim(f, &f->polygons, tensor, key, "polygons"); break;
  case MD_KEYPOINTS: claim(f, &f->points, tensor, key, "keypoints"); break;
  case MD_MASK:
    if (strcmp(key, "void") == 0) f->void_mask = tensor;
    else if (field->role == MD_ROLE_DENSE_MAP) claim(f, &f->mask, tensor, key, "mask");
    else claim(f, &f->masks, tensor, key, "masks");
    break;
  default: f->has_others = true;
  }
}

// Where no field is known as the labels, the first number or vector without a name is: (image, boxes,
// labels).
static const md_field *find_labels(const md_fields *fields) {
  const md_field *labels = md_find_labels(fields->all, fields->count);
  if (labels && *labels->name) return labels;
  for (const md_field *field = fields->all + 1; field < fields->all + fields->count; field++) {
    const md_field *table = &fields->all[field->parent];
    bool is_flat = field->tensor ? field->tensor->ndim <= 1 : field->form == MD_FIELD_NUMBER;
    if (is_flat && !*field->name && !*table->name && field->value->kind != MD_VALUE_BOOLEAN) return field;
  }
  return NULL;
}

// A record's field is no label, whatever it is called.
static bool is_field_of_source(const md_dataset *source, const md_field *field) {
  return md_name_map_find(&source->field_names, field->name) >= 0 && !field->tensor &&
         (source->lacks_objects || field->role != MD_ROLE_PER_OBJECT);
}

static const md_field *find_label_of_record(const md_fields *fields) {
  for (const md_field *field = fields->all + 1; field < fields->all + fields->count; field++)
    if (strcmp(field->name, "label") == 0) return field;
  return NULL;
}

static void find_in(found *f, const md_dataset *source, const md_fields *fields) {
  const md_field *labels = find_labels(fields);
  if (labels && *labels->name && source->lacks_objects && md_has_fields(source) &&
      !fields->all[labels->parent].holds_objects)
    labels = find_label_of_record(fields);
  for (const md_field *field = fields->all + 1; field < fields->all + fields->count; field++) {
    int column = field == labels ? LABELS : COLUMN_COUNT;
    for (int c = LABELS + 1; c < COLUMN_COUNT; c++)
      if (md_is_one_of(field->name, column_keys[c])) column = c;
    bool only_holds_fields =
        field + 1 < fields->all + fields->count && &fields->all[field[1].parent] == field;
    bool is_map = md_type_has(field->type, MD_TRAIT_QUANTITY); // for take_maps
    if (is_field_of_source(source, field)) f->has_others = true;
    else if (column < COLUMN_COUNT) f->columns[column] = field->value;
    else if (md_is_one_of(field->name, "area image_id") || only_holds_fields || is_map) continue;
    else if (field->role == MD_ROLE_PICTURE) find_picture(f, field);
    else if (field->is_untyped && md_type_has(field->type, MD_TRAIT_LABEL)) f->untyped = field;
    else if (field->tensor) find_tensor(f, field);
    else f->has_others |= field->value->kind != MD_VALUE_TABLE || field->length > 0;
  }
}

// Of a tensor, a list, or one number.
static int64_t column_length(const md_value *column) {
  if (column->kind == MD_VALUE_TENSOR) return md_tensor_count(column->tensor);
  return column->kind == MD_VALUE_TABLE ? (int64_t)column->length : 1;
}

static md_status column_at(md_context *context, const md_value *column, int64_t row, const char *name,
                           int64_t *out) {
  const md_tensor *tensor = md_value_tensor(column);
  md_value value = {0};
  if (tensor && tensor->ndim <= 1) {
    MD_TRY(md_tensor_settle(context, tensor));
    value.kind = md_dtype_is_float(tensor->dtype) ? MD_VALUE_NUMBER : MD_VALUE_INTEGER;
    const char *element =
        (const char *)md_tensor_bytes(tensor) + (tensor->ndim ? row * tensor->strides[0] : 0);
    md_cast_row(value.kind == MD_VALUE_NUMBER ? MD_FLOAT64 : MD_INT64, &value.integer, tensor->dtype, element,
                1);
  } else if (column->kind != MD_VALUE_TABLE || md_value_at(column, (size_t)row)) {
    value = column->kind == MD_VALUE_TABLE ? *md_value_at(column, (size_t)row) : *column;
  }
  if (value.kind == MD_VALUE_INTEGER) *out = value.integer;
  else if (value.kind == MD_VALUE_BOOLEAN) *out = value.boolean;
  else if (value.kind == MD_VALUE_NUMBER && value.number == floor(value.number) &&
           fabs(value.number) < 0x1p62)
    *out = (int64_t)value.number;
  else return md_fail(context, MD_ERROR_ARGUMENT, "a data set can hold only whole numbers as %s", name);
  return MD_OK;
}

static md_status check_canvas(md_context *context, const md_tensor *tensor, md_size size) {
  if (!tensor) return MD_OK;
  md_size own = tensor->meta.canvas;
  if (md_type_has(tensor->meta.type, MD_TRAIT_MAP) && tensor->ndim >= 2)
    own = (md_size){(int)tensor->shape[tensor->ndim - 2], (int)tensor->shape[tensor->ndim - 1]};
  if (own.height == size.height && own.width == size.width) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "the recipe gave an image of %dx%d and %s for one of %dx%d",
                 size.height, size.width, md_meta_type_name(&tensor->meta), own.height, own.width);
}

static md_status take_plane(md_context *context, const md_tensor *tensor, md_dtype dtype,
                            const md_result *result, md_tensor *out) {
  if (!tensor) return MD_OK;
  if ((size_t)md_tensor_count(tensor) != md_result_pixels(result))
    return md_fail(context, MD_ERROR_ARGUMENT, "cannot write %s as one class mask",
                   md_tensor_text(tensor).text);
  MD_TRY(md_tensor_dense(context, tensor, dtype, out));
  md_tensor_set_dense_shape(out, 2, (int64_t[]){result->size.height, result->size.width});
  return MD_OK;
}

static md_status agree(md_context *context, int64_t *count, int64_t rows, const char *name) {
  if (*count >= 0 && rows != *count)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "the recipe gave %" PRId64 " objects, and %s for %" PRId64
                   "; md.select_instances keeps all fields of a target together",
                   *count, name, rows);
  *count = rows;
  return MD_OK;
}

// Gives -1 if there are no shapes at all.
static md_status count_objects(md_context *context, const found *f, int64_t *count) {
  *count = -1;
  bool fits =
      (!f->boxes || (f->boxes->ndim == 2 && f->boxes->shape[1] == md_box_columns(f->boxes->meta.format))) &&
      (!f->masks || f->masks->ndim == 3) &&
      (!f->points || (f->points->ndim == 3 && (f->points->shape[2] == 2 || f->points->shape[2] == 3)));
  if (!fits)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "boxes must be N x 4, masks N x H x W and key points N x K x 3");
  if (f->boxes) *count = f->boxes->shape[0];
  if (f->polygons) MD_TRY(agree(context, count, md_polygons_count(f->polygons), "polygons"));
  if (f->masks) MD_TRY(agree(context, count, f->masks->shape[0], "masks"));
  if (f->points) MD_TRY(agree(context, count, f->points->shape[0], "key points"));
  if (*count > 0 && !f->columns[LABELS])
    return md_fail(context, MD_ERROR_ARGUMENT, "the recipe gave objects without `labels`");
  for (int c = 0; c < COLUMN_COUNT && *count >= 0; c++)
    if (f->columns[c]) MD_TRY(agree(context, count, column_length(f->columns[c]), column_keys[c]));
  return *count > INT32_MAX ? md_fail(context, MD_ERROR_LIMIT, "the recipe gave too many objects") : MD_OK;
}

static void mask_bounds(const md_result *result, int row, double box[4]) {
  md_rect rect = result->masks.storage[row].rect;
  memcpy(box, (double[]){rect.x, rect.y, rect.x + rect.width, rect.y + rect.height}, 4 * sizeof *box);
}

// Tells whether any joint is in the picture.
static bool point_bounds(const md_result *result, const md_result_object *object, double box[4]) {
  memcpy(box, (double[]){INFINITY, INFINITY, 0, 0}, 4 * sizeof *box);
  for (int joint = 0; result->points.storage && joint < result->points.shape[1]; joint++) {
    double point[3];
    md_result_point(result, object, joint, point);
    for (int i = 0; i < 4 && point[2] > 0; i++) box[i] = (i < 2 ? fmin : fmax)(box[i], point[i % 2]);
  }
  return isfinite(box[0]);
}

static md_status read_box(md_context *context, const md_result *result, const md_tensor *boxes,
                          md_result_object *object) {
  const double *row = (const double *)md_tensor_bytes(boxes) + object->row * boxes->shape[1];
  for (int i = 0; i < boxes->shape[1]; i++)
    if (!isfinite(row[i]))
      return md_fail(context, MD_ERROR_ARGUMENT, "box %d has the value %g", object->row + 1, row[i]);
  object->corners = md_box_read(boxes->meta.format, row);
  if (result->has_rotated_boxes) md_box_visible_bounds(&object->corners, result->size, object->box);
  else md_box_write(&object->corners, MD_XYXY, object->box);
  return MD_OK;
}

static md_status find_box(md_context *context, const md_result *result, const md_tensor *boxes,
                          md_result_object *object) {
  double *box = object->box;
  if (boxes->storage) MD_TRY(read_box(context, result, boxes, object));
  // The upright box around a rotated one is larger than that around the object's outline.
  bool goes_by_outline = !boxes->storage || (result->has_rotated_boxes && box[2] > box[0]);
  if (goes_by_outline && object->has_rings) md_polygons_bounds(&result->polygons, object->row, box);
  else if (goes_by_outline && object->has_mask) mask_bounds(result, object->row, box);
  else if (!boxes->storage) point_bounds(result, object, box);
  for (int i = 0; i < 4; i++)
    box[i] =
        md_shortest_decimal((float)fmin(fmax(box[i], 0), i % 2 ? result->size.height : result->size.width));
  if (!result->has_rotated_boxes) md_box_set_upright(&object->corners, box);
  return MD_OK;
}

static bool has_vanished(const md_result *result, const md_result_object *object) {
  double unused[4];
  if (point_bounds(result, object, unused)) return false;
  const md_object *source = object->source;
  bool had_mask = result->masks.storage && source && (source->runs || source->outline) && !object->has_rings;
  bool had_shape = !object->has_mask &&
                   (had_mask || (result->polygons.objects > 0 && result->polygons.cut_away[object->row]));
  return had_shape || object->box[2] <= object->box[0] || object->box[3] <= object->box[1];
}

static md_status describe_object(md_context *context, const md_dataset *source, const found *f,
                                 md_result *result, md_result_object *object) {
  int64_t values[COLUMN_COUNT] = {0};
  for (int c = 0; c < COLUMN_COUNT; c++)
    if (f->columns[c]) MD_TRY(column_at(context, f->columns[c], object->row, column_keys[c], &values[c]));
  object->label = values[LABELS];
  if (values[SOURCES] >= 1 && values[SOURCES] <= source->object_count)
    object->source = source->objects[values[SOURCES] - 1];
  object->crowd = f->columns[CROWDS] ? values[CROWDS] != 0 : object->source && object->source->crowd;
  object->difficult =
      f->columns[DIFFICULT] ? values[DIFFICULT] != 0 : object->source && object->source->difficult;
  const md_polygons *polygons = &result->polygons;
  if (f->polygons)
    for (int r = polygons->first_ring[object->row]; r < polygons->first_ring[object->row + 1]; r++)
      object->has_rings |= md_polygons_ring(polygons, r).count >= 3;
  object->has_mask = f->masks && result->masks.storage[object->row].rect.width > 0;
  return MD_OK;
}

static void keep_object(md_result *result, md_result_object object, int64_t own_sample) {
  const md_object *source = object.source;
  object.keeps_id = source && source->sample == own_sample;
  for (int i = 0; i < result->count && object.keeps_id; i++)
    object.keeps_id = result->objects[i].source != source;
  result->objects[result->count++] = object;
  result->has |= MD_LOSS_BOXES | (object.has_rings || object.has_mask ? MD_LOSS_OUTLINES : 0) |
                 (object.crowd ? MD_LOSS_CROWDS : 0) | (object.difficult ? MD_LOSS_DIFFICULT : 0) |
                 (result->points.storage ? MD_LOSS_POINTS : 0) |
                 (source && (*source->extra || *source->parts) ? MD_LOSS_UNKNOWN_FIELDS : 0);
}

static md_status take_objects(md_context *context, const md_dataset *source, int64_t own_sample,
                              const found *f, int count, md_result *result) {
  result->has_objects = true;
  result->rows = count;
  if (f->polygons) MD_TRY(md_polygons_open(context, f->polygons, &result->polygons));
  if (f->masks) MD_TRY(md_patches_of(context, f->masks, &result->masks));
  if (f->points) MD_TRY(md_tensor_dense(context, f->points, MD_FLOAT32, &result->points));
  result->has_rotated_boxes = f->boxes && md_box_format_is_rotated(f->boxes->meta.format);
  result->objects = md_alloc(context, (size_t)count * sizeof *result->objects);
  if (!result->objects) return MD_ERROR_MEMORY;
  md_tensor boxes = {0};
  md_status status = f->boxes ? md_tensor_dense(context, f->boxes, MD_FLOAT64, &boxes) : MD_OK;
  for (int row = 0; row < count && status == MD_OK; row++) {
    md_result_object object = {row};
    status = describe_object(context, source, f, result, &object);
    if (status == MD_OK) status = find_box(context, result, &boxes, &object);
    if (status == MD_OK && has_vanished(result, &object)) result->has |= MD_LOSS_VANISHED;
    else keep_object(result, object, own_sample);
  }
  md_tensor_release(&boxes);
  return status;
}

static md_status refuse_untyped(md_context *context, const md_field *field) {
  const char *name = *field->name ? field->name : "a value", *type = md_type_names[field->type];
  if (field->tensor && field->tensor->meta.stands_for != MD_TENSOR)
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "the recipe gave `%s` as a plain Tensor, and only as %s can it be written. Give it that type, "
        "and leave out T.ToPureTensor",
        name, type);
  return md_fail(
      context, MD_ERROR_ARGUMENT,
      "the recipe gave `%s` as a plain %s, and only as %s can it be written. Arithmetic and indexing "
      "drop the type; md.wrap(result, target.%s) puts it back",
      name, field->tensor ? "Tensor" : "list", type, name);
}

bool md_result_has_map(const md_result *result, const char *extension) {
  for (int i = 0; i < result->map_count; i++)
    if (md_same_name(result->maps[i].extension, extension)) return true;
  return false;
}

// A map is named after its key or that of its list, and gets a number if the name is taken.
static void name_map(const md_fields *fields, const md_field *field, const md_result *result,
                     md_result_map *map) {
  const char *key = *field->name ? field->name : fields->all[field->parent].name;
  char name[40];
  snprintf(name, sizeof name, "%s", *key ? key : field->type == MD_FLOW ? "flow" : "map");
  for (char *c = name; *c; c++)
    if (!(*c >= '0' && *c <= '9') && !(*c >= 'a' && *c <= 'z') && !(*c >= 'A' && *c <= 'Z')) *c = '_';
  snprintf(map->extension, sizeof map->extension, "%s.npy", name);
  for (int number = 2; md_result_has_map(result, map->extension); number++)
    snprintf(map->extension, sizeof map->extension, "%s_%d.npy", name, number);
}

static md_status take_maps(md_context *context, const md_fields *fields, md_result *result) {
  for (const md_field *field = fields->all + 1; field < fields->all + fields->count; field++) {
    if (!md_type_has(field->type, MD_TRAIT_QUANTITY)) continue;
    if (result->map_count == MD_MOST_RESULT_MAPS)
      return md_fail(context, MD_ERROR_LIMIT, "the recipe gave more than %d maps to write. Stack them",
                     MD_MOST_RESULT_MAPS);
    md_result_map *map = &result->maps[result->map_count];
    map->tensor = field->tensor;
    name_map(fields, field, result, map);
    result->map_count++;
  }
  return MD_OK;
}

static md_status take_apart(md_context *context, const md_dataset *source, int64_t own_sample,
                            const md_fields *fields, md_result *out) {
  found f = {0};
  find_in(&f, source, fields);
  out->image = f.image;
  out->image_count = f.images;
  const void *taken[] = {f.image,
                         f.boxes,
                         f.polygons,
                         f.masks,
                         f.points,
                         f.mask,
                         f.void_mask,
                         f.columns[LABELS],
                         f.columns[SOURCES],
                         f.columns[CROWDS],
                         f.columns[DIFFICULT]};
  memcpy(out->taken, taken, sizeof taken);
  if (f.untyped) return refuse_untyped(context, f.untyped);
  if (!out->image)
    return md_fail(context, MD_ERROR_ARGUMENT, "the recipe must give one image to write, and gave 0");
  if (out->image->ndim != 3 || md_tensor_count(out->image) == 0 ||
      MD_MAX(out->image->shape[1], out->image->shape[2]) > INT32_MAX)
    return md_fail(context, MD_ERROR_ARGUMENT, "cannot write %s as a picture",
                   md_tensor_text(out->image).text);
  out->size = (md_size){(int)out->image->shape[1], (int)out->image->shape[2]};
  const md_tensor *placed[] = {f.boxes, f.polygons, f.masks, f.points, f.mask, f.void_mask};
  for (size_t i = 0; i < MD_COUNT(placed); i++) MD_TRY(check_canvas(context, placed[i], out->size));
  MD_TRY(take_maps(context, fields, out));
  MD_TRY(take_plane(context, f.mask, MD_INT32, out, &out->mask));
  MD_TRY(take_plane(context, f.void_mask, MD_BOOL, out, &out->void_mask));
  out->has = (f.mask ? MD_LOSS_CLASS_MASK : 0) | (f.has_others ? MD_LOSS_OTHER_VALUES : 0);
  int64_t count;
  MD_TRY(count_objects(context, &f, &count));
  if (count >= 0) return take_objects(context, source, own_sample, &f, (int)count, out);
  if (!f.columns[LABELS]) return MD_OK;
  if (column_length(f.columns[LABELS]) != 1)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "the recipe gave %" PRId64 " labels and no boxes; a picture has one class",
                   column_length(f.columns[LABELS]));
  out->has |= MD_LOSS_LABEL;
  return column_at(context, f.columns[LABELS], 0, "labels", &out->label);
}

md_status md_result_open(md_context *context, const md_dataset *source, int64_t own_sample,
                         const md_value *call, md_result *out) {
  *out = (md_result){call};
  md_fields fields;
  MD_TRY(md_fields_open(context, call, &fields));
  md_status status = take_apart(context, source, own_sample, &fields, out);
  md_fields_close(&fields);
  return status;
}

void md_result_close(md_result *result) {
  md_free(result->objects);
  md_polygons_close(&result->polygons);
  md_patches_release(&result->masks);
  md_tensor_release(&result->points);
  md_tensor_release(&result->mask);
  md_tensor_release(&result->void_mask);
}

// `extents` has room for each value up to the largest, and starts empty.
static md_status add_class_objects(md_context *context, md_result *result, md_rect *extents, int32_t largest,
                                   int32_t background, int32_t ignored) {
  const int32_t *values = md_tensor_bytes(&result->mask);
  int width = result->size.width, count = 0;
  for (int y = 0; y < result->size.height; y++)
    for (int x = 0, end; x < width; x = end) {
      const int32_t *row = values + (ptrdiff_t)y * width;
      for (end = x + 1; end < width && row[end] == row[x];) end++;
      if (row[x] < 0 || row[x] == background) continue;
      if (row[x] == ignored) result->has |= MD_LOSS_VOID;
      else extents[row[x]] = md_rect_union(extents[row[x]], (md_rect){x, y, end - x, 1});
    }
  for (int32_t label = 0; label <= largest; label++) count += extents[label].width > 0;
  MD_TRY(md_patches_begin(context, count, result->size, &result->masks));
  if (!(result->objects = md_alloc(context, (size_t)count * sizeof *result->objects))) return MD_ERROR_MEMORY;
  for (int32_t label = 0; label <= largest; label++) {
    md_rect rect = extents[label];
    if (rect.width == 0) continue;
    uint8_t *to = md_patches_place(context, &result->masks, result->count, rect);
    if (!to) return MD_ERROR_MEMORY;
    for (ptrdiff_t y = rect.y; y < rect.y + rect.height; y++)
      for (int x = rect.x; x < rect.x + rect.width; x++) *to++ = values[y * width + x] == label;
    md_result_object *object = &result->objects[result->count];
    *object = (md_result_object){result->count++, label, .has_mask = true};
    mask_bounds(result, object->row, object->box);
    MD_TRY(md_poll(context));
  }
  return MD_OK;
}

md_status md_result_split_mask(md_context *context, md_result *result, int32_t background, int32_t ignored) {
  const int32_t *values = md_tensor_bytes(&result->mask);
  int32_t largest = 0;
  for (size_t i = 0, pixels = md_result_pixels(result); i < pixels; i++)
    largest = values[i] > largest ? values[i] : largest;
  if (largest >= MD_MOST_UNNAMED_CLASSES)
    return md_fail(context, MD_ERROR_ARGUMENT, "the mask has the label %d, which is no class of the data set",
                   largest);
  md_rect *extents = md_alloc_zeroed(context, ((size_t)largest + 1) * sizeof *extents);
  md_status status =
      extents ? add_class_objects(context, result, extents, largest, background, ignored) : MD_ERROR_MEMORY;
  md_free(extents);
  result->has_objects = true;
  result->has &= ~(unsigned)MD_LOSS_CLASS_MASK;
  return status;
}

md_status md_result_paint(md_context *context, const md_result *result, const md_result_object *object,
                          md_easel *easel) {
  int width = result->size.width;
  if (!easel->plane && !(easel->plane = md_alloc_zeroed(context, md_result_pixels(result))))
    return MD_ERROR_MEMORY;
  md_erase_rect(easel->plane, width, easel->rect);
  if (object->has_rings) {
    easel->rect = md_polygons_extent(&result->polygons, object->row);
    return md_polygons_paint(context, &result->polygons, object->row, 1, easel->plane);
  }
  md_rect rect = easel->rect = object->has_mask ? result->masks.storage[object->row].rect : (md_rect){0};
  for (ptrdiff_t y = 0; y < rect.height; y++)
    memcpy(easel->plane + (rect.y + y) * width + rect.x,
           md_patch_pixels(result->masks.storage, object->row) + y * rect.width, (size_t)rect.width);
  return MD_OK;
}

double md_result_unturned_box(const md_result_object *object, double box[4]) {
  double row[5];
  md_box_write(&object->corners, MD_CXCYWHR, row);
  for (int i = 0; i < 4; i++)
    box[i] = round((row[i % 2] + row[2 + i % 2] * (i < 2 ? -0.5 : 0.5)) * 1e3) / 1e3;
  return fmod(fmod(round(-row[4] * 1e3) / 1e3, 360) + 360, 360);
}

void md_result_point(const md_result *result, const md_result_object *object, int joint, double out[3]) {
  int64_t columns = result->points.shape[2];
  const float *point = (const float *)md_tensor_bytes(&result->points) +
                       (object->row * result->points.shape[1] + joint) * columns;
  float visibility = columns == 3 ? point[2] : 2;
  bool shown = visibility > 0 && point[0] >= 0 && point[1] >= 0 && point[0] <= (float)result->size.width &&
               point[1] <= (float)result->size.height;
  out[0] = shown ? md_shortest_decimal(point[0]) : 0;
  out[1] = shown ? md_shortest_decimal(point[1]) : 0;
  out[2] = shown ? md_shortest_decimal(fminf(visibility, 2)) : 0;
}
