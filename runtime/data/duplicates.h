// Pictures that several splits have under different names, told by their pixels.
#ifndef MD_DATA_DUPLICATES_H
#define MD_DATA_DUPLICATES_H

#include "runtime/data/dataset.h"

// Never 0.
md_status md_digest_picture(md_context *context, const md_tensor *picture, uint64_t *out);
// `digests` has one for each sample, or 0. `twins` gets for each sample an earlier one with the same pixels
// in a split of another role, or -1. One file that is both for training and held out is reported on opening
// instead.
md_status md_find_duplicates(md_context *context, const md_dataset *dataset, const uint64_t *digests,
                             int64_t *twins);

#endif
