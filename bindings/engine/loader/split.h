// Which samples of a data set a loader serves. It mixes splits only when it is asked for "all".
#ifndef MD_LOADER_SPLIT_H
#define MD_LOADER_SPLIT_H

#include "runtime/data/dataset.h"

#define MD_ALL_SPLITS "all"

// Gives the split `name`, or for "all" a range over every sample. NULL stands for the only split that has
// samples, or else the training split, and is refused if there is no telling which that is.
md_status md_choose_split(md_context *context, const md_dataset *dataset, const char *name,
                          md_dataset_split *out);

// As md_dataset_open, but `options.split` is read as by md_choose_split, and the data set holds nothing else.
md_status md_open_split(md_context *context, const char *path, md_dataset_options options, md_dataset **out);

#endif
