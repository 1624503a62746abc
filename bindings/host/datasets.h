// The inside of an mdog_dataset. Only builds with data sets have it.
#ifndef MD_HOST_DATASETS_H
#define MD_HOST_DATASETS_H

#include "bindings/host/handles.h"
#include "runtime/data/dataset.h"

struct mdog_dataset {
  atomic_int references;
  md_context context; // only read once the data set is made, since all threads share it
  md_dataset *inner;
  md_value facts;
};

// Fills `table`, which is nil or NULL as for md_value_set_text, with the classes' names by label.
md_status md_list_classes(md_context *context, const md_dataset_facts *facts, md_value *table);

#endif
