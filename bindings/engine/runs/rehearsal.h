// What a run finds out by trying its recipe, before it writes anything that counts. `failure` is set if a
// worker fails.
#ifndef MD_RUNS_REHEARSAL_H
#define MD_RUNS_REHEARSAL_H

#include "bindings/engine/runs/output.h"

// Decides what is done to each split: by `options->augment`, or else by the splits' roles and by whether the
// recipe is random. The result lives in `memory`.
md_status md_choose_treatments(md_arena *memory, const md_run_options *options, const md_treatment **out,
                               md_failure *failure);

// Whether a folder of pictures is to be written without the labels that were found around it, since the
// recipe gives only a picture. In the labels' format those would count as pictures of nothing.
md_status md_choose_pictures_alone(md_context *context, const md_run_options *options,
                                   const md_treatment *treatments, bool *out, md_failure *failure);

// Writes a result of each split into a hidden folder within the output's, and removes that again. Fails if
// the run would.
md_status md_try_writing(const md_run_output *output, const md_run_options *options, md_failure *failure);

#endif
