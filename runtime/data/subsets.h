// Dropping and regrouping samples that have been read.
#ifndef MD_DATA_SUBSETS_H
#define MD_DATA_SUBSETS_H

#include "runtime/data/builder.h"

// A 0 for each sample, for md_drop_samples; NULL if the builder has failed.
int64_t *md_keep_all(md_builder *builder);
// `moved` has -1 for each sample to drop, and gets the new index of the others. A split that loses all goes.
void md_drop_samples(md_builder *builder, int64_t *moved);
// Drops all other splits, as if the option `split` had been given.
void md_keep_split(md_builder *builder, const char *name);
// Drops the samples whose pictures are not in the folder or below it.
void md_keep_within(md_builder *builder, const char *folder);
// Divides a data set of one split among `names`. `moved` has each sample's position in those, and gets its
// new index. The option `split` must be unset.
void md_regroup_samples(md_builder *builder, const md_names *names, int64_t *moved);
// Where the pictures of a data set without splits all lie in the folders of several, makes those its splits.
// The option `split` must be unset.
void md_split_by_folders(md_builder *builder);

#endif
