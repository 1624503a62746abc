// One thread's share of a job: an interpreter with the recipes loaded.
#ifndef MD_LOADER_WORKER_H
#define MD_LOADER_WORKER_H

#include "bindings/engine/interpreter/spares.h"
#include "bindings/engine/loader/feed.h"
#include "runtime/text/text.h"

typedef struct md_worker {
  md_interpreter interpreter;
  md_spares *spares;
  md_feed *feed;
  const md_served *served; // the job's
  bool awaits_sampler;     // until the recipes have loaded
  md_recipe recipe;
  md_recipe batch_recipe;
  // Of the picture in hand, as it was read. The origin is what the placements of its results have.
  md_size source_size;
  uint64_t source_origin;
  // What the recipe has read, if the job asks. They grow until their user empties them.
  bool notes_reads;
  md_string files_read;    // as md_note_reads gives them
  md_string samples_drawn; // each an int64_t, from 1
} md_worker;

// `worker` never moves, and must be closed even if this fails. `batch_recipe` may be NULL.
md_status md_worker_open(md_worker *worker, const md_job *job, const md_recipe_source *batch_recipe,
                         md_feed *feed, md_failure *failure);
void md_worker_close(md_worker *worker);

// Does something with a recipe's results, within the sample's time limit. When it runs out of memory, garbage
// is collected and it is called once more.
typedef md_status (*md_consumer)(md_context *context, void *user, md_value *results);

// Reads a sample, calls `recipe`, and hands the results to `consume`. `recipe` is the worker's own, or NULL
// for the sample as it is read. `place.path` is filled in.
md_status md_worker_make(md_worker *worker, const md_recipe *recipe, md_sample_place place,
                         md_consumer consume, void *user, md_failure *failure);
// Replaces `*batch` by what the batch recipe makes of it, computed. Its tensors are on `heap`: any worker may
// get any batch, and their own pools would each come to hold a few.
md_status md_worker_make_batch(md_worker *worker, md_sample_place place, md_heap *heap, md_value *batch,
                               md_failure *failure);

// Fails if a recipe returned nothing.
md_status md_check_results(md_context *context, const md_value *results);

#endif
