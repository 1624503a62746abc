// The REPL, as other commands open it under --debug.
#ifndef MD_CLI_REPL_H
#define MD_CLI_REPL_H

#include "bindings/cli/job_options.h"

// Runs the recipe on that sample in the REPL.
void md_open_sample(const md_job_options *options, const md_sample_place *place);

#endif
