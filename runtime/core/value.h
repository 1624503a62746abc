// A sample outside Lua: nil, booleans, numbers, strings, tensors and tables of them. Data sets give these,
// writers and batches take them, and hosts exchange them with recipes.
//
// The values of a call, such as (image, target), are a list: a table with the keys 1 to n, whose values may
// be nil. A value owns all that is in it. All zero is nil.
#ifndef MD_CORE_VALUE_H
#define MD_CORE_VALUE_H

#include "runtime/core/tensor.h"

typedef enum md_value_kind {
  MD_VALUE_NIL,
  MD_VALUE_BOOLEAN,
  MD_VALUE_INTEGER,
  MD_VALUE_NUMBER,
  MD_VALUE_STRING,
  MD_VALUE_TENSOR,
  MD_VALUE_TABLE,
} md_value_kind;

typedef struct md_entry md_entry;

typedef struct md_value {
  md_value_kind kind;
  size_t length; // a string's bytes, a table's entries
  union {
    bool boolean;
    int64_t integer;
    double number;
    char *string; // with a NUL after it
    md_tensor *tensor;
    md_entry *entries;
  };
} md_value;

struct md_entry {
  md_value key;
  md_value value;
};

static inline md_value md_boolean(bool value) { return (md_value){MD_VALUE_BOOLEAN, .boolean = value}; }
static inline md_value md_integer(int64_t value) { return (md_value){MD_VALUE_INTEGER, .integer = value}; }
static inline md_value md_number(double value) { return (md_value){MD_VALUE_NUMBER, .number = value}; }
static inline md_value md_table(void) { return (md_value){.kind = MD_VALUE_TABLE}; }

// Those that give a pointer set the message and give NULL when memory runs out.

// `slot` is nil, or NULL from a failed md_value_append or md_value_field, so that those calls can be nested.
md_status md_value_set_string(md_context *context, md_value *slot, const char *text, size_t length);
md_status md_value_set_text(md_context *context, md_value *slot, const char *text);
// Gives an empty tensor for the caller to fill.
md_tensor *md_value_set_tensor(md_context *context, md_value *slot);

// Each adds an entry whose value is nil. It stays where it is until the table next grows.
md_entry *md_value_add_entry(md_context *context, md_value *table);
md_value *md_value_append(md_context *context, md_value *list);
md_value *md_value_field(md_context *context, md_value *table, const char *name);

// NULL if `table` is NULL, is no table, or has no such entry. Positions count from 0.
md_value *md_value_find(const md_value *table, const char *name);
md_value *md_value_at(const md_value *list, size_t position);
// NULL unless `value` is a tensor.
md_tensor *md_value_tensor(const md_value *value);
bool md_value_is_list(const md_value *value);

// A deep copy with independent tensors.
md_status md_value_copy(md_context *context, const md_value *value, md_value *out);
// Leaves `value` nil.
void md_value_release(md_value *value);

#endif
