// The files of an output folder that are moondog's. A ledger names each before it is made, so even a run that
// was killed can be removed without touching anything else.
#ifndef MD_RUNS_LEDGER_H
#define MD_RUNS_LEDGER_H

#include "bindings/engine/runs/manifest.h"
#include "runtime/core/file.h"
#include "runtime/text/paths.h"

// A ledger or a journal, to which any thread may add. All zero is a closed one.
typedef struct md_log {
  bool is_open;
  md_os_file file;
  md_path path;
} md_log;

// Makes the file, with its header, unless it exists.
md_status md_log_open(md_context *context, const char *path, const md_run_header *header, md_log *out);
// Fails if `text` has failed.
md_status md_log_add(md_context *context, const md_log *log, const md_string *text);
md_status md_log_cut(md_context *context, const md_log *log, int64_t size);
void md_log_close(md_log *log);

// Notes `path`, which is within `folder`, if the ledger is open. Refuses one that leads through a link, which
// might go anywhere.
md_status md_ledger_claim(md_context *context, const md_log *ledger, const char *folder, const char *path);

typedef enum md_clearing {
  MD_CLEAR_LEFTOVERS = 1, // half-written files and emptied folders: only while no other shard is at work
  MD_CLEAR_WAITING = 2,   // the members of tar shards
  MD_CLEAR_ALL = 4,
} md_clearing;

// Removes, by the md_clearing bits in `what`, files that the ledger or manifest `list` names.
md_status md_clear_listed(md_context *context, const char *folder, const char *list, unsigned what);
// Removes the half-written files in one folder.
void md_clear_partial_files(const char *folder);
// One that is not there is fine.
md_status md_remove_file(md_context *context, const char *path);

#endif
