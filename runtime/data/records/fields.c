// The fields and further pictures of samples. The index keeps fields as JSON, which is compact and takes any
// value. The recipe gets a picture's fields as they are, and the objects' as columns.
#include "runtime/sample/fields.h"
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"
#include "runtime/ops/decode.h"

#include <math.h>

#define PER_IMAGE "per_image_"
#define PER_INSTANCE "per_instance_"

// Each becomes a tensor in every sample, so a table of thousands of columns would only exhaust the memory.
enum { MOST_COLUMNS = 1024 };

// What a target has by itself.
static const char label_names[] =
    "boxes labels source_index polygons masks keypoints mask iscrowd difficult label";

static bool starts_with(const char *name, const char *prefix) {
  return strncmp(name, prefix, strlen(prefix)) == 0;
}

const char *md_bare_field_name(const char *name) {
  return name + (starts_with(name, PER_IMAGE)      ? strlen(PER_IMAGE)
                 : starts_with(name, PER_INSTANCE) ? strlen(PER_INSTANCE)
                                                   : 0);
}

// ---- Storing

static bool is_among(const char *name, const char *words) {
  size_t length = strlen(name);
  for (const char *at = words; length > 0 && (at = strstr(at, name)); at += length)
    if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
  return false;
}

// Bool, int64 or float64 for numbers and for lists of them, and else MD_DTYPE_COUNT.
static md_dtype dtype_of(const md_value *value, bool may_be_list) {
  if (value->kind == MD_VALUE_BOOLEAN) return MD_BOOL;
  if (value->kind == MD_VALUE_INTEGER) return MD_INT64;
  if (value->kind == MD_VALUE_NUMBER) return MD_FLOAT64;
  if (!may_be_list || !md_value_is_list(value) || value->length == 0) return MD_DTYPE_COUNT;
  md_dtype widest = MD_BOOL;
  for (size_t i = 0; i < value->length; i++) {
    md_dtype own = dtype_of(&value->entries[i].value, false);
    widest = MD_MAX(widest, own);
  }
  return widest;
}

static void note_column(md_builder *builder, const char *name, const md_value *value) {
  md_dataset *dataset = builder->dataset;
  int64_t *position = md_name_map_at(&builder->kept, &dataset->column_positions, name);
  md_column own = {name, dtype_of(value, true), value->kind == MD_VALUE_TABLE ? (int64_t)value->length : 0};
  if (*position < 0) {
    if (dataset->column_count == MOST_COLUMNS)
      md_build_fail(builder, "objects have over %d fields", MOST_COLUMNS);
    *position = dataset->column_count;
    own.name = md_build_keep(builder, name);
    MD_APPEND(&builder->kept, dataset->columns, dataset->column_count, own);
  }
  if (builder->status != MD_OK) return;
  md_column *column = &dataset->columns[*position];
  column->dtype = column->width == own.width ? MD_MAX(column->dtype, own.dtype) : MD_DTYPE_COUNT;
  column->filled++;
}

static void add_members(md_builder *builder, md_string *json, const md_value *table, const char *known,
                        bool of_object) {
  for (size_t i = 0; table && table->kind == MD_VALUE_TABLE && i < table->length; i++) {
    const md_value *key = &table->entries[i].key, *value = &table->entries[i].value;
    if (key->kind != MD_VALUE_STRING) {
      md_build_error(builder, "broken records", "has a value without a name");
      return;
    }
    if (*known && (is_among(key->string, known) || strcmp(key->string, "fields") == 0)) continue;
    if (value->kind == MD_VALUE_TENSOR)
      md_build_error(builder, "broken records", "the field `%s` is a tensor; give its :tolist()",
                     key->string);
    if (value->kind == MD_VALUE_NUMBER && !isfinite(value->number)) continue;
    md_string_add(json, json->length ? "," : "{");
    md_json_add_value(json, key);
    md_string_add(json, ":");
    md_json_add_value(json, value);
    if (of_object) note_column(builder, key->string, value);
    else *md_name_map_at(&builder->kept, &builder->dataset->field_names, key->string) = 0;
  }
}

static const char *keep_fields(md_builder *builder, const md_value *table, const char *known,
                               bool of_object) {
  md_string json = {builder->context};
  add_members(builder, &json, table, known, of_object);
  if (*known) add_members(builder, &json, md_value_find(table, "fields"), "", of_object);
  if (json.length == 0 && json.status == MD_OK) return NULL;
  md_string_add(&json, "}");
  return md_keep_string(&builder->kept, &json);
}

void md_build_sample_fields(md_builder *builder, const md_value *table, const char *known) {
  builder->dataset->samples[builder->place.sample].fields = keep_fields(builder, table, known, false);
}

void md_build_object_fields(md_builder *builder, md_object *object, const md_value *table,
                            const char *known) {
  object->fields = keep_fields(builder, table, known, true);
  builder->dataset->column_rows++;
}

void md_build_further_picture(md_builder *builder, const char *name, md_source_file file) {
  md_dataset *dataset = builder->dataset;
  md_sample *sample = &dataset->samples[builder->place.sample];
  if (!*name || is_among(name, label_names) || strcmp(name, "image") == 0) {
    md_build_error(builder, "broken records", "a further picture cannot be called \"%s\"", name);
    return;
  }
  size_t known = 0;
  while (known < dataset->picture_names.count && strcmp(dataset->picture_names.items[known], name) != 0)
    known++;
  if (known == MOST_COLUMNS) md_build_fail(builder, "further pictures have over %d names", MOST_COLUMNS);
  if (known == dataset->picture_names.count) md_names_add(&builder->kept, &dataset->picture_names, name);
  if (builder->status != MD_OK) return;
  md_further_picture picture = {dataset->picture_names.items[known], file};
  MD_APPEND(&builder->kept, sample->pictures, sample->picture_count, picture);
  if (file.archive || file.bytes || !*file.path) return;
  md_build_input(builder, MD_INPUT_FILE, file.path);
  if (md_is_file(file.path)) md_build_input(builder, MD_INPUT_FOLDER, md_path_parent(file.path).text);
}

// ---- Handing over

md_status md_read_further_picture(md_context *context, const md_further_picture *picture, md_value *slot) {
  md_tensor *image = md_value_set_tensor(context, slot);
  if (!image) return MD_ERROR_MEMORY;
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, &picture->file, &bytes));
  // A further picture is often no photograph, so only what is stored like one becomes RGB.
  bool is_jpeg = md_image_format_of(bytes->data, bytes->size) == MD_IMAGE_JPEG;
  md_decode_options options = {is_jpeg ? MD_MODE_RGB : MD_MODE_UNCHANGED, picture->file.path, .lazy = true};
  md_status status = md_image_decode(context, bytes, &options, image);
  md_buffer_release(bytes);
  MD_TRY(status);
  // Steps on colour must leave measurements alone. Those in files often have holes, so they are not blended.
  md_type type = md_type_by_name(picture->name);
  bool is_flow = type == MD_FLOW && image->shape[0] == 2 && md_dtype_is_float(image->dtype);
  if (type == MD_DENSE_MAP || is_flow) image->meta = (md_meta){.type = type, .sparse = true};
  return MD_OK;
}

static md_value *add_named(md_context *context, md_value *target, const char *prefix, const char *name,
                           bool needs_prefix) {
  needs_prefix = (needs_prefix && !starts_with(name, prefix)) || is_among(name, label_names) ||
                 md_value_find(target, name);
  return md_value_field(context, target, needs_prefix ? md_path_format("%s%s", prefix, name).text : name);
}

static md_status parse_fields(md_context *context, const char *json, md_value *out) {
  return json ? md_json_parse_value(context, "fields", (md_span){json, strlen(json)}, out) : MD_OK;
}

static void move(md_value *from, md_value *to) {
  *to = *from;
  *from = (md_value){0};
}

// Beside objects a list could be theirs, so its name must say that it is the picture's. One that is named
// like coordinates keeps its name, and transforms then refuse to leave it stale.
static md_status add_picture_fields(md_context *context, const md_dataset *dataset, md_value *fields,
                                    md_value *target) {
  MD_EACH(md_entry, entry, fields->entries, fields->length) {
    const char *name = entry->key.string;
    bool is_placed = md_name_kind_of(name) >= MD_NAME_BOXES;
    bool is_unclear = !dataset->lacks_objects && entry->value.kind == MD_VALUE_TABLE && !is_placed;
    md_value *slot = dataset->lacks_objects && strcmp(name, "labels") == 0
                         ? md_value_field(context, target, name)
                         : add_named(context, target, PER_IMAGE, name, is_unclear);
    if (!slot) return MD_ERROR_MEMORY;
    move(&entry->value, slot);
  }
  return MD_OK;
}

static void store_number(const md_value *value, md_dtype dtype, void *place) {
  if (!value) md_cast_row(dtype, place, MD_FLOAT64, &(double){dtype == MD_FLOAT64 ? NAN : 0}, 1);
  else if (value->kind == MD_VALUE_BOOLEAN) md_cast_row(dtype, place, MD_BOOL, &value->boolean, 1);
  else md_cast_row(dtype, place, value->kind == MD_VALUE_INTEGER ? MD_INT64 : MD_FLOAT64, &value->integer, 1);
}

static md_status new_column(md_context *context, md_value *slot, md_dtype dtype, int64_t count, int64_t width,
                            char **data) {
  md_tensor *tensor = md_value_set_tensor(context, slot);
  if (!tensor) return MD_ERROR_MEMORY;
  MD_TRY(md_tensor_zeros(context, dtype, width ? 2 : 1, (int64_t[]){count, width}, tensor));
  tensor->meta.type = MD_PER_INSTANCE;
  *data = md_tensor_bytes(tensor);
  return MD_OK;
}

// Such as `face_box` or `landmarks`. Three numbers are a point in space.
static bool holds_coordinates(const md_column *column) {
  bool are_rows =
      column->dtype == MD_DTYPE_COUNT ? column->width > 0 : column->width >= 2 && column->width != 3;
  return are_rows && md_type_has(md_type_by_name(column->name), MD_TRAIT_COORDINATES);
}

// Numbers become a tensor, with NaN where an object has none. All else becomes a list, with "" there.
static md_status add_column(md_context *context, const md_dataset *dataset, const md_column *column,
                            md_value *rows, int64_t count, md_value *target) {
  // Coordinates stay plain under their own name, so that transforms refuse to leave them stale.
  bool is_placed = holds_coordinates(column);
  md_value *slot =
      add_named(context, target, PER_INSTANCE, column->name, column->dtype == MD_DTYPE_COUNT && !is_placed);
  if (!slot) return MD_ERROR_MEMORY;
  if (column->dtype == MD_DTYPE_COUNT) {
    *slot = md_table();
    for (int64_t i = 0; i < count; i++) {
      md_value *given = md_value_find(&rows[i], column->name), *element = md_value_append(context, slot);
      if (given && element) move(given, element);
      else MD_TRY(md_value_set_text(context, element, ""));
    }
    return MD_OK;
  }
  md_dtype dtype =
      column->dtype == MD_INT64 && column->filled < dataset->column_rows ? MD_FLOAT64 : column->dtype;
  char *data;
  MD_TRY(new_column(context, slot, dtype, count, column->width, &data));
  if (is_placed) md_value_tensor(slot)->meta.type = MD_TENSOR;
  for (int64_t i = 0; i < count; i++) {
    const md_value *given = md_value_find(&rows[i], column->name);
    for (int64_t at = 0; at < MD_MAX(column->width, 1); at++, data += md_dtype_size(dtype))
      store_number(column->width ? md_value_at(given, (size_t)at) : given, dtype, data);
  }
  return MD_OK;
}

static md_status add_columns(md_context *context, const md_dataset *dataset, const md_sample *sample,
                             md_value *target) {
  md_object *const *objects = dataset->objects + sample->first_object;
  int64_t count = sample->object_count;
  char *crowds;
  if (dataset->has_crowds) {
    MD_TRY(new_column(context, md_value_field(context, target, "iscrowd"), MD_INT64, count, 0, &crowds));
    for (int64_t i = 0; i < count; i++) ((int64_t *)crowds)[i] = objects[i]->crowd;
  }
  if (dataset->column_count == 0) return MD_OK;
  md_value *rows = md_alloc_zeroed(context, (size_t)count * sizeof *rows);
  md_status status = rows ? MD_OK : MD_ERROR_MEMORY;
  for (int64_t i = 0; i < count && status == MD_OK; i++)
    status = parse_fields(context, objects[i]->fields, &rows[i]);
  for (int i = 0; i < dataset->column_count && status == MD_OK; i++)
    status = add_column(context, dataset, &dataset->columns[i], rows, count, target);
  for (int64_t i = 0; rows && i < count; i++) md_value_release(&rows[i]);
  md_free(rows);
  return status;
}

md_status md_add_fields(md_context *context, const md_dataset *dataset, const md_sample *sample,
                        md_value *target) {
  const char *label_name = dataset->lacks_objects ? "label" : "image_label";
  if (sample->has_label)
    MD_TRY(md_put_label(context, dataset, sample, md_value_field(context, target, label_name)));
  for (int i = 0; i < sample->picture_count; i++)
    MD_TRY(md_read_further_picture(context, &sample->pictures[i],
                                   md_value_field(context, target, sample->pictures[i].name)));
  MD_TRY(add_columns(context, dataset, sample, target));
  md_value fields = {0};
  md_status status = parse_fields(context, sample->fields, &fields);
  if (status == MD_OK && fields.length > 0) status = add_picture_fields(context, dataset, &fields, target);
  md_value_release(&fields);
  return status;
}
