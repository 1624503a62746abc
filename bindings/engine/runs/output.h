// What a run and a merge share: a writer in a locked folder, and the way from journals to the finished data
// set.
#ifndef MD_RUNS_OUTPUT_H
#define MD_RUNS_OUTPUT_H

#include "bindings/engine/runs/folder.h"
#include "bindings/engine/runs/run.h"
#include "runtime/data/writer.h"

// Set the first five fields, and leave the rest zero. It never moves.
typedef struct md_run_output {
  md_context *context;
  const md_run_target *target;
  const md_run_header *header;
  md_dataset *dataset;
  md_run_tally *tally;

  md_writer *writer;
  md_run_folder folder;
} md_run_output;

// Of the data set, as headers have it.
md_path md_run_fingerprint(const md_dataset *dataset);

// If `tally->was_complete` afterwards, nothing is left to do. Close it also after a failure.
md_status md_run_output_open(md_run_output *output, const char *input, bool resume);
void md_run_output_close(md_run_output *output);

// As md_writer_write, from any thread. `files` gets their paths, as md_manifest_entry has them.
md_status md_run_output_write(md_context *context, md_run_output *output, md_sample_place place,
                              const md_value *result, md_string *files, md_buffer **record);

// Whether `entry` is that of the result `number`, counted from 0 over all copies of all samples.
bool md_is_entry_of(const md_run_header *header, const md_manifest_entry *entry, int64_t number);
// The first of the entry's files that is not in `folder`, or NULL.
const char *md_missing_file(const char *folder, const md_manifest_entry *entry);
// Refuses an entry whose source has another size now or, with `by_time`, has been written to.
md_status md_check_source(const md_run_output *output, const md_manifest_entry *entry, bool by_time);
// Adds the entry to the tally, and reports it if it was skipped.
void md_run_output_count(const md_run_output *output, const md_manifest_entry *entry);

// Writes the annotation files and the manifest from the journals, which together have every result in order.
// The files of a journal in another folder are brought from there.
md_status md_run_output_finish(md_run_output *output, const char *const *journals, int64_t count);

#endif
