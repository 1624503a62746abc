// What data sets must agree on to be joined, and what they then have together.
#ifndef MD_DATA_JOINS_H
#define MD_DATA_JOINS_H

#include "runtime/data/builder.h"

// Fails unless a recipe can take the samples of both alike. The positions are for messages, and count from 0.
md_status md_check_joinable(md_context *context, const md_dataset *first, int64_t first_position,
                            const md_dataset *other, int64_t position);
// Gives the builder the classes of all. `new_labels` gets for each data set the labels of its classes in the
// join, by their positions, or NULL where they stay.
void md_merge_classes(md_builder *builder, md_dataset *const *datasets, int64_t count,
                      const int64_t **new_labels);
// Gives the builder's data set the objects' fields that any of them has.
void md_merge_fields(md_builder *builder, md_dataset *const *datasets, int64_t count);
// Has one part of a view give all of those, as it would if only some of its own objects had them.
void md_take_merged_fields(md_dataset *reading, const md_dataset *view);

#endif
