// What a run and a loader have in common: a recipe over a data set, on worker threads.
#ifndef MD_LOADER_JOB_H
#define MD_LOADER_JOB_H

#include "bindings/engine/interpreter/recipe.h"
#include "bindings/engine/loader/served.h"

enum { MD_MAX_WORKERS = 1024 };

// What a bad sample does: "fail" or "skip". Ends with NULL.
extern const char *const md_error_policies[];

// Nothing that it points to, except `served`, is needed once the loader is open or the run is over.
typedef struct md_job {
  md_dataset *dataset;
  md_recipe_source recipe;            // its seed is the job's; `output` and `data` are filled in
  md_interpreter_options interpreter; // of each worker; `heap` and `cancelled` are filled in
  const md_dataset_split *split;      // what recipes see while they load; NULL for md_main_split's
  bool notes_reads;                   // workers fill in their `files_read` and `samples_drawn`
  int64_t workers;                    // 0 for one on each core
  int64_t cache;                      // bytes of decoded pictures to keep
  bool fast;                          // a JPEG that is reduced may be decoded at a smaller scale
  int skip;                // the position in md_error_policies: 1 if a bad sample does not end the job
  const md_served *served; // what recipes may draw; NULL for all
  bool awaits_sampler;     // `served` is not known while they load
} md_job;

// A worker's failure. It is not kept in an md_context, whose message is shorter and has no traceback.
typedef struct md_failure {
  md_status status;
  bool of_sample; // `place` says which, and its path lives as long as the data set
  md_sample_place place;
  char message[2048];
  char traceback[4096];
} md_failure;

// Sets a failure of no sample from the context's message, and gives `status`. MD_OK is fine.
md_status md_failure_from(md_failure *failure, md_status status, const md_context *context);
// The message, after "sample 3 (a/b.jpg): " if it is a sample's.
typedef struct md_failure_text {
  char text[sizeof(md_failure)];
} md_failure_text;
md_failure_text md_failure_describe(const md_failure *failure);
// The same within `size` bytes. A longer one loses its middle, since the cause comes last.
md_failure_text md_failure_abridge(const md_failure *failure, size_t size);
// Whether it is the sample's own fault, so that it would come again and the job may go on without the sample.
bool md_failure_is_skippable(const md_failure *failure);

// Refuses options that do not go together, and a data set with errors that belong to no sample.
md_status md_job_check(md_context *context, const md_job *job);

#endif
