// Plans: pixels that are described and not yet computed. A plan is a step over other plans, and so on down to
// sources or to settled pixels (those that are computed and stored). Its value never changes, so any number
// of tensors and plans may share it, and the steps form a graph without cycles.
//
// An operation extends a plan through an md_chain, with the md_add_ functions of steps/. Each step is an
// md_step_class (step.h) over the kernels. When the pixels are read, graph.c finds the rectangle that each
// step must make and the results that several steps read, route.c lays out the steps between those, fusion.c
// joins some, and execute.c runs them in strips. sparse.c is a shortcut for instance masks, which are mostly
// 0.
#ifndef MD_PLAN_PLAN_H
#define MD_PLAN_PLAN_H

#include "runtime/plan/step.h"

// A plan is settled before any path through it grows longer, which bounds recursion and the memory that it
// holds on to.
#define MD_MAX_CHAIN 32

// Where settled pixels are. Strides are in bytes.
typedef struct md_pixels {
  md_buffer *buffer;
  int64_t offset;
  int64_t frame_stride;
  int64_t plane_stride;
  int64_t row_stride;
  int64_t column_stride;
} md_pixels;

typedef struct md_plan {
  md_deferred deferred;
  md_raster raster;
  md_pixels pixels;          // once settled
  const md_step_class *step; // NULL once settled, and then the fields below are unused
  void *params;
  struct md_plan *input;
  struct md_plan *operands[MD_MAX_OPERANDS];
  int operand_count;
  const md_location *location; // where it runs
  int depth;
  atomic_int readers; // how many pending steps read it
  bool was_run;       // it has been computed for a reader without being kept
  size_t node_index;  // in the graph that last held it
  bool is_absorbed;   // see md_plan_absorb
} md_plan;

// The plan behind a tensor's storage, or NULL if the storage is settled.
md_plan *md_pending_plan(const md_tensor *tensor);
// A new reference to a plan of the tensor's values as they are now. It has two or more dimensions.
md_status md_plan_of(md_context *context, const md_tensor *tensor, md_plan **out);
md_status md_raster_of(md_context *context, const md_tensor *tensor, md_raster *raster);
// Computes the pixels and keeps them, in place of the steps.
md_status md_plan_settle(md_context *context, md_plan *plan);

static inline md_plan *md_plan_retain(md_plan *plan) {
  return plan ? (md_plan *)md_deferred_retain(&plan->deferred) : NULL;
}

static inline void md_plan_release(md_plan *plan) {
  if (plan) md_deferred_release(&plan->deferred);
}

// Says that a new step does the work of `plan`'s last one, on the same inputs. `plan` is then most likely a
// temporary that nobody will read, so it no longer counts as a reader, which would have them computed whole.
// It stays valid.
void md_plan_absorb(md_plan *plan);
// The bytes of a pending plan's `params`, with their tail.
size_t md_plan_params_size(const md_plan *plan);

// Builds a plan. After a failure the other calls do nothing and md_chain_end reports it, so only that one
// needs checking, and it must always be called:
//
//   md_chain chain = md_chain_begin(context, image);
//   md_add_window(&chain, rect);
//   return md_chain_end(&chain, out);
typedef struct md_chain {
  md_context *context;
  md_status status;
  md_raster raster;      // of the result so far
  md_plan *plan;         // the result so far
  const md_tensor *like; // gives the result its leading dimensions and its type
  md_plan *operands[MD_MAX_OPERANDS];
  int operand_count;
  bool changed;
} md_chain;

// `tensor` has two or more dimensions, and outlives the chain.
md_chain md_chain_begin(md_context *context, const md_tensor *tensor);
// For a chain whose first step is a source. It ends in a plain C x H x W tensor.
md_chain md_chain_empty(md_context *context);

// Gives the next step another tensor of two or more dimensions to read, as it is now.
// A step has at most MD_MAX_OPERANDS.
void md_chain_operand(md_chain *chain, const md_tensor *tensor);
// The same for a plan, of which the chain takes a reference of its own.
void md_chain_operand_plan(md_chain *chain, md_plan *plan);
// Adds a step, with a copy of `params`. The step takes over any references in them, even on failure.
// A source replaces all that came before it.
void md_chain_add(md_chain *chain, const md_step_class *step, md_raster output, void *params, size_t size);
// The same for parameters that end in a flexible array: `tail` is copied after their first `size` bytes.
void md_chain_add_with_tail(md_chain *chain, const md_step_class *step, md_raster output, void *params,
                            size_t size, const void *tail, size_t tail_size);
// Records a failure, unless there is one already: md_chain_fail(chain, md_fail(...)).
void md_chain_fail(md_chain *chain, md_status status);

md_status md_chain_end(md_chain *chain, md_tensor *out);

#endif
