// Batches for training, made ahead on worker threads. What a batch holds depends on the options, the epoch
// and its number, and never on the workers. One thread at a time may use a loader.
#ifndef MD_LOADER_LOADER_H
#define MD_LOADER_LOADER_H

#include "bindings/engine/loader/schedule.h"

typedef struct md_loader md_loader;

typedef enum md_loader_event {
  MD_LOADER_BATCH,
  MD_LOADER_END_OF_EPOCH, // the loader has moved on to the next
  MD_LOADER_TIMED_OUT,
} md_loader_event;

// The caller's, for as long as it likes: no other thread and no interpreter refers to any of it.
typedef struct md_delivery {
  md_loader_event event;
  md_value values;  // the batch, as a list
  md_value indices; // an int64 tensor: the sample in each row
  md_value skipped; // a list of messages about the bad samples whose rows went to others
} md_delivery;

md_status md_loader_open(md_context *context, const md_loader_options *options, md_loader **out,
                         md_failure *failure);
// Abandons the batches in the making. NULL is fine.
void md_loader_close(md_loader *loader);

// Then it can only be dropped: the parent's workers may have held any of its locks. NULL gives false.
bool md_loader_was_forked(const md_loader *loader);
// Whether one of its workers is asking, which cannot close it. NULL gives false.
bool md_loader_owns_thread(const md_loader *loader);

// What md_choose_split gave it.
const md_dataset_split *md_loader_split(const md_loader *loader);
// The batches of an epoch. Without `shuffle` and `drop_last`, a rank may have one fewer than rank 0, or none.
int64_t md_loader_length(const md_loader *loader);

// Waits for at most `seconds`, which may be infinite, and while the context's poll succeeds. A batch that
// fails is passed, so that the next call gives the one after it.
md_status md_loader_next(md_context *context, md_loader *loader, double seconds, md_delivery *out,
                         md_failure *failure);
// Waits until a GPU has done what it was given for the batches so far.
md_status md_loader_finish(md_context *context, md_loader *loader);
void md_delivery_release(md_delivery *delivery);

md_loader_state md_loader_tell(const md_loader *loader);
// Refuses the state of a loader with other samples in its batches. Going where it stands costs nothing.
md_status md_loader_seek(md_context *context, md_loader *loader, md_loader_state state);
// Goes to the epoch's first batch; but a place within that epoch that was just sought is kept, since training
// loops set the epoch after they have restored a checkpoint.
md_status md_loader_set_epoch(md_context *context, md_loader *loader, int64_t epoch);

#endif
