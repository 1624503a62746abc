// Pictures, classes or masks that lie together, with lists such as "meta/test.txt" for their splits.
#ifndef MD_DATA_KINDS_SPLIT_LISTS_H
#define MD_DATA_KINDS_SPLIT_LISTS_H

#include "runtime/data/kinds/kinds.h"

// The paths of the text files that are named like splits. None for a kind that has its own way to tell
// splits.
md_names md_find_split_lists(md_builder *builder, const md_verdict *verdict);
// Regroups a data set without splits, if the lists hold some of its pictures out. The option `split` must be
// unset.
void md_split_by_lists(md_builder *builder, const md_names *lists);

#endif
