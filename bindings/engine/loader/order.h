// Orders of an epoch that are tables, where the schedule's own is arithmetic: the weights that samples are
// drawn by, and the list that a sampler gave. Indices count from 0 within the split.
#ifndef MD_LOADER_ORDER_H
#define MD_LOADER_ORDER_H

#include "bindings/engine/loader/options.h"
#include "bindings/engine/loader/served.h"

// All zero is none.
typedef struct md_weights {
  double *sums; // of the weights up to each sample, and its own
  int64_t count;
  uint64_t digest;
  md_served served;
} md_weights;

// Makes those that the options ask for, if any. It must be released even if this fails.
md_status md_weights_make(md_context *context, const md_loader_options *options,
                          const md_dataset_split *split, md_weights *out);
// The sample that 64 random bits stand for.
int64_t md_weights_draw(const md_weights *weights, uint64_t bits);
void md_weights_release(md_weights *weights);

typedef struct md_pick {
  int64_t index;
  int64_t copy; // differs wherever the sample comes again in the epoch, on any rank
} md_pick;

// This rank's samples, in their order. All zero is none.
typedef struct md_order {
  md_pick *picks;
  int64_t count;
  md_served served; // by any rank, as far as this one knows
} md_order;

// `indices` are this rank's share if `is_share`. Otherwise they are all ranks', which take them in turns.
md_status md_order_make(md_context *context, const md_loader_options *options, const md_dataset_split *split,
                        const int64_t *indices, int64_t count, bool is_share, md_order *out);
void md_order_release(md_order *order);

#endif
