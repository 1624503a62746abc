// Batches for training, made ahead on worker threads. What a batch holds depends on the options, the epoch
// and its number, and never on the workers. One thread at a time may use a loader.
//
// The schedule (schedule.h) says which sample of the chosen split (split.h) goes into which row. Each row is
// a task for a pool of threads (pool.h). A thread's worker (worker.h) reads the sample from the feed
// (feed.h), calls the recipe, and computes the result into its row of the batch (batch.h). Whichever worker
// ends the last row joins the labels (collate.c) and calls the batch recipe. Runs share the job, pool, worker
// and feed.
#ifndef MD_LOADER_LOADER_H
#define MD_LOADER_LOADER_H

#include "bindings/engine/loader/schedule.h"

typedef struct md_loader md_loader;

typedef enum md_loader_event {
  MD_LOADER_BATCH,
  MD_LOADER_END_OF_EPOCH, // the loader has moved on to the next
  MD_LOADER_TIMED_OUT,
} md_loader_event;

// The caller owns it, and may keep it: no other thread and no interpreter refers to any of it.
typedef struct md_delivery {
  md_loader_event event;
  md_value values;   // the batch, as a list
  md_value indices;  // an int64 tensor: the sample in each row
  md_value copies;   // and which copy of it that is, from 0
  md_value geometry; // as md_describe_geometry gives it
  md_value skipped;  // a list of messages about the bad samples whose rows went to others
} md_delivery;

md_status md_loader_open(md_context *context, const md_loader_options *options, md_loader **out,
                         md_failure *failure);
// Drops the batches that are not finished. NULL is fine.
void md_loader_close(md_loader *loader);

// Whether this process is a fork of the one that opened it. The loader can then be neither used nor freed,
// since the parent's workers may have held any of its locks. NULL gives false.
bool md_loader_was_forked(const md_loader *loader);
// Whether the calling thread is one of its workers, which must not close it. NULL gives false.
bool md_loader_owns_thread(const md_loader *loader);

// The split that it serves.
const md_dataset_split *md_loader_split(const md_loader *loader);
// The batches of an epoch. Without `shuffle` and `drop_last`, a rank may have one fewer than rank 0, or none.
int64_t md_loader_length(const md_loader *loader);

// With a sampler, each epoch needs its order before its first batch, and again after a seek. `indices` are as
// for md_order_make. A position within the epoch is kept.
md_status md_loader_set_order(md_context *context, md_loader *loader, const int64_t *indices, int64_t count,
                              bool is_share);
bool md_loader_needs_order(const md_loader *loader);
// What md_loader_length will be with an order of `count`.
int64_t md_loader_length_for(const md_loader *loader, int64_t count, bool is_share);

// Waits for at most `seconds`, which may be infinite, and while the context's poll succeeds. After a batch
// has failed, the next call gives the one after it.
md_status md_loader_next(md_context *context, md_loader *loader, double seconds, md_delivery *out,
                         md_failure *failure);
// Waits until the GPU, if there is one, has finished the work for the batches so far.
md_status md_loader_finish(md_context *context, md_loader *loader);
void md_delivery_release(md_delivery *delivery);

md_loader_state md_loader_tell(const md_loader *loader);
// Refuses the state of a loader with other samples in its batches. Seeking to the current position keeps
// the prefetched batches.
md_status md_loader_seek(md_context *context, md_loader *loader, md_loader_state state);
// Goes to the epoch's first batch; but a position in that epoch that md_loader_seek just set is kept:
// training loops set the epoch after they have restored a checkpoint.
md_status md_loader_set_epoch(md_context *context, md_loader *loader, int64_t epoch);

#endif
