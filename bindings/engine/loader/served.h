// The samples that a loader serves, where a sampler or weights of 0 leave some out. Those may be a held-out
// fold, so they must not come in as a tile of a mosaic, or as the substitute for a bad sample.
#ifndef MD_LOADER_SERVED_H
#define MD_LOADER_SERVED_H

#include "runtime/data/dataset.h"

// All zero leaves none out.
typedef struct md_served {
  int64_t *indices; // in the data set, ascending
  int64_t count;
} md_served;

// `is_served` has a flag for each sample of `split`.
md_status md_served_make(md_context *context, const md_dataset_split *split, const bool *is_served,
                         md_served *out);
void md_served_release(md_served *served);
// Gives `index` if it is served, and else a random sample of its split that is. So an even draw among all
// becomes an even draw among those.
int64_t md_served_for(const md_served *served, const md_dataset *dataset, int64_t index, md_random *random);

#endif
