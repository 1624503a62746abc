// All that a data set takes up on the disk, so that outputs can keep clear of it.
#ifndef MD_DATA_FOOTPRINT_H
#define MD_DATA_FOOTPRINT_H

#include "runtime/data/dataset.h"

typedef enum md_input_kind {
  MD_INPUT_FILE,
  MD_INPUT_FOLDER, // it holds pictures or annotations
  MD_INPUT_TREE,   // whatever is put there would be read; it need not exist yet
  MD_INPUT_KINDS,
} md_input_kind;

typedef md_status (*md_input_visitor)(void *user, md_input_kind kind, const char *path);

// Visits each file and folder at least once, until the visitor fails. `path` is what `dataset` was opened by.
// If splits were left out, it reads their annotations now. What is wrong in those is no failure.
md_status md_dataset_visit_inputs(md_context *context, const md_dataset *dataset, const char *path,
                                  md_input_visitor visit, void *user);

#endif
