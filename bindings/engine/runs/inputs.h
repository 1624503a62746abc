// What a run knows about the files that it reads: enough to tell later that one has changed. It goes by
// checksums, not by times, so that a copy of the input on another machine is the same input.
#ifndef MD_RUNS_INPUTS_H
#define MD_RUNS_INPUTS_H

#include "bindings/engine/runs/manifest.h"
#include "runtime/data/dataset.h"

#include <stdatomic.h>

// The CRC-32 of a file. It is 0 for a folder, and MD_NO_CHECKSUM for what cannot be read or is neither.
int64_t md_file_checksum(md_context *context, const char *path);

// It never moves. All zero is a closed one.
typedef struct md_inputs {
  const md_dataset *dataset;
  _Atomic int64_t *source_checksums; // each plus 1, and 0 until it is needed
  // The files that the recipe has read while it made results, and their checksums.
  md_names files;
  md_name_map checksums;
  md_status status; // of `memory`
  md_arena memory;
} md_inputs;

md_status md_inputs_open(md_context *context, const md_dataset *dataset, md_inputs *out);
void md_inputs_close(md_inputs *inputs);

// Sets the entry's source, source_bytes, source_checksum and drew_checksum, from its `sample` and `drew`.
void md_note_sources(md_context *context, md_inputs *inputs, md_manifest_entry *entry);

void md_inputs_add_file(md_inputs *inputs, const char *path, int64_t checksum);
void md_inputs_forget_files(md_inputs *inputs);

// Adds `message` with its paths as they are within the data set, so that it does not depend on how the input
// was named.
void md_add_without_root(md_string *text, const md_dataset *dataset, const char *message);

#endif
