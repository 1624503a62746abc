// What a run knows about the files that it reads.
#ifndef MD_RUNS_INPUTS_H
#define MD_RUNS_INPUTS_H

#include "bindings/engine/runs/manifest.h"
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

// Sets the entry's source, source_bytes and source_time from the files of its sample.
void md_note_source(const md_dataset *dataset, md_manifest_entry *entry);
// Adds `message` with its paths as they are within the data set, so that it does not depend on how the input
// was named.
void md_add_without_root(md_string *text, const md_dataset *dataset, const char *message);

#endif
