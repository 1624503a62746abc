// Data sets that Lua reads: a user's file, or a format of lua/moondog/formats/.
#ifndef MD_LOADER_SCRIPTS_H
#define MD_LOADER_SCRIPTS_H

#include "runtime/data/dataset.h"

// An md_script_runner. Each call has an interpreter of its own, in which `pairs` and math.random give the
// same every time, so that all processes of a job read the same samples.
void md_run_script(struct md_builder *builder, const char *kind, const char *path);

// As md_dataset_open, for data sets of every kind. `options` may be NULL.
md_status md_open_input(md_context *context, const char *path, const md_dataset_options *options,
                        md_dataset **out);

#endif
