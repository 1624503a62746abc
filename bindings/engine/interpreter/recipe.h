// A recipe in an interpreter: loading it with its parameters, and calling it on one sample.
//
// Here samples and copies count from 0. Lua and the command line show them from 1. Epochs are always from 0.
#ifndef MD_INTERPRETER_RECIPE_H
#define MD_INTERPRETER_RECIPE_H

#include "bindings/engine/interpreter/interpreter.h"
#include "runtime/data/dataset.h"

// What the results are for. Recipes read it as md.context().output.
typedef enum md_recipe_output { MD_OUTPUT_TENSORS, MD_OUTPUT_PICTURES } md_recipe_output;

// The data set behind md.context(). A recipe sees one split of it at a time, that of the sample in hand, so
// that no validation picture can be drawn into a training one.
typedef struct md_recipe_data {
  md_dataset_split split; // the one that it sees while it loads
  // Fills `call`, which is nil, with an untransformed sample, and leaves it nil on failure. May be NULL.
  md_status (*read)(md_context *context, void *user, int64_t index, md_value *call);
  void *user; // must last for as long as the recipe is called, as must the splits
  const md_class *classes;
  int class_count;
  const md_dataset_split *splits;
  int split_count;
  bool has_binary_masks;
} md_recipe_data;

// These two are only in builds with MD_DATASETS.

// The split that stands for a data set: its largest training split, or else its largest one.
const md_dataset_split *md_main_split(const md_dataset *dataset);
// It does not retain `dataset`. Its `split` is md_main_split's.
md_recipe_data md_recipe_data_of(md_dataset *dataset);

// Nothing that it points to is needed after loading, except as md_recipe_data says.
typedef struct md_recipe_source {
  const char *name; // a file, or else a built-in recipe. With `text`, only what messages call it.
  const char *text; // Lua source, or NULL
  size_t length;
  const md_value *parameters; // a table by name; may be NULL
  uint64_t seed;              // of what the recipe draws while it loads
  md_recipe_output output;
  md_recipe_data data;
  bool keeps_bytes; // tensors are wanted as uint8
} md_recipe_source;

// All zero is none.
typedef struct md_recipe {
  md_interpreter *interpreter;
  int reference; // in the registry
} md_recipe;

// Which sample is in hand. The four numbers key its random stream.
typedef struct md_sample_place {
  uint64_t seed;
  int64_t epoch;
  int64_t index;
  int64_t copy;
  const char *path; // may be NULL
  // Only for a whole batch, whose `index` is its own number and so does not tell the split.
  const md_dataset_split *batch_split;
} md_sample_place;

// These two fail as md_interpreter_call does, leaving the message and its traceback (or nil) on the stack.

// On failure `*out` is untouched, and recipes that were loaded earlier work as before.
md_status md_recipe_load(md_interpreter *interpreter, const md_recipe_source *source, md_recipe *out);
// `call` and `*results`, which is nil, are lists of values. Plans stay plans. With `place` NULL the random
// stream carries on, and md.context() names no sample.
md_status md_recipe_call(const md_recipe *recipe, const md_sample_place *place, const md_value *call,
                         md_value *results);
void md_recipe_release(md_recipe *recipe);
// Has calls give the answer of a function of lua/moondog/inspect/inquiries.lua, such as "trace", until it is
// set to NULL. The name must last that long.
void md_recipe_inquire(const md_recipe *recipe, const char *inquiry);

// Pops such a failure into the context's message, and gives `status`.
md_status md_recipe_pop_failure(md_interpreter *interpreter, md_status status);

// For callers that work on the Lua stack; both may raise. The first makes `place` the sample in hand (its
// random stream, md.context() and the return type) until the next one, and the second pushes the callable.
void md_recipe_enter(lua_State *L, const md_recipe *recipe, const md_sample_place *place);
void md_recipe_push(lua_State *L, const md_recipe *recipe);

// Replaces the recipe's callable by what a function of a Lua module makes of it. A failure's message goes to
// the interpreter's context.
md_status md_recipe_wrap(const md_recipe *recipe, const char *module, const char *function);

// Reads the recipe `name` once, for several interpreters to load. `*text`, which the caller frees by md_free,
// is NULL for a built-in one.
md_status md_recipe_read(md_context *context, const char *name, char **text, size_t *length);

// Adds "NAME=VALUE" to `parameters`, a table or nil. A value is a number, true, false, a list (1,2 or {1,2}
// or [1,2]) or else a string, which may be quoted. A later setting of a name replaces an earlier one.
md_status md_parse_setting(md_context *context, const char *setting, md_value *parameters);

#endif
