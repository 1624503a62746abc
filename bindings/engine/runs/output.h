// What a run and a merge share: a writer in a locked folder, and the count of results.
#ifndef MD_RUNS_OUTPUT_H
#define MD_RUNS_OUTPUT_H

#include "bindings/engine/runs/folder.h"
#include "bindings/engine/runs/inputs.h"
#include "bindings/engine/runs/numbering.h"
#include "bindings/engine/runs/run.h"

// Set the first five fields, and leave the rest zero. It never moves.
typedef struct md_run_output {
  md_context *context;
  const md_run_target *target;
  const md_run_header *header;
  md_dataset *dataset;
  md_run_tally *tally;

  md_numbering numbering;
  md_inputs inputs;
  int64_t *written; // for each split
  md_writer *writer;
  md_run_folder folder;
} md_run_output;

// Of the data set, as headers have it.
md_path md_run_fingerprint(const md_dataset *dataset);

// Touches no file yet. `treatments` must outlast the output. Close it also after a failure.
md_status md_run_output_prepare(md_run_output *output, const md_treatment *treatments);
// Takes the folder. `before_removal` is as in md_run_folder.
md_status md_run_output_open(md_run_output *output, const char *input, bool resume,
                             md_status (*before_removal)(void *user), void *user);
void md_run_output_close(md_run_output *output);

// As md_writer_write, from any thread. `files` gets their paths, as md_file_list has them.
md_status md_run_output_write(md_context *context, md_run_output *output, md_result_place place,
                              const md_value *result, md_string *files, md_buffer **record);
// Likewise md_writer_finish.
md_status md_run_output_annotate(md_run_output *output, const md_record_source *records, md_string *files);
// Adds the checksums of files in the folder to `checksums`, for md_numbers_in.
md_status md_run_output_checksums(const md_run_output *output, md_span paths, md_string *checksums);

// Adds the entry to the tally, and reports it if it was skipped.
void md_run_output_count(md_run_output *output, const md_manifest_entry *entry);
// Before the results are counted once more.
void md_run_output_reset_count(md_run_output *output);
// Tells the target what was done to each split, if there are several.
void md_run_output_report(const md_run_output *output);

#endif
