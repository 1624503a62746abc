// The paths that `moondog preview --watch` waits on.
#ifndef MD_CLI_WATCHLIST_H
#define MD_CLI_WATCHLIST_H

#include "runtime/data/dataset.h"
#include "runtime/text/text.h"

// Starts as {{context}}. Release `paths` at the end.
typedef struct md_watchlist {
  md_string paths; // each with a NUL after it
  uint64_t seen;   // the digest of the paths as they were last used
  double due;      // when to look again
} md_watchlist;

void md_watchlist_add(md_watchlist *list, const char *path);
// Adds the annotation files and the folders of a data set, or the files of one sample.
void md_watchlist_add_missing(md_watchlist *list, const md_watchlist *other);
void md_watchlist_add_dataset(md_watchlist *list, const md_dataset *dataset);
void md_watchlist_add_sample(md_watchlist *list, const md_dataset *dataset, int64_t index);

// Changes whenever one of the files does, or with `folders` when a name comes or goes in one of those.
uint64_t md_watchlist_digest(const md_watchlist *list, bool folders);
// Waits until one of the lists differs from `seen` and has stopped changing, and gives that one.
md_watchlist *md_watchlist_wait(md_watchlist *lists, int count);

#endif
