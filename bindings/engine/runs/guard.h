// Keeps what a command writes apart from what it reads.
#ifndef MD_RUNS_GUARD_H
#define MD_RUNS_GUARD_H

#include "runtime/data/dataset.h"
#include "runtime/text/paths.h"

// From the root. The name of a file is kept even if it is a link, since readers go by it.
md_path md_absolute_path(const char *path);

// By identity, since links and mounts give one folder many names.
bool md_is_same_file(const char *a, const char *b);

// Refuses an output folder, which need not exist yet, that is the input, holds any of it or lies within it,
// whatever links lead there. `input` is what `dataset` was opened by.
md_status md_check_apart(md_context *context, const md_dataset *dataset, const char *input,
                         const char *output);

#endif
