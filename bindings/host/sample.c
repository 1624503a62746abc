// Building samples, and reading them.
#include "bindings/host/runtime.h"

#include <inttypes.h>

void md_sample_init(mdog_sample *sample, const md_context *context) {
  *sample = (mdog_sample){.values = md_table()};
  sample->context.heap = md_heap_retain(context->heap);
  sample->context.cpu = context->cpu;
  sample->context.limits = context->limits;
}

mdog_sample *mdog_sample_new(mdog_runtime *runtime) {
  md_context context;
  if (runtime) md_context_init_on(&context, runtime->own.heap);
  else if (md_context_init(&context, NULL) != MD_OK) return NULL;
  if (runtime) context.limits = runtime->own.limits;
  mdog_sample *sample = md_alloc(&context, sizeof *sample);
  if (sample) md_sample_init(sample, &context);
  md_context_release(&context);
  return sample;
}

void mdog_sample_clear(mdog_sample *sample) {
  if (!sample) return;
  md_value_release(&sample->values);
  while (sample->loan_count > 0) md_buffer_release(sample->loans[--sample->loan_count]);
  sample->values = md_table();
  sample->status = MD_OK;
  sample->depth = 0;
  sample->has_index = false;
}

void md_sample_release(mdog_sample *sample) {
  mdog_sample_clear(sample);
  md_free((void *)sample->loans);
  sample->loans = NULL;
  md_context_release(&sample->context);
}

void mdog_sample_free(mdog_sample *sample) {
  if (sample) md_sample_release(sample);
  md_free(sample);
}

mdog_status mdog_sample_check(const mdog_sample *sample, mdog_error *error) {
  if (!sample) return md_report(error, MD_ERROR_MEMORY, "the sample is NULL: no memory for it?", NULL);
  if (sample->status == MD_OK && sample->depth > 0)
    return md_report(error, MD_ERROR_ARGUMENT, "the sample has a table that was opened and not closed", NULL);
  return md_report(error, sample->status, sample->context.message, NULL);
}

// ---- Building

static bool is_usable(const mdog_sample *sample) { return sample && sample->status == MD_OK; }

// One more than the last positive key. Positions are mostly in order, so that this looks at one entry.
static int64_t next_position(const md_value *table) {
  for (size_t i = table->length; i-- > 0;) {
    const md_value *key = &table->entries[i].key;
    if (key->kind == MD_VALUE_INTEGER && key->integer > 0) return (int64_t)((uint64_t)key->integer + 1);
  }
  return 1;
}

md_value *md_sample_slot(mdog_sample *sample, const char *key) {
  if (!is_usable(sample)) return NULL;
  md_value *table = &sample->values, *slot = NULL;
  for (int i = 0; i < sample->depth; i++) table = &table->entries[table->length - 1].value;
  if (key) {
    slot = md_value_field(&sample->context, table, key);
  } else {
    int64_t position = sample->has_index ? sample->index : next_position(table);
    slot = md_value_append(&sample->context, table);
    if (slot) table->entries[table->length - 1].key = md_integer(position);
    sample->has_index = false;
  }
  if (!slot) sample->status = MD_ERROR_MEMORY;
  return slot;
}

static void add(mdog_sample *sample, const char *key, md_value value) {
  md_value *slot = md_sample_slot(sample, key);
  if (slot) *slot = value;
}

void mdog_add_nil(mdog_sample *sample, const char *key) { add(sample, key, (md_value){0}); }
void mdog_add_boolean(mdog_sample *sample, const char *key, bool value) {
  add(sample, key, md_boolean(value));
}
void mdog_add_integer(mdog_sample *sample, const char *key, int64_t value) {
  add(sample, key, md_integer(value));
}
void mdog_add_number(mdog_sample *sample, const char *key, double value) {
  add(sample, key, md_number(value));
}

void mdog_add_string(mdog_sample *sample, const char *key, const char *text, size_t length) {
  md_value *slot = md_sample_slot(sample, key);
  if (!slot) return;
  if (length > PTRDIFF_MAX || (!text && length > 0))
    sample->status = md_fail(&sample->context, MD_ERROR_ARGUMENT, "a string is NULL, or its length negative");
  else sample->status = md_value_set_string(&sample->context, slot, text, length);
}

void mdog_add_tensor(mdog_sample *sample, const char *key, const mdog_tensor *tensor) {
  md_value *slot = md_sample_slot(sample, key);
  if (!slot) return;
  mdog_tensor given;
  sample->status = md_read_tensor(&sample->context, tensor, &given);
  if (sample->status == MD_OK) sample->status = md_sample_borrow(sample, slot, &given, NULL, NULL);
}

static int depth_of(const md_value *value) {
  int deepest = 0;
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++) {
    int depth = depth_of(&value->entries[i].value);
    if (depth > deepest) deepest = depth;
  }
  return deepest + (value->kind == MD_VALUE_TABLE);
}

static bool may_nest(mdog_sample *sample, int depth) {
  if (!is_usable(sample)) return false;
  int64_t limit = sample->context.limits.sample_depth;
  if (sample->depth + depth > limit)
    sample->status =
        md_fail(&sample->context, MD_ERROR_LIMIT,
                "the sample has tables nested past the limit of %" PRId64 " (sample_depth)", limit);
  return is_usable(sample);
}

void mdog_add_value(mdog_sample *sample, const char *key, const mdog_value *value) {
  const md_value *source = value ? md_value_inside(value) : &(const md_value){0};
  if (!may_nest(sample, depth_of(source))) return;
  md_value copy = {0}; // made first, since adding to a sample moves its own values
  sample->status = md_value_copy(&sample->context, source, &copy);
  if (sample->status == MD_OK) sample->status = md_value_export(&sample->context, &copy);
  md_value *slot = md_sample_slot(sample, key);
  if (slot) *slot = copy;
  else md_value_release(&copy);
}

void mdog_open_table(mdog_sample *sample, const char *key) {
  if (may_nest(sample, 1)) add(sample, key, md_table());
  if (is_usable(sample)) sample->depth++;
}

void mdog_close_table(mdog_sample *sample) {
  if (!is_usable(sample)) return;
  if (sample->depth > 0) sample->depth--;
  else sample->status = md_fail(&sample->context, MD_ERROR_ARGUMENT, "mdog_close_table: no table is open");
}

void mdog_next_index(mdog_sample *sample, int64_t index) {
  if (!sample) return;
  sample->has_index = true;
  sample->index = index;
}

// ---- Reading

const mdog_value *mdog_values(const mdog_sample *sample) {
  return is_usable(sample) ? md_value_handle(&sample->values) : NULL;
}

mdog_kind mdog_kind_of(const mdog_value *value) {
  return value ? (mdog_kind)md_value_inside(value)->kind : MDOG_NIL;
}

size_t mdog_length(const mdog_value *value) { return value ? md_value_inside(value)->length : 0; }

static const md_entry *entry_at(const mdog_value *table, size_t position) {
  bool exists = mdog_kind_of(table) == MDOG_TABLE && position < mdog_length(table);
  return exists ? &md_value_inside(table)->entries[position] : NULL;
}

const mdog_value *mdog_at(const mdog_value *table, size_t position) {
  const md_entry *entry = entry_at(table, position);
  return entry ? md_value_handle(&entry->value) : NULL;
}

const mdog_value *mdog_key_at(const mdog_value *table, size_t position) {
  const md_entry *entry = entry_at(table, position);
  return entry ? md_value_handle(&entry->key) : NULL;
}

const mdog_value *mdog_field(const mdog_value *table, const char *name) {
  return name ? md_value_handle(md_value_find(md_value_inside(table), name)) : NULL;
}

bool mdog_get_boolean(const mdog_value *value) {
  return mdog_kind_of(value) == MDOG_BOOLEAN && md_value_inside(value)->boolean;
}

int64_t mdog_get_integer(const mdog_value *value) {
  return mdog_kind_of(value) == MDOG_INTEGER ? md_value_inside(value)->integer : 0;
}

double mdog_get_number(const mdog_value *value) {
  return mdog_kind_of(value) == MDOG_NUMBER ? md_value_inside(value)->number
                                            : (double)mdog_get_integer(value);
}

const char *mdog_get_string(const mdog_value *value) {
  return mdog_kind_of(value) == MDOG_STRING ? md_value_inside(value)->string : NULL;
}
