// Holds a journal or a manifest against the disk: are the sources as they were read, and the results as they
// were written?
#ifndef MD_RUNS_AUDIT_H
#define MD_RUNS_AUDIT_H

#include "bindings/engine/runs/output.h"

// A result whose files are missing, cut or altered.
typedef struct md_damage {
  int64_t position; // of its entry in the list, in bytes
  uint64_t digest;  // as md_entry_digest gives it
} md_damage;

// Set the first four fields, and leave the rest zero.
typedef struct md_audit {
  md_run_output *output;
  const char *list;
  // A merge runs no recipe. It holds the files that the recipe read to those of the other shards, not to the
  // disk, where they may never have been.
  bool is_merge;
  bool is_complete; // otherwise the list may end anywhere, even within a line

  int64_t next;     // the first result that the list lacks
  int64_t position; // where its sound part ends, in bytes
  int64_t *damaged; // the numbers of results, rising
  md_damage *damage;
  size_t damaged_count;
  bool has_damaged_annotations; // the files that belong to no one result
  md_path example;              // the first damaged file, or ""
} md_audit;

// Fails if a source, or a file that the recipe read, has changed. Results within the output's numbering are
// added to its tally. Release the audit also after a failure.
md_status md_audit_list(md_audit *audit);
void md_audit_release(md_audit *audit);

// Of the names and checksums of an entry's files.
uint64_t md_entry_digest(const md_manifest_entry *entry);

#endif
