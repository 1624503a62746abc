// How a command reports that its recipe or one of its samples failed.
#ifndef MD_CLI_FAILURE_H
#define MD_CLI_FAILURE_H

#include "bindings/cli/job_options.h"
#include "runtime/text/text.h"

// Prints to the standard error stream. A sample's failure ends with the command that opens it in the REPL,
// and under --debug it is opened at once. Gives MD_EXIT_FAILED.
int md_print_failure(const md_job_options *options, const md_failure *failure);
// Adds that command, without a newline.
void md_add_repl_command(md_string *out, const md_job_options *options, const md_sample_place *place);

#endif
