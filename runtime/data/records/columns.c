// A record's `target` has its objects column by column, as a recipe gets them. The intake reads them one by
// one. What is made here lives in an arena, and shares the strings and tables of the record.
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"
#include "runtime/geometry/polygons.h"

#include <stdlib.h>

static md_value text_value(const char *text) {
  return (md_value){MD_VALUE_STRING, strlen(text), .string = (char *)text};
}

// An empty table with room for `most` entries.
static md_value new_table(md_arena *memory, size_t most) {
  return (md_value){MD_VALUE_TABLE, .entries = md_arena_alloc(memory, most * sizeof(md_entry))};
}

static void put(md_value *table, md_value key, md_value value) {
  if (table->entries) table->entries[table->length++] = (md_entry){key, value};
}

static void append(md_value *list, md_value value) {
  put(list, md_integer((int64_t)list->length + 1), value);
}

static void set(md_value *table, md_value key, md_value value) {
  md_value *earlier = key.kind == MD_VALUE_STRING ? md_value_find(table, key.string) : NULL;
  if (earlier) *earlier = value;
  else put(table, key, value);
}

// ---- Tensors as lists

static md_value list_elements(md_arena *memory, const md_tensor *dense, int dim, const char *at) {
  if (dim == dense->ndim)
    return dense->dtype == MD_BOOL    ? md_boolean(*at)
           : dense->dtype == MD_INT64 ? md_integer(*(const int64_t *)at)
                                      : md_number(*(const double *)at);
  md_value list = new_table(memory, (size_t)dense->shape[dim]);
  for (int64_t i = 0; list.entries && i < dense->shape[dim]; i++)
    append(&list, list_elements(memory, dense, dim + 1, at + i * dense->strides[dim]));
  return list;
}

static md_value group_vertices(md_arena *memory, const md_tensor *polygons, md_value vertices) {
  md_polygons index;
  md_polygons_read_index(polygons, &index);
  md_value objects = new_table(memory, (size_t)index.objects);
  for (int object = 0; object < index.objects && *memory->status == MD_OK; object++) {
    md_value rings = new_table(memory, (size_t)(index.first_ring[object + 1] - index.first_ring[object]));
    for (int r = index.first_ring[object]; r < index.first_ring[object + 1]; r++) {
      md_value ring = new_table(memory, (size_t)(index.first_vertex[r + 1] - index.first_vertex[r]));
      for (int v = index.first_vertex[r]; v < index.first_vertex[r + 1]; v++)
        append(&ring, vertices.entries[v].value);
      append(&rings, ring);
    }
    append(&objects, rings);
  }
  return objects;
}

static md_value without_tensors(md_arena *memory, const md_value *value) {
  if (value->kind == MD_VALUE_TABLE) {
    md_value table = new_table(memory, value->length);
    MD_EACH(const md_entry, entry, value->entries, value->length)
      put(&table, entry->key, without_tensors(memory, &entry->value));
    return table;
  }
  const md_tensor *tensor = md_value_tensor(value);
  if (!tensor || *memory->status != MD_OK) return *value;
  md_dtype dtype = md_dtype_is_float(tensor->dtype) ? MD_FLOAT64
                   : tensor->dtype == MD_BOOL       ? MD_BOOL
                                                    : MD_INT64;
  md_tensor dense = {0};
  *memory->status = md_tensor_dense(memory->context, tensor, dtype, &dense);
  md_value list =
      *memory->status == MD_OK ? list_elements(memory, &dense, 0, md_tensor_bytes(&dense)) : md_table();
  md_tensor_release(&dense);
  return tensor->meta.type == MD_POLYGONS ? group_vertices(memory, tensor, list) : list;
}

// ---- Columns as objects

static bool is_named(const md_value *key, const char *name) {
  return key->kind == MD_VALUE_STRING && strcmp(key->string, name) == 0;
}

static md_value key_in_object(const md_value *key) {
  return is_named(key, "boxes")     ? text_value("box")
         : is_named(key, "labels")  ? text_value("label")
         : is_named(key, "iscrowd") ? text_value("crowd")
                                    : *key;
}

static bool is_column(const md_value *key, const md_value *value) {
  return key->kind == MD_VALUE_STRING && md_value_is_list(value) &&
         strncmp(key->string, "per_image_", strlen("per_image_")) != 0;
}

static void refuse_length(md_arena *memory, md_value *record, const char *name, size_t length, size_t count) {
  bool is_usual = md_is_one_of(name, "boxes labels polygons keypoints iscrowd difficult area");
  md_path message =
      md_path_format("its target has %zu objects, and `%s` for %zu%s", count, name, length,
                     is_usual ? "" : ". What describes the whole picture is named per_image_NAME");
  if (count == 1 && length == 4 && strcmp(name, "boxes") == 0)
    message =
        md_path_format("its target has 1 object, and 4 entries in `boxes`. A single box is a row of its own");
  set(record, text_value("error"), text_value(md_arena_text(memory, message.text)));
}

static int compare_keys(const void *first, const void *second) {
  const md_value *a = &((const md_entry *)first)->key, *b = &((const md_entry *)second)->key;
  return a->kind == MD_VALUE_STRING && b->kind == MD_VALUE_STRING ? strcmp(a->string, b->string)
                                                                  : (int)a->kind - (int)b->kind;
}

static void spread(md_arena *memory, const md_value *target, const md_value *own_fields, md_value *record) {
  const md_value *labels = md_value_find(target, "labels"),
                 *counted = labels ? labels : md_value_find(target, "boxes");
  size_t count = counted && counted->kind == MD_VALUE_TABLE ? counted->length : 0;
  size_t field_count = own_fields && own_fields->kind == MD_VALUE_TABLE ? own_fields->length : 0;
  md_value objects = new_table(memory, count), fields = new_table(memory, field_count + target->length);
  for (size_t i = 0; i < count; i++) append(&objects, new_table(memory, target->length));
  for (size_t i = 0; i < field_count; i++)
    put(&fields, own_fields->entries[i].key, own_fields->entries[i].value);
  if (*memory->status != MD_OK) return;
  if (counted && !md_value_is_list(counted))
    set(record, text_value("error"),
        text_value("its target's `labels` and `boxes` must be lists, with a row for each object"));
  MD_EACH(const md_entry, entry, target->entries, target->length) {
    const md_value *key = &entry->key, *value = &entry->value;
    if (!counted || !is_column(key, value)) {
      set(is_named(key, "mask") || is_named(key, "label") ? record : &fields, *key, *value);
    } else if (value->length != count) {
      refuse_length(memory, record, key->string, value->length, count);
    } else {
      md_value name = key_in_object(key);
      for (size_t i = 0; i < count; i++) put(&objects.entries[i].value, name, value->entries[i].value);
    }
  }
  qsort(fields.entries, fields.length, sizeof *fields.entries,
        compare_keys); // fingerprints depend on their order
  set(record, text_value("fields"), fields);
  if (counted) set(record, text_value("objects"), objects);
}

md_value md_spread_target(md_builder *builder, md_arena *memory, const md_value *record) {
  enum { ADDED_KEYS = 5 }; // label, mask, objects, fields and error
  const md_value *target = md_value_find(record, "target");
  if (target && (target->kind != MD_VALUE_TABLE || md_value_find(record, "objects"))) target = NULL;
  if (!target && !md_value_tensor(md_value_find(record, "label"))) return *record;
  md_value result = new_table(memory, record->length + ADDED_KEYS);
  MD_EACH(const md_entry, entry, record->entries, record->length)
    if (&entry->value != target)
      put(&result, entry->key,
          is_named(&entry->key, "label") ? without_tensors(memory, &entry->value) : entry->value);
  if (!target) return result;
  const md_tensor *boxes = md_value_tensor(md_value_find(target, "boxes"));
  if (boxes && boxes->meta.type == MD_BOXES) builder->box_format = boxes->meta.format;
  md_value lists = without_tensors(memory, target);
  if (*memory->status == MD_OK) spread(memory, &lists, md_value_find(record, "fields"), &result);
  return result;
}
