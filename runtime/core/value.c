#include "runtime/core/value.h"

#include <string.h>

md_status md_value_set_string(md_context *context, md_value *slot, const char *text, size_t length) {
  char *copy = slot ? md_copy_text(context, text, length) : NULL;
  if (!copy) return MD_ERROR_MEMORY;
  *slot = (md_value){MD_VALUE_STRING, length, .string = copy};
  return MD_OK;
}

md_status md_value_set_text(md_context *context, md_value *slot, const char *text) {
  return md_value_set_string(context, slot, text, strlen(text));
}

md_tensor *md_value_set_tensor(md_context *context, md_value *slot) {
  md_tensor *tensor = slot ? md_alloc_zeroed(context, sizeof *tensor) : NULL;
  if (tensor) *slot = (md_value){MD_VALUE_TENSOR, .tensor = tensor};
  return tensor;
}

md_entry *md_value_add_entry(md_context *context, md_value *table) {
  md_entry *entries = md_grow(context, table->entries, table->length + 1, sizeof *entries);
  if (!entries) return NULL;
  table->entries = entries;
  entries[table->length] = (md_entry){0};
  return &entries[table->length++];
}

md_value *md_value_append(md_context *context, md_value *list) {
  md_entry *entry = md_value_add_entry(context, list);
  if (!entry) return NULL;
  entry->key = md_integer((int64_t)list->length);
  return &entry->value;
}

md_value *md_value_field(md_context *context, md_value *table, const char *name) {
  md_entry *entry = md_value_add_entry(context, table);
  if (!entry) return NULL;
  if (md_value_set_string(context, &entry->key, name, strlen(name)) == MD_OK) return &entry->value;
  table->length--;
  return NULL;
}

md_value *md_value_find(const md_value *table, const char *name) {
  if (!table || table->kind != MD_VALUE_TABLE) return NULL;
  for (size_t i = 0; i < table->length; i++) {
    const md_value *key = &table->entries[i].key;
    if (key->kind == MD_VALUE_STRING && strcmp(key->string, name) == 0) return &table->entries[i].value;
  }
  return NULL;
}

md_value *md_value_at(const md_value *list, size_t position) {
  if (!list || list->kind != MD_VALUE_TABLE || position >= list->length) return NULL;
  md_entry *entry = &list->entries[position];
  bool in_place = entry->key.kind == MD_VALUE_INTEGER && entry->key.integer == (int64_t)position + 1;
  return in_place ? &entry->value : NULL;
}

md_tensor *md_value_tensor(const md_value *value) {
  return value && value->kind == MD_VALUE_TENSOR ? value->tensor : NULL;
}

bool md_value_is_list(const md_value *value) {
  if (value->kind != MD_VALUE_TABLE) return false;
  for (size_t i = 0; i < value->length; i++)
    if (!md_value_at(value, i)) return false;
  return true;
}

// On failure `out` holds what was copied so far.
static md_status copy_into(md_context *context, const md_value *value, md_value *out) {
  switch (value->kind) {
  case MD_VALUE_STRING: return md_value_set_string(context, out, value->string, value->length);
  case MD_VALUE_TENSOR:
    if (!md_value_set_tensor(context, out)) return MD_ERROR_MEMORY;
    return md_tensor_clone(context, value->tensor, out->tensor);
  case MD_VALUE_TABLE:
    *out = md_table();
    for (size_t i = 0; i < value->length; i++) {
      md_entry *entry = md_value_add_entry(context, out);
      if (!entry) return MD_ERROR_MEMORY;
      MD_TRY(copy_into(context, &value->entries[i].key, &entry->key));
      MD_TRY(copy_into(context, &value->entries[i].value, &entry->value));
    }
    return MD_OK;
  default: *out = *value; return MD_OK;
  }
}

md_status md_value_copy(md_context *context, const md_value *value, md_value *out) {
  md_status status = copy_into(context, value, out);
  if (status != MD_OK) md_value_release(out);
  return status;
}

void md_value_release(md_value *value) {
  if (value->kind == MD_VALUE_STRING) {
    md_free(value->string);
  } else if (value->kind == MD_VALUE_TENSOR) {
    md_tensor_release(value->tensor);
    md_free(value->tensor);
  } else if (value->kind == MD_VALUE_TABLE) {
    for (size_t i = 0; i < value->length; i++) {
      md_value_release(&value->entries[i].key);
      md_value_release(&value->entries[i].value);
    }
    md_free(value->entries);
  }
  *value = (md_value){0};
}
