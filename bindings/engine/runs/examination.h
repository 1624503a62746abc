// The host of lua/moondog/audit, for `moondog check RECIPE INPUT` and for Python. One worker calls the recipe
// exactly as a run does, and another examines it. A third interpreter, the caller's, chooses the calls and
// writes the report, so a sandboxed recipe never gets near that.
#ifndef MD_RUNS_EXAMINATION_H
#define MD_RUNS_EXAMINATION_H

#include "bindings/engine/loader/worker.h"

// Set the first five fields, and leave the rest zero. It never moves once it is open.
typedef struct md_examination {
  md_job job; // its seed is the first one; what it points to must last
  const md_dataset_split *split;
  int64_t samples, seeds; // 0 for the default
  int64_t epoch;          // -1 for the default

  md_feed feed;
  md_worker plain, examiner;
  md_failure failure;
} md_examination;

// Leaves the reason in `failure`. It must be closed either way.
md_status md_examination_open(md_context *context, md_examination *self);
void md_examination_close(md_examination *self);

// Pushes a moondog.AuditHost, whose `command` and `progress` are the caller's to add.
void md_examination_push_host(lua_State *L, md_examination *self);
// From the arguments (sample, seed, epoch) of that host's functions.
md_sample_place md_examination_place(lua_State *L);

// An md_consumer that moves the results, computed, into the md_value `slot`.
md_status md_keep_results(md_context *context, void *slot, md_value *results);

#endif
