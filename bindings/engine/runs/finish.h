// The way from journals to the finished data set.
#ifndef MD_RUNS_FINISH_H
#define MD_RUNS_FINISH_H

#include "bindings/engine/runs/output.h"

// Writes the annotation files and the manifest from the journals, which together have every result in order.
// The files of a journal in another folder are brought from there. All is on the disk when it returns.
md_status md_run_output_finish(md_run_output *output, const char *const *journals, int64_t count);

#endif
