// The values of a result that are neither its image nor its labels: fields and further pictures.
#include "runtime/codec/npy.h"
#include "runtime/core/numbers.h"
#include "runtime/data/positions.h"
#include "runtime/data/records/records.h"
#include "runtime/sample/fields.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_taken(const md_result *result, const md_field *field) {
  for (size_t i = 0; i < MD_COUNT(result->taken); i++)
    if (result->taken[i] && (result->taken[i] == field->value || result->taken[i] == field->tensor))
      return true;
  return false;
}

static bool has_tensor(const md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    if (has_tensor(&value->entries[i].value)) return true;
  return value->kind == MD_VALUE_TENSOR;
}

// Whether a table only holds the sample's values together, as a target does, and is no value itself.
static bool is_holder(const md_fields *fields, const md_field *field) {
  if (field->parent < 0) return true;
  if (field->value->kind != MD_VALUE_TABLE || !is_holder(fields, &fields->all[field->parent])) return false;
  return (!*field->name && field->form != MD_FIELD_NUMBERS) || has_tensor(field->value);
}

// False if no file can hold it.
static bool find_kind(const md_result *result, const md_field *field, md_extra_kind *out) {
  const md_tensor *tensor = field->tensor;
  if (field->role == MD_ROLE_PICTURE || field->role == MD_ROLE_DENSE_MAP) {
    *out = MD_EXTRA_PICTURE;
    return tensor != NULL;
  }
  if (tensor && md_type_has(tensor->meta.type, MD_TRAIT_SPATIAL)) return false;
  *out = field->role == MD_ROLE_PER_OBJECT && result->has_objects ? MD_EXTRA_COLUMN : MD_EXTRA_FIELD;
  return *out == MD_EXTRA_FIELD || md_value_rows(field->value) == result->rows;
}

static bool is_name_used(const md_output *output, const md_extra *extra) {
  for (const md_extra *other = output->extras; other < extra; other++)
    if ((other->kind == MD_EXTRA_COLUMN) == (extra->kind == MD_EXTRA_COLUMN) &&
        strcmp(other->name, extra->name) == 0)
      return true;
  return false;
}

static void name_extra(const md_output *output, const md_field *field, md_extra *extra) {
  const md_dataset *source = output->writer->source;
  const char *name = md_bare_field_name(field->name);
  if (!*name && extra->kind == MD_EXTRA_PICTURE && source->facts.shape == MD_CALL_PICTURE)
    name = source->picture_names.items[0];
  if (!*name) name = extra->kind == MD_EXTRA_PICTURE ? "picture" : "value";
  snprintf(extra->name, sizeof extra->name, "%s", name);
  for (int number = 2; is_name_used(output, extra); number++)
    snprintf(extra->name, sizeof extra->name, "%.100s_%d", name, number);
}

// Whether a field is as the source has it. Of a column that is taken for granted.
static bool is_unchanged(const md_output *output, const md_extra *extra) {
  if (extra->kind == MD_EXTRA_COLUMN)
    return md_name_map_find(&output->writer->source->column_positions, extra->name) >= 0;
  if (extra->kind != MD_EXTRA_FIELD || !output->sample->fields) return false;
  md_string member = {output->context};
  md_string_add_json(&member, extra->name, strlen(extra->name));
  md_string_add(&member, ":");
  md_json_add_value(&member, extra->value);
  bool is_found = strstr(output->sample->fields, md_string_text(&member)) != NULL;
  md_string_release(&member);
  return is_found;
}

// Such a field is true only of the source's picture. It is not lost, and its name then says so.
static void rename_if_stale(md_output *output, md_extra *extra) {
  const md_value *value = extra->kind == MD_EXTRA_COLUMN ? md_value_at(extra->value, 0) : extra->value;
  const md_tensor *tensor = md_value_tensor(extra->value);
  bool is_several = tensor ? tensor->ndim > 1 : value && value->kind == MD_VALUE_TABLE;
  if (value && value->kind == MD_VALUE_STRING) is_several = md_spells_numbers(value->string);
  bool is_placed = is_several
                       ? md_names_shape(extra->name) && !md_names_other_numbers(extra->name)
                       : md_names_coordinate(extra->name) && !(value && value->kind == MD_VALUE_STRING);
  if (!is_placed || md_name_kind_of(extra->name) == MD_NAME_ORIGINAL || !is_unchanged(output, extra) ||
      !md_output_has_moved(output, NULL))
    return;
  snprintf(extra->name, sizeof extra->name, "%.120s", md_path_format("original_%s", extra->name).text);
  output->losses |= MD_LOSS_STALE_FIELDS;
}

static md_status add_extra(md_output *output, const md_field *field) {
  md_extra *extra = &output->extras[output->extra_count];
  *extra = (md_extra){.value = field->value};
  if (!find_kind(&output->result, field, &extra->kind)) {
    output->losses |= MD_LOSS_OTHER_VALUES;
    return MD_OK;
  }
  name_extra(output, field, extra);
  rename_if_stale(output, extra);
  output->extra_count++;
  if (!field->tensor || extra->kind == MD_EXTRA_PICTURE) return MD_OK;
  md_dtype dtype = field->tensor->dtype;
  return md_tensor_dense(output->context, field->tensor,
                         md_dtype_is_float(dtype) ? MD_FLOAT64
                         : dtype == MD_BOOL       ? MD_BOOL
                                                  : MD_INT64,
                         &extra->numbers);
}

md_status md_extras_open(md_output *output) {
  md_fields fields;
  MD_TRY(md_fields_open(output->context, output->result.call, &fields));
  output->extras = md_alloc(output->context, (size_t)fields.count * sizeof *output->extras);
  md_status status = output->extras ? MD_OK : MD_ERROR_MEMORY;
  for (const md_field *field = fields.all + 1; field < fields.all + fields.count && status == MD_OK; field++)
    if (is_holder(&fields, &fields.all[field->parent]) && !is_holder(&fields, field) &&
        !is_taken(&output->result, field))
      status = add_extra(output, field);
  md_fields_close(&fields);
  return status;
}

void md_extras_close(md_output *output) {
  for (int i = 0; i < output->extra_count; i++) md_tensor_release(&output->extras[i].numbers);
  md_free(output->extras);
}

// Adds the elements from `at` on that the dimensions from `dim` on span.
static void add_numbers(md_string *json, const md_extra *extra, int dim, const char *at) {
  const md_tensor *numbers = &extra->numbers;
  if (dim < numbers->ndim) {
    md_string_add(json, "[");
    for (int64_t i = 0; i < numbers->shape[dim] && json->status == MD_OK; i++) {
      if (i > 0) md_string_add(json, ",");
      add_numbers(json, extra, dim + 1, at + i * numbers->strides[dim]);
    }
    md_string_add(json, "]");
  } else if (numbers->dtype == MD_BOOL) {
    md_string_add(json, *at ? "true" : "false");
  } else if (numbers->dtype == MD_INT64) {
    md_string_format(json, "%" PRId64, *(const int64_t *)at);
  } else {
    double value = *(const double *)at;
    bool is_narrow = extra->value->tensor->dtype != MD_FLOAT64 && value == value;
    md_json_add_double(json, is_narrow ? md_shortest_decimal((float)value) : value);
  }
}

void md_extra_add_json(md_string *json, const md_extra *extra, const md_result_object *object) {
  const md_tensor *numbers = &extra->numbers;
  if (!numbers->storage)
    md_json_add_value(json, object ? &extra->value->entries[object->row].value : extra->value);
  else
    add_numbers(json, extra, object != NULL,
                (const char *)md_tensor_bytes(numbers) + (object ? object->row * numbers->strides[0] : 0));
}

// In a column, "" and NaN stand where an object has no such field.
static bool is_blank(const md_extra *extra, const md_result_object *object) {
  const md_tensor *numbers = &extra->numbers;
  if (!numbers->storage) {
    const md_value *value = &extra->value->entries[object->row].value;
    return value->kind == MD_VALUE_STRING && value->length == 0;
  }
  if (numbers->dtype != MD_FLOAT64 || md_tensor_count(numbers) == 0) return false;
  double first =
      *(const double *)((const char *)md_tensor_bytes(numbers) + object->row * numbers->strides[0]);
  return first != first;
}

void md_put_extras(md_json_writer *json, const md_output *output, const md_result_object *object,
                   const char *reserved) {
  MD_EACH(const md_extra, extra, output->extras, output->extra_count) {
    if (extra->kind != (object ? MD_EXTRA_COLUMN : MD_EXTRA_FIELD)) continue;
    if (object && (is_blank(extra, object) || strcmp(extra->name, "area") == 0)) continue; // computed afresh
    md_path name = md_path_format("%s%s", md_is_one_of(extra->name, reserved) ? "source_" : "", extra->name);
    md_extra_add_json(md_json_put(json, name.text), extra, object);
  }
}

static bool is_class_mask(const md_tensor *tensor) {
  return tensor->meta.type == MD_MASK && tensor->ndim == 2;
}

// The source's own file, if the sample is written as it was read.
static const md_source_file *untouched_file(const md_output *output, const md_extra *extra) {
  for (int i = 0; output->packed && i < output->sample->picture_count; i++) {
    const md_source_file *file = &output->sample->pictures[i].file;
    if (strcmp(output->sample->pictures[i].name, extra->name) == 0 &&
        md_image_format_for_name(file->path) != MD_IMAGE_UNKNOWN)
      return file;
  }
  return NULL;
}

// A further picture is what a model should give as often as not, so it is never written with loss.
const char *md_extra_extension(const md_output *output, const md_extra *extra) {
  const md_tensor *tensor = extra->value->tensor;
  const md_source_file *file = untouched_file(output, extra);
  if (file) return md_image_extension(md_image_format_for_name(file->path));
  bool fits_png = (tensor->dtype == MD_UINT8 || tensor->dtype == MD_UINT16) &&
                  (tensor->ndim == 2 || (tensor->ndim == 3 && tensor->shape[0] <= 4));
  return fits_png || is_class_mask(tensor) ? "png" : "npy";
}

md_status md_store_extra_picture(const md_output *output, const md_extra *extra, const char *path) {
  md_context *context = output->context;
  const md_tensor *tensor = extra->value->tensor;
  const md_source_file *file = untouched_file(output, extra);
  md_buffer *bytes = NULL;
  md_status status = file ? md_blame_source(md_source_read(context, file, &bytes))
                     : md_path_has_extension(path, "npy") ? md_npy_encode(context, tensor, &bytes)
                     : is_class_mask(tensor) && tensor->dtype != MD_UINT8
                         ? md_mask_encode(context, tensor, NULL, &bytes)
                         : md_image_encode(context, tensor, &(md_encode_options){MD_IMAGE_PNG}, &bytes);
  return md_store_buffer(output, path, status, &bytes);
}
