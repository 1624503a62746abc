// Keeps what a command writes apart from what it reads. An output need not exist yet. Paths are compared by
// where they lead, so links, mounts and ".." hide nothing. A refusal is MD_ERROR_ARGUMENT.
#ifndef MD_RUNS_GUARD_H
#define MD_RUNS_GUARD_H

#include "runtime/data/dataset.h"
#include "runtime/text/paths.h"

// From the root. The name of a file is kept even if it is a link, since readers go by it.
md_path md_absolute_path(const char *path);

// By identity, since links and mounts give one folder many names.
bool md_is_same_file(const char *a, const char *b);

// Refuses an output folder that holds any of the data set, or lies in a folder of it. That includes the
// splits that were left out. `input` is what `dataset` was opened by.
md_status md_check_apart(md_context *context, const md_dataset *dataset, const char *input,
                         const char *output);
// The same for an output that is one file. It must not be the recipe either, which is NULL if built in.
md_status md_check_file_apart(md_context *context, const md_dataset *dataset, const char *input,
                              const char *recipe, const char *output);
// Refuses an output folder in which a result could replace the recipe's file.
md_status md_check_recipe_apart(md_context *context, const char *recipe, const char *output);
// Refuses the output folder of a merge if writing there would change a folder of shards that it is not
// itself.
md_status md_check_shards_apart(md_context *context, const char *const *folders, int count,
                                const char *output);

#endif
