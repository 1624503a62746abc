// The header of a run, from its options.
#ifndef MD_RUNS_DESCRIBE_H
#define MD_RUNS_DESCRIBE_H

#include "bindings/engine/runs/output.h"

// Fills in all but `splits` and `recipe_files`. The strings live in `memory` or in `options`.
md_status md_describe_run(md_arena *memory, const md_run_options *options, md_run_header *out);
// Gives `recipe_files`, from the files that the recipe read and the samples that it drew while it loaded.
const char *md_describe_loading(md_arena *memory, md_inputs *inputs, const md_manifest_entry *loading);

#endif
