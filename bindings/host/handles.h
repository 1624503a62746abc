// What the functions of moondog.h share: the insides of samples, errors, and options that may grow.
#ifndef MD_HOST_HANDLES_H
#define MD_HOST_HANDLES_H

#include "bindings/engine/interpreter/interpreter.h"
#include "bindings/host/moondog.h"
#include "runtime/core/value.h"

struct mdog_sample {
  md_context context; // its own, so that a sample can outlive what made it and go to another thread
  md_value values;    // always a table
  md_status status;   // the first failure in building it; the context has the message
  int depth;          // of the open tables, each the last entry of the one around it
  bool has_index;     // from mdog_next_index
  int64_t index;
  bool copies;       // it takes no loans
  md_buffer **loans; // the host's memory that went into it
  size_t loan_count;
};

// An mdog_value is an md_value.
static inline const md_value *md_value_inside(const mdog_value *value) { return (const md_value *)value; }
static inline const mdog_value *md_value_handle(const md_value *value) { return (const mdog_value *)value; }

// An empty sample with the heap and limits of `context`. To hand values to the host, move a list into
// `values` and call md_value_export on it.
void md_sample_init(mdog_sample *sample, const md_context *context);
void md_sample_release(mdog_sample *sample);
// Where the next value goes, or NULL if the sample has failed.
md_value *md_sample_slot(mdog_sample *sample, const char *key);
// Sets `*slot` to a tensor over the host's memory. `given` is in full, with its strides. `release` is called
// on `owner`, unless it is NULL, when nothing refers to the memory any more, which is at once on failure.
md_status md_sample_borrow(mdog_sample *sample, md_value *slot, const mdog_tensor *given,
                           void (*release)(void *owner), void *owner);
// Reads a host's description into one that is in full.
md_status md_read_tensor(md_context *context, const mdog_tensor *given, mdog_tensor *out);

// Computes every tensor in `value`, and leaves it dense in a buffer that nothing else refers to.
md_status md_value_export(md_context *context, md_value *value);

// Fills `error`, which may be NULL, unless `status` is MD_OK. `traceback` may be NULL.
mdog_status md_report(mdog_error *error, md_status status, const char *message, const char *traceback);
// The same with a formatted message.
mdog_status md_report_that(mdog_error *error, md_status status, const char *format, ...) MD_PRINTF(3);

// Copies a host's struct, which starts with its `struct_size` and may be older or newer than ours, into the
// `size` bytes of `known`. NULL gives all defaults. `name` is its type, for messages.
mdog_status md_read_struct(const void *given, void *known, size_t size, const char *name, mdog_error *error);

// `given` may be NULL. The result is for a guest, and has no way to be cancelled yet.
mdog_status md_read_options(const mdog_options *given, md_interpreter_options *options, mdog_error *error);

#endif
