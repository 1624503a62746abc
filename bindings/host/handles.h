// What the functions of moondog.h share: the insides of samples, errors, and options that may grow.
#ifndef MD_HOST_HANDLES_H
#define MD_HOST_HANDLES_H

#include "bindings/host/interpreter.h"
#include "bindings/host/moondog.h"
#include "runtime/core/value.h"

struct mdog_sample {
  md_context context; // its own, so that a sample can outlive what made it and go to another thread
  md_value values;    // always a table
  md_status status;   // the first failure in building it; the context has the message
  int depth;          // of the open tables, each the last entry of the one around it
  bool has_index;     // from mdog_next_index
  int64_t index;
  md_buffer **loans; // the host's memory that went into it
  size_t loan_count;
};

// An mdog_value is an md_value.
static inline const md_value *md_value_inside(const mdog_value *value) { return (const md_value *)value; }
static inline const mdog_value *md_value_handle(const md_value *value) { return (const mdog_value *)value; }

// An empty sample with the heap and limits of `context`. Sets its message and gives NULL without memory.
// To hand values to the host, move a list into `values` and call md_value_export on it.
mdog_sample *md_sample_new(md_context *context);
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
