// Lists the fields of an md_value for the classifier.
#include "runtime/sample/fields.h"

#include "runtime/geometry/polygons.h"

md_field_form md_value_form(const md_value *value) {
  if (value->kind == MD_VALUE_TENSOR) return MD_FIELD_TENSOR;
  if (value->kind == MD_VALUE_STRING || value->kind == MD_VALUE_NIL) return MD_FIELD_TEXT;
  if (value->kind != MD_VALUE_TABLE) return MD_FIELD_NUMBER;
  if (!md_value_is_list(value)) return MD_FIELD_TABLE;
  for (size_t i = 0; i < value->length; i++) {
    const md_value *element = &value->entries[i].value;
    if (element->kind == MD_VALUE_TABLE || md_value_form(element) != MD_FIELD_NUMBER) return MD_FIELD_LIST;
  }
  return MD_FIELD_NUMBERS;
}

int64_t md_value_rows(const md_value *value) {
  const md_tensor *tensor = md_value_tensor(value);
  if (!tensor) return value->kind == MD_VALUE_TABLE ? (int64_t)value->length : 1;
  if (tensor->meta.type == MD_POLYGONS) return md_polygons_count(tensor);
  return tensor->ndim > 0 ? tensor->shape[0] : 1;
}

static bool has_fields(const md_value *value, md_field_form form) {
  for (size_t i = 0; form == MD_FIELD_LIST && i < value->length; i++)
    if (value->entries[i].value.kind >= MD_VALUE_TENSOR) return true;
  return form == MD_FIELD_TABLE;
}

// Counts the fields, and writes them unless `out->all` is NULL.
static void list_fields(const md_value *value, const md_value *key, int parent, md_fields *out) {
  int position = out->count++;
  md_field_form form = md_value_form(value);
  if (out->all)
    out->all[position] = (md_field){
        .parent = parent,
        .name = key->kind == MD_VALUE_STRING ? key->string : "",
        .index = key->kind == MD_VALUE_INTEGER ? key->integer : 0,
        .form = form,
        .length = value->kind == MD_VALUE_TABLE ? (int64_t)value->length : 0,
        .tensor = md_value_tensor(value),
        .value = value,
    };
  if (parent >= 0 && !has_fields(value, form)) return;
  for (size_t i = 0; i < value->length; i++)
    if (value->entries[i].value.kind != MD_VALUE_NIL)
      list_fields(&value->entries[i].value, &value->entries[i].key, position, out);
}

md_status md_fields_open(md_context *context, const md_value *call, md_fields *out) {
  const md_value no_key = {0};
  md_fields counted = {0};
  list_fields(call, &no_key, -1, &counted);
  *out = (md_fields){md_alloc(context, (size_t)counted.count * sizeof *out->all)};
  if (!out->all) return MD_ERROR_MEMORY;
  list_fields(call, &no_key, -1, out);
  md_classify(out->all, out->count, false);
  return MD_OK;
}

void md_fields_close(md_fields *fields) {
  md_free(fields->all);
  *fields = (md_fields){0};
}
