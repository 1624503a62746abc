// md_batch_finish: walks the rows of a batch side by side, and joins the values that stand in the same place.
#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/padding.h"
#include "runtime/core/numbers.h"
#include "runtime/core/range.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct collator {
  md_context *context;
  md_batch *batch;
  int size;
  int odd_row;
  md_fields fields; // of the first row
  int next_field;
  char path[160]; // of the values in hand: "value 2.boxes"
} collator;

// One value from each row.
typedef md_value *const *column;

static md_text describe(const md_value *value) {
  static const char *const kinds[] = {"nil", "a boolean", "a number", "a number", "a string"};
  if (value->kind == MD_VALUE_TENSOR) return md_tensor_text(value->tensor);
  md_text text;
  if (value->kind != MD_VALUE_TABLE) snprintf(text.text, sizeof text.text, "%s", kinds[value->kind]);
  else snprintf(text.text, sizeof text.text, "a table with %zu entries", value->length);
  return text;
}

static md_status refuse(collator *c, column values, int row, const char *advice) {
  c->odd_row = row;
  return md_fail(c->context, MD_ERROR_ARGUMENT,
                 "%s is %s, but %s in the first sample of its batch. %s, or choose the collation \"list\"",
                 c->path[0] ? c->path : "the result", describe(values[row]).text, describe(values[0]).text,
                 advice);
}

static bool is_number(const md_value *value) {
  return value->kind == MD_VALUE_INTEGER || value->kind == MD_VALUE_NUMBER;
}

static bool is_same_key(const md_value *a, const md_value *b) {
  if (a->kind != b->kind) return false;
  if (a->kind == MD_VALUE_STRING)
    return a->length == b->length && memcmp(a->string, b->string, a->length) == 0;
  if (a->kind == MD_VALUE_BOOLEAN) return a->boolean == b->boolean;
  return a->kind == MD_VALUE_INTEGER ? a->integer == b->integer : a->number == b->number;
}

// NULL if there is none. The search starts at `position`, since rows mostly have their fields in one order.
static md_value *find_field(const md_value *table, const md_value *key, size_t position) {
  for (size_t i = 0; i < table->length; i++) {
    md_entry *entry = &table->entries[(position + i) % table->length];
    if (is_same_key(&entry->key, key)) return &entry->value;
  }
  return NULL;
}

static bool has_unnamed_keys_of(const md_value *table, const md_value *other) {
  for (size_t i = 0; i < other->length; i++) {
    const md_value *key = &other->entries[i].key;
    if (key->kind != MD_VALUE_STRING && !find_field(table, key, i)) return false;
  }
  return true;
}

// Whether they agree in dtype, and in shape but for the `first` and the `last` few dimensions.
static bool is_like(const md_tensor *a, const md_tensor *b, int first, int last) {
  for (int i = first; a->ndim == b->ndim && i < a->ndim - last; i++)
    if (a->shape[i] != b->shape[i]) return false;
  return a->dtype == b->dtype && a->ndim == b->ndim;
}

// Gives each staged tensor in `value` a place of its own on the GPU.
static md_status place_apart(collator *c, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(place_apart(c, &value->entries[i].value));
  md_tensor *tensor = md_value_tensor(value), placed = {0};
  if (!tensor || !md_tensor_is_staged(tensor)) return MD_OK;
  MD_TRY(
      md_launcher_place(c->context, &c->batch->launcher, (const md_tensor *[]){tensor}, 1, false, &placed));
  md_replace_data(tensor, &placed);
  return MD_OK;
}

// A value may be NULL, for a sample that lacks the field, and its entry is then false.
static md_status join_as_list(collator *c, column values, md_value *out) {
  *out = md_table();
  for (int row = 0; row < c->size; row++) {
    md_value *slot = md_value_append(c->context, out);
    if (!slot) return MD_ERROR_MEMORY;
    *slot = values[row] ? *values[row] : md_boolean(false);
    if (values[row]) *values[row] = (md_value){0};
  }
  MD_TRY(md_value_detach(c->context, out));
  return place_apart(c, out);
}

static md_status new_vector(collator *c, md_dtype dtype, md_value *out) {
  if (!md_value_set_tensor(c->context, out)) return MD_ERROR_MEMORY;
  return md_tensor_new(c->context, dtype, 1, &(int64_t){c->size}, out->tensor);
}

static md_status join_scalars(collator *c, column values, md_value *out) {
  md_dtype dtype = is_number(values[0]) ? MD_INT64 : MD_BOOL;
  for (int row = 0; row < c->size; row++)
    if (values[row]->kind == MD_VALUE_NUMBER) dtype = MD_FLOAT64;
  MD_TRY(new_vector(c, dtype, out));
  char *target = md_tensor_bytes(out->tensor);
  for (int row = 0; row < c->size; row++) {
    md_value_kind kind = values[row]->kind;
    md_dtype own = kind == MD_VALUE_NUMBER ? MD_FLOAT64 : kind == MD_VALUE_INTEGER ? MD_INT64 : MD_BOOL;
    md_cast_row(dtype, target + row * md_dtype_size(dtype), own, &values[row]->integer, 1);
  }
  return MD_OK;
}

// The stack that the workers have already filled with these, or NULL.
static const md_tensor *filled_stack(const collator *c, column values) {
  const md_storage *storage = values[0]->tensor->storage;
  for (int row = 1; row < c->size; row++)
    if (values[row]->tensor->storage != storage) return NULL;
  for (int i = 0; i < MD_BATCH_STACKS; i++)
    if (c->batch->stacks[i].storage == storage) return &c->batch->stacks[i];
  return NULL;
}

static bool are_staged(const collator *c, column values) {
  for (int row = 0; row < c->size; row++)
    if (!md_tensor_is_staged(values[row]->tensor)) return false;
  return true;
}

static md_status place_together(collator *c, column values, md_tensor *stack) {
  const md_tensor **rows = (const md_tensor **)md_alloc(c->context, (size_t)c->size * sizeof(void *));
  if (!rows) return MD_ERROR_MEMORY;
  for (int row = 0; row < c->size; row++) rows[row] = values[row]->tensor;
  md_status status = md_launcher_place(c->context, &c->batch->launcher, rows, (size_t)c->size, true, stack);
  md_free((void *)rows);
  return status;
}

static bool has_picture(const md_fields *fields) {
  for (int i = 0; i < fields->count; i++)
    if (fields->all[i].role == MD_ROLE_PICTURE) return true;
  return false;
}

// How many of its last dimensions may differ among the samples: a picture's sides, if they are padded.
static int free_sides(const collator *c, const md_field *field) {
  bool is_raster =
      field->role == MD_ROLE_PICTURE || field->role == MD_ROLE_DENSE_MAP || field->type == MD_MASK;
  return c->batch->collation == MD_COLLATE_PAD && is_raster && field->tensor->ndim >= 2 ? 2 : 0;
}

static md_status join_as_stack(collator *c, column values, const md_field *field, md_value *out) {
  const md_tensor *first = values[0]->tensor;
  bool is_ragged = false;
  for (int row = 1; row < c->size; row++) {
    const md_tensor *own = values[row]->tensor;
    if (is_like(own, first, 0, 0) && own->meta.type == first->meta.type) continue;
    if (c->batch->launcher.device || !is_like(own, first, 0, free_sides(c, field)) ||
        own->meta.type != first->meta.type)
      return refuse(c, values, row,
                    c->batch->collation == MD_COLLATE_PAD || c->batch->launcher.device
                        ? "Give all samples one size, as T.Resize { 224, 224 } does"
                        : "Give all samples one size, as T.Resize { 224, 224 } does, or pad pictures by the "
                          "collation \"pad\"");
    is_ragged = true;
  }
  md_tensor *stack = md_value_set_tensor(c->context, out);
  if (!stack) return MD_ERROR_MEMORY;
  const md_tensor *filled = filled_stack(c, values);
  if (is_ragged) {
    MD_TRY(md_pad_rows(c->context, c->batch, (const md_value *const *)values, c->size, field, stack));
  } else if (filled) {
    md_tensor_view(filled, stack);
  } else if (are_staged(c, values)) {
    MD_TRY(place_together(c, values, stack));
  } else {
    MD_TRY(md_batch_new_stack(c->context, c->batch, first, c->size, stack));
    MD_TRY(md_store_rows(c->context, (const md_value *const *)values, c->size, stack, 0));
  }
  md_meta_assign(&stack->meta, &first->meta);
  for (int row = 1; row < c->size; row++) md_range_join(&stack->meta.range, &values[row]->tensor->meta.range);
  stack->meta.semantic = field->type == MD_MASK && (!field->is_untyped || field->role == MD_ROLE_DENSE_MAP);
  // With one more dimension, a batch recipe could take the matrices beside the pictures for pictures too.
  if (first->meta.type == MD_TENSOR && field->role != MD_ROLE_PICTURE && field->role != MD_ROLE_DENSE_MAP &&
      has_picture(&c->fields))
    stack->meta.stands_for = field->is_untyped ? field->type : MD_PER_IMAGE;
  return MD_OK;
}

// `counts` is nil until the first field of a table has been padded.
static md_status note_counts(collator *c, column values, md_value *counts) {
  bool is_first = counts->kind == MD_VALUE_NIL;
  if (is_first) MD_TRY(new_vector(c, MD_INT64, counts));
  int64_t *known = md_tensor_bytes(counts->tensor);
  for (int row = 0; row < c->size; row++) {
    int64_t count = md_value_rows(values[row]);
    if (!is_first && count != known[row]) {
      c->odd_row = row;
      return md_fail(c->context, MD_ERROR_ARGUMENT,
                     "%s has %" PRId64 " rows, and the sample has %" PRId64 " objects", c->path, count,
                     known[row]);
    }
    known[row] = count;
  }
  return MD_OK;
}

static md_status join_padded(collator *c, column values, const md_field *field, md_value *counts,
                             md_value *out) {
  for (int row = 1; field->tensor && row < c->size; row++)
    if (!is_like(values[row]->tensor, field->tensor, 1, free_sides(c, field)))
      return refuse(c, values, row, "Give all samples one size");
  MD_TRY(note_counts(c, values, counts));
  if (!md_value_set_tensor(c->context, out)) return MD_ERROR_MEMORY;
  MD_TRY(md_pad_rows(c->context, c->batch, (const md_value *const *)values, c->size, field, out->tensor));
  out->tensor->meta.stands_for = md_type_has(field->type, MD_TRAIT_SPATIAL) ? field->type : MD_PER_INSTANCE;
  if (field->tensor && md_type_has(field->tensor->meta.type, MD_TRAIT_COORDINATES)) { // for drawing them
    out->tensor->meta.format = field->tensor->meta.format;
    out->tensor->meta.canvas = field->tensor->meta.canvas;
  }
  return MD_OK;
}

// The number of objects that the typed fields of a table have, or -1 if there is none.
static int64_t count_objects(const md_value *table) {
  for (size_t i = 0; i < table->length; i++) {
    const md_tensor *tensor = md_value_tensor(&table->entries[i].value);
    if (tensor && md_has_object_rows(tensor)) return md_value_rows(&table->entries[i].value);
  }
  return -1;
}

static bool may_have_object_rows(const md_field *field) {
  return field->role == MD_ROLE_PER_OBJECT || field->is_undecided;
}

md_status md_batch_check_size(md_context *context, const md_batch *batch, int size, const md_value *results) {
  md_fields fields;
  if (batch->collation == MD_COLLATE_LIST) return MD_OK;
  MD_TRY(md_fields_open(context, results, &fields));
  md_status status = MD_OK;
  for (int i = 0; i < fields.count && status == MD_OK; i++) {
    const md_tensor *row = may_have_object_rows(&fields.all[i]) ? NULL : fields.all[i].tensor;
    if (row && md_tensor_count(row) * md_dtype_size(row->dtype) > context->limits.tensor_bytes / size)
      status = md_fail(context, MD_ERROR_LIMIT,
                       "a batch of %d times %s is past the limit of %" PRId64
                       " bytes (tensor_bytes). Choose a smaller batch size",
                       size, md_tensor_text(row).text, context->limits.tensor_bytes);
  }
  md_fields_close(&fields);
  return status;
}

static bool are_alike_tensors(const collator *c, column values) {
  for (int row = 0; row < c->size; row++)
    if (!md_value_tensor(values[row]) || !is_like(values[row]->tensor, values[0]->tensor, 0, 0)) return false;
  return true;
}

// What a tensor or table of the first row means. They are asked for in the order in which they are listed.
static const md_field *meaning_of(collator *c, const md_value *value) {
  while (c->fields.all[c->next_field].value != value) c->next_field++;
  return &c->fields.all[c->next_field];
}

static md_status join_tables(collator *c, column values, md_value *out);

static md_status join(collator *c, column values, md_value *out) {
  for (int row = 1; row < c->size; row++)
    if (values[row]->kind != values[0]->kind && !(is_number(values[row]) && is_number(values[0])))
      return refuse(c, values, row, "Return the same kinds of values for every sample");
  switch (values[0]->kind) {
  case MD_VALUE_NIL: return MD_OK;
  case MD_VALUE_STRING: return join_as_list(c, values, out);
  case MD_VALUE_TENSOR: return join_as_stack(c, values, meaning_of(c, values[0]), out);
  case MD_VALUE_TABLE: return join_tables(c, values, out);
  default: return join_scalars(c, values, out);
  }
}

static void extend_path(collator *c, size_t length, const md_value *key) {
  char *end = c->path + length;
  size_t room = sizeof c->path - length;
  if (key->kind == MD_VALUE_STRING) snprintf(end, room, ".%s", key->string);
  else if (key->kind != MD_VALUE_INTEGER) snprintf(end, room, "[...]");
  else snprintf(end, room, length ? "[%" PRId64 "]" : "value %" PRId64, key->integer);
}

// Tensors of an undecided field that differ in length. They can be padded if there is a row for each object.
static md_status pad_undecided(collator *c, column tables, column values, const md_field *field,
                               md_value *counts, md_value *out) {
  for (int row = 0; row < c->size; row++) {
    if (md_value_rows(values[row]) == count_objects(tables[row])) continue;
    c->odd_row = row;
    return md_fail(
        c->context, MD_ERROR_ARGUMENT,
        "%s is %s, which cannot be stacked with those of the other samples, and has no row for each "
        "object to be padded by. " MD_HOW_TO_MARK,
        c->path, describe(values[row]).text);
  }
  return join_padded(c, values, field, counts, out);
}

// `values` has NULL for each row that lacks the field.
static md_status join_field(collator *c, column tables, column values, md_value *counts, md_value *out) {
  bool is_listed = c->batch->collation == MD_COLLATE_LIST;
  for (int row = 0; row < c->size; row++) is_listed |= !values[row];
  if (is_listed) return join_as_list(c, values, out);
  if (values[0]->kind != MD_VALUE_TENSOR && values[0]->kind != MD_VALUE_TABLE) return join(c, values, out);

  const md_field *field = meaning_of(c, values[0]);
  bool is_sure = field->role == MD_ROLE_PER_OBJECT || (field->is_undecided && field->is_labels);
  if (c->batch->collation == MD_COLLATE_PAD && md_can_pad((const md_value *const *)values, c->size)) {
    if (is_sure) return join_padded(c, values, field, counts, out);
    if (field->is_undecided && field->tensor)
      return are_alike_tensors(c, values) ? join(c, values, out)
                                          : pad_undecided(c, tables, values, field, counts, out);
  }
  // Beside typed objects, what may be theirs is a list in every batch, also where the lengths happen to
  // agree.
  bool is_beside_typed = count_objects(tables[0]) >= 0;
  bool is_flat = !field->tensor || field->tensor->ndim <= 2;
  if (is_beside_typed && (is_sure || (field->is_undecided && is_flat))) return join_as_list(c, values, out);
  bool may_vary = may_have_object_rows(field) ||
                  (field->role == MD_ROLE_PER_PICTURE && c->fields.all[field->parent].holds_objects);
  return may_vary && !are_alike_tensors(c, values) ? join_as_list(c, values, out) : join(c, values, out);
}

// Every key that any of the tables has. `fields` has room for a column.
static md_status join_fields(collator *c, column tables, md_value **fields, md_value *counts, md_value *out) {
  size_t path_length = strlen(c->path);
  for (int owner = 0; owner < c->size; owner++) {
    for (size_t i = 0; i < tables[owner]->length; i++) {
      const md_value *key = &tables[owner]->entries[i].key;
      if (owner > 0 && find_field(out, key, i)) continue;
      for (int row = 0; row < c->size; row++) fields[row] = find_field(tables[row], key, i);
      md_entry *entry = md_value_add_entry(c->context, out);
      if (!entry) return MD_ERROR_MEMORY;
      MD_TRY(md_value_copy(c->context, key, &entry->key));
      extend_path(c, path_length, key);
      MD_TRY(join_field(c, tables, fields, counts, &entry->value));
    }
  }
  c->path[path_length] = '\0';
  return MD_OK;
}

static md_status add_counts(collator *c, md_value *counts, md_value *table) {
  if (md_value_find(table, "counts"))
    return md_fail(c->context, MD_ERROR_ARGUMENT, "%s has a field \"counts\", and padding needs that name",
                   c->path);
  md_value *slot = md_value_is_list(table) ? md_value_append(c->context, table)
                                           : md_value_field(c->context, table, "counts");
  if (!slot) return MD_ERROR_MEMORY;
  *slot = *counts;
  *counts = (md_value){0};
  return MD_OK;
}

static md_status join_tables(collator *c, column values, md_value *out) {
  for (int row = 1; row < c->size; row++)
    if (!has_unnamed_keys_of(values[row], values[0]) || !has_unnamed_keys_of(values[0], values[row]))
      return refuse(c, values, row, "Return as many values for every sample");
  md_value **fields = (md_value **)md_alloc(c->context, (size_t)c->size * sizeof(void *)), counts = {0};
  if (!fields) return MD_ERROR_MEMORY;
  *out = md_table();
  md_status status = join_fields(c, values, fields, &counts, out);
  if (status == MD_OK && counts.kind != MD_VALUE_NIL) status = add_counts(c, &counts, out);
  md_value_release(&counts);
  md_free((void *)fields);
  return status;
}

md_status md_batch_finish(md_context *context, md_batch *batch, int size, md_value *out, int *odd_row) {
  MD_TRY(md_batch_place_lead(context, batch, size));
  collator c = {context, batch, size};
  MD_TRY(md_fields_open(context, &batch->rows[0], &c.fields));
  md_value **rows = (md_value **)md_alloc(context, (size_t)size * sizeof(void *));
  for (int row = 0; rows && row < size; row++) rows[row] = &batch->rows[row];
  md_status status = rows ? join_tables(&c, rows, out) : MD_ERROR_MEMORY;
  md_free((void *)rows);
  md_fields_close(&c.fields);
  if (status == MD_OK) status = md_launcher_run(context, &batch->launcher);
  if (status != MD_OK) md_value_release(out);
  *odd_row = c.odd_row;
  return status;
}
