// The output folder of a run: whose it is, and the files that say so.
//
// While a run is unfinished, its journal has the results that are done, in order, and its ledger has every
// file that it has begun. The manifest appears last, and means that the run is complete. A shard has all
// three with its part in their names, and keeps them until the merge.
#ifndef MD_RUNS_FOLDER_H
#define MD_RUNS_FOLDER_H

#include "bindings/engine/runs/ledger.h"
#include "bindings/engine/runs/lock.h"

#include <stdatomic.h>

typedef enum md_run_file {
  MD_RUN_MANIFEST,
  MD_RUN_JOURNAL,
  MD_RUN_LEDGER,
  MD_RUN_DISCARDED, // a manifest or ledger whose files are being removed
  MD_RUN_FILE_KINDS,
} md_run_file;

// "1-of-4", or "" for a whole run.
md_path md_run_part(const md_run_header *header);
md_path md_run_file_path(const char *folder, md_run_file kind, const md_run_header *header);
// The hidden folder in which a run shows that it can write, before it replaces another.
md_path md_run_trial_path(const char *folder, const md_run_header *header);

// What lies in a folder. It never moves.
typedef struct md_survey {
  md_names paths[MD_RUN_FILE_KINDS]; // sorted
  const char *other;                 // the name of something else that is not hidden, or NULL
  md_status status;
  md_arena memory;
} md_survey;

// Release `out->memory` also after a failure.
md_status md_survey_folder(md_context *context, const char *folder, md_survey *out);

// Set the first seven fields, and leave the rest zero.
typedef struct md_run_folder {
  md_context *context;
  const char *path;
  const md_run_header *header;
  bool resume;    // carry on with this run, if it is there
  bool overwrite; // remove what else moondog wrote there, and put up with other files
  md_status (*before_removal)(void *user); // of an earlier run, which stays if this fails
  void *user;

  md_path manifest; // of this run if it is complete already, or else ""
  bool is_resumed;
  bool has_other_files; // besides moondog's; only known when no run is there
  atomic_bool has_claims;
  md_folder_lock lock;
  md_log journal;
  md_log ledger;
} md_run_folder;

// Makes the folder, locks it, and unless the run is complete opens the journal and the ledger. Close it also
// after a failure.
md_status md_run_folder_open(md_run_folder *folder);
// Makes a complete run an unfinished one again. A shard keeps its journal, and a whole run gets an empty one.
md_status md_run_folder_reopen(md_run_folder *folder);
md_status md_run_folder_empty_journal(md_run_folder *folder);
// As md_ledger_claim. Any thread may call it.
md_status md_run_folder_claim(md_context *context, md_run_folder *folder, const char *path);
// Once the manifest is there: removes all that is no longer needed.
md_status md_run_folder_tidy(md_run_folder *folder);
// A run that has begun no file leaves nothing behind.
void md_run_folder_close(md_run_folder *folder);

#endif
