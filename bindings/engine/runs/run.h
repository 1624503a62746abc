// A recipe over a data set, written to a folder. No byte of the result depends on the number of workers or of
// shards, or on how often the work was broken off.
//
// A run first decides what is done to each split (rehearsal.h), which fixes its header (describe.h) and its
// list of results (numbering.h). It takes the folder (folder.h), checks what an earlier attempt left there
// (audit.h), has workers make the rest (maker.h), and notes each result in a journal (manifest.h). At the end
// the journal becomes the annotation files and the manifest (finish.h). A merge is that last step over the
// journals of all shards.
#ifndef MD_RUNS_RUN_H
#define MD_RUNS_RUN_H

#include "bindings/engine/loader/job.h"
#include "runtime/data/writer.h"

// Where a run or a merge writes, and how it tells of its work. The calls come on the caller's thread.
typedef struct md_run_target {
  const char *folder;
  bool overwrite;
  void (*progress)(void *user, int64_t done, int64_t total);
  void (*warn)(void *user, const char *message);
  void (*skip)(void *user, int64_t sample, const char *source, const char *message); // `sample` counts from 1
  // At the end, for each of several splits. May be NULL.
  void (*split)(void *user, const char *name, md_treatment treatment, int64_t written);
  void *user;
} md_run_target;

typedef struct md_run_tally {
  int64_t written; // both include the work of earlier attempts
  int64_t skipped;
  int64_t recipe_written; // the same without the splits that are copied
  int64_t recipe_skipped;
  int64_t resumed; // how many results earlier attempts made or skipped
  int64_t remade;  // how many of those had damaged files, and were made again
  bool was_complete;
  bool is_in_use;  // after a failure: whether it was only that another process has the folder
  bool can_resume; // after a failure: whether there is work in the folder to carry on from
} md_run_tally;

typedef struct md_run_options {
  md_job job;
  const char *input; // these two as the data set was opened
  md_dataset_options choice;
  md_run_target target;
  bool resume;
  int64_t copies;
  const char *augment; // "all", or names of splits with commas between; NULL goes by the splits' roles
  int64_t shard;       // from 1; both are 0 for the whole
  int64_t shards;
  const char *format; // these three as in md_writer_options
  const char *image_format;
  int quality;
  const md_location *location; // where pictures are computed
} md_run_options;

// Both stop when the context's poll fails.
md_status md_run(md_context *context, const md_run_options *options, md_run_tally *tally,
                 md_failure *failure);

typedef struct md_merge_options {
  const char *const *folders; // which hold the shards; the target may be one of them
  int folder_count;
  const char *input; // these three only where they are no longer where the shards read them
  const char *images;
  const char *masks;
  md_run_target target;
} md_merge_options;

md_status md_merge(md_context *context, const md_merge_options *options, md_run_tally *tally);

#endif
