// Weights that make a data set's rare classes as likely to be drawn as its common ones.
#ifndef MD_DATA_BALANCE_H
#define MD_DATA_BALANCE_H

#include "runtime/data/dataset.h"

// Gives each sample of `split` a weight. Each class has a weight of 1 to share among the samples that have
// it: as their label, or else among their objects. Samples with no class keep their share of the data set.
md_status md_balance_classes(md_context *context, const md_dataset *dataset, const md_dataset_split *split,
                             double *weights);

#endif
