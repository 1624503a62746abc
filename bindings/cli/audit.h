// moondog check RECIPE INPUT.
#ifndef MD_CLI_AUDIT_H
#define MD_CLI_AUDIT_H

#include "bindings/cli/job_options.h"

typedef struct md_audit_options {
  md_job_options given;   // parsed, and not yet open
  int64_t samples, seeds; // 0 for the default
  int64_t epoch;          // -1 for the default
  int output;             // an md_recipe_output, or -1
  bool strict, json;
} md_audit_options;

// Prints the findings, and gives the exit status.
int md_audit_recipe(md_audit_options *options);

#endif
