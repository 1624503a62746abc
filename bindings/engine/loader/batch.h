// Makes one list of values out of those of many samples. Workers add the rows, in any order and at the same
// time; each picture is computed straight into its place in the batch, or staged for a GPU.
#ifndef MD_LOADER_BATCH_H
#define MD_LOADER_BATCH_H

#include "runtime/core/value.h"
#include "runtime/device/staged.h"
#include "runtime/os/threads.h"
#include "runtime/sample/fields.h"

typedef enum md_collation {
  MD_COLLATE_STACK, // pictures and numbers are stacked; a per-object field is a list with an entry per sample
  MD_COLLATE_PAD, // as that, but per-object fields are padded, and their table gets `counts`. So are pictures
  MD_COLLATE_LIST, // each value of the call is a list with an entry per sample
} md_collation;

// Indexed by md_collation. Ends with NULL.
extern const char *const md_collation_names[];

// A stack is the tensor that holds one picture of every row. If a sample has more pictures than this, the
// rest get buffers of their own and are copied at the end.
enum { MD_BATCH_STACKS = 16 };

// Starts as {collation, heap, rows, launcher, lead, channels_last} with its lock initialised, and is reused.
typedef struct md_batch {
  md_collation collation;
  md_heap *heap;        // for the stacks, so that one pool reuses them whichever worker made them
  md_value *rows;       // provided by the loader: one for each row of a full batch, nil at first
  md_launcher launcher; // without a device for the CPU
  // How many of the first rows are made early, so that no worker idles while the previous batch is being
  // finished. They get buffers of their own, since allocating the stack that early would hold one more batch.
  int lead;
  bool channels_last; // of the stacks of pictures; see layout.h
  md_mutex lock;      // taken only to make a stack
  md_tensor stacks[MD_BATCH_STACKS];
  atomic_bool has_stack[MD_BATCH_STACKS];
} md_batch;

// Refuses a batch of `size` rows like `results` if one of its stacks would be past tensor_bytes.
md_status md_batch_check_size(md_context *context, const md_batch *batch, int size, const md_value *results);
// Computes `results` as the row `row` of a batch of `size`, and takes them over. May be repeated if it fails.
md_status md_batch_add(md_context *context, md_batch *batch, int size, int row, md_value *results);
// Fills `out`, which is nil, once all rows are there. Rows that do not fit together are MD_ERROR_ARGUMENT,
// and `*odd_row` then gets the first that is unlike row 0.
md_status md_batch_finish(md_context *context, md_batch *batch, int size, md_value *out, int *odd_row);
// Makes it ready for the next batch.
void md_batch_clear(md_batch *batch, int size);

// Computes every tensor in `value` that is not staged: into a dense buffer that nothing else refers to, or on
// its GPU.
md_status md_value_detach(md_context *context, md_value *value);

// For collate.c.

// Copies the rows of the lead into the stacks.
md_status md_batch_place_lead(md_context *context, md_batch *batch, int size);
// Gives `*tensor` the data and location of `*other`, which it takes over.
void md_replace_data(md_tensor *tensor, md_tensor *other);
// An uninitialized tensor of `size` rows like `row`, on the batch's heap.
md_status md_batch_new_stack(md_context *context, const md_batch *batch, const md_tensor *row, int size,
                             md_tensor *out);
// Computes `count` tensors into the rows of `stack` from `first_row` on. Every pixel of a batch goes through
// here.
md_status md_store_rows(md_context *context, const md_value *const *tensors, int count,
                        const md_tensor *stack, int first_row);

#endif
