// Manifests, and the journals and ledgers of unfinished runs, which have the same form: a JSON object on each
// line, of which the first is the header. docs/command-line.md describes the members.
#ifndef MD_RUNS_MANIFEST_H
#define MD_RUNS_MANIFEST_H

#include "bindings/engine/runs/header.h"

#include <stdio.h>
#include <string.h>

// Stands for a file that cannot be read, and for what version 1 did not record.
#define MD_NO_CHECKSUM (INT64_C(1) << 32)

typedef struct md_numbers {
  const int64_t *items;
  size_t count;
} md_numbers;

// The numbers whose bytes were added to a string.
static inline md_numbers md_numbers_in(const md_string *bytes) {
  return (md_numbers){(const int64_t *)(const void *)bytes->data, bytes->length / sizeof(int64_t)};
}

typedef struct md_file_list {
  md_span paths;        // each with a NUL after it
  md_numbers checksums; // one for each; version 1 has none
} md_file_list;

// One result, or one that was skipped. A ledger's lines have only `files`, and a summary that and `reads`.
typedef struct md_manifest_entry {
  int64_t sample; // from 1, as is `copy`
  int64_t copy;
  const char *source; // the picture, within the data set
  int64_t source_bytes;
  int64_t source_checksum;
  md_numbers drew; // the samples, from 1, that draw() gave the recipe
  int64_t drew_checksum;
  const char *error;  // why it was skipped, or NULL
  md_file_list files; // within the folder
  // Only in a journal:
  md_file_list reads; // by the recipe, and for no earlier entry
  md_span record;     // the writer's, as raw bytes after the line
} md_manifest_entry;

#define MD_EACH_FILE(path, files)                                                                            \
  for (const char *(path) = (files).text; (path) != (files).text + (files).length; (path) += strlen(path) + 1)

// Each adds a whole line.
void md_manifest_add_entry(md_string *text, const md_manifest_entry *entry);
void md_journal_add_entry(md_string *text, const md_manifest_entry *entry);
void md_ledger_add_entry(md_string *text, const char *path);
// `files` are those that belong to no one sample, and `reads` all that the recipe read for its results.
void md_manifest_add_summary(md_string *text, int64_t written, int64_t skipped, md_file_list files,
                             md_file_list reads);

enum { MD_ENTRY_LISTS = 5 };

// Reads any of the three, a line at a time. It never moves once it is open. All zero is a closed one.
typedef struct md_manifest {
  md_run_header header;
  md_manifest_entry entry; // holds until the next
  int64_t end;             // the position in the file after it

  md_context *context;
  FILE *file;
  const char *name;
  md_status status; // of `memory`
  md_arena memory;
  md_string line, source, error, record;
  md_string lists[MD_ENTRY_LISTS];
} md_manifest;

// Both read the header, and need md_manifest_close also after a failure. The second takes over `file`.
md_status md_manifest_open(md_context *context, const char *path, md_manifest *out);
md_status md_manifest_open_stream(md_context *context, FILE *file, const char *name, md_manifest *out);
// A line that is damaged or cut short is MD_ERROR_FORMAT, and reading may go on after it. No path in `files`
// leads out of the folder.
md_status md_manifest_next(md_manifest *manifest, bool *found);
void md_manifest_close(md_manifest *manifest);

#endif
