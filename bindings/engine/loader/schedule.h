// Which sample goes into which row of which batch. It follows from the options, or from a sampler's list, so
// any worker can make any row, and a loader can resume anywhere without reading what came before.
#ifndef MD_LOADER_SCHEDULE_H
#define MD_LOADER_SCHEDULE_H

#include "bindings/engine/loader/order.h"

typedef struct md_schedule {
  md_loader_options options; // with their defaults. Of what they point to, only the data set outlasts opening
  md_dataset_split split;
  int64_t share;  // this rank's samples in each epoch
  int64_t length; // this rank's batches in each epoch
  int rows;       // of a full batch: batch_size, or fewer if an epoch has fewer samples
  int lead;       // rows that are made ahead besides the prefetched batches; see md_batch
  md_weights weights;
  md_order order; // with a sampler: that of the epoch in hand, which `share` and `length` are about
} md_schedule;

// Of a state that is stored. It rises when the same state would lead to other samples.
enum { MD_LOADER_STATE_VERSION = 2 };

// Where a loader stands: at the batch that it gives next, counted from 0.
typedef struct md_loader_state {
  int64_t epoch;
  int64_t batch;
  uint64_t fingerprint; // of all that decides which samples a batch has
  int64_t version;
} md_loader_state;

// A loader's own random streams, which are apart from those of the samples.
typedef enum md_loader_stream { MD_ORDER_STREAM = 1, MD_SUBSTITUTE_STREAM, MD_BATCH_STREAM } md_loader_stream;

// `out` must be released even if this fails.
md_status md_schedule_make(md_context *context, const md_loader_options *options, md_schedule *out);
void md_schedule_release(md_schedule *schedule);
// Takes `order` over, in place of the one that it had.
void md_schedule_follow(md_schedule *schedule, md_order order);
// The batches that this rank makes of a sampler's list of `count`.
int64_t md_schedule_length_for(const md_schedule *schedule, int64_t count, bool is_share);
const md_served *md_schedule_served(const md_schedule *schedule);
// A number that no `copy` of an epoch's own samples reaches.
int64_t md_schedule_copies(const md_schedule *schedule);
uint64_t md_schedule_key(const md_schedule *schedule, md_loader_stream stream);
// In these two, `batch` counts from the start of `epoch`, and may run on into later epochs.
int md_schedule_size(const md_schedule *schedule, int64_t batch);
md_sample_place md_schedule_place(const md_schedule *schedule, int64_t epoch, int64_t batch, int row);

md_loader_state md_schedule_state(const md_schedule *schedule, int64_t epoch, int64_t batch);
// Refuses the state of another schedule. It may be of any rank or version, and its `batch` becomes this
// rank's.
md_status md_schedule_adopt(md_context *context, const md_schedule *schedule, md_loader_state *state);

#endif
