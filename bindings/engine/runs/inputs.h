// What a run knows about the files that it reads.
#ifndef MD_RUNS_INPUTS_H
#define MD_RUNS_INPUTS_H

#include "bindings/engine/runs/guard.h"
#include "bindings/engine/runs/manifest.h"

// Sets the entry's source, source_bytes and source_time from the files of its sample.
void md_note_source(const md_dataset *dataset, md_manifest_entry *entry);
// Adds `message` with its paths as they are within the data set, so that it does not depend on how the input
// was named.
void md_add_without_root(md_string *text, const md_dataset *dataset, const char *message);

#endif
