// Reads every sample of a data set to its last pixel, and counts the classes.
#ifndef MD_DATA_INSPECT_H
#define MD_DATA_INSPECT_H

#include "runtime/data/picture_findings.h"

typedef struct md_class_count {
  md_class class; // its name is NULL if only masks have it
  int64_t pictures;
  int64_t objects;
} md_class_count;

typedef struct md_inspection {
  const md_dataset *dataset;
  md_context *context;
  _Atomic int64_t next;
  _Atomic int64_t *masks_with; // for each small label, the pictures that have it in their masks alone
  atomic_bool out_of_memory;
  char **faults;     // for each sample, what reading it found that opening had not; or NULL
  uint64_t *digests; // of each sample's pixels, where there are several splits
  uint8_t *findings; // for each sample, a bit for each md_picture_finding
  // After md_inspect_finish:
  int64_t *twins; // see md_find_duplicates
  md_class_count *classes;
  int class_count;
} md_inspection;

// `out` must be released also after a failure.
md_status md_inspect_begin(md_context *context, const md_dataset *dataset, md_inspection *out);
// Reads one more sample, and gives false if none was left. Any threads may call it at once, or none at all.
bool md_inspect_next(md_inspection *inspection);
md_status md_inspect_finish(md_context *context, md_inspection *inspection);
// One that is all zero is fine.
void md_inspect_release(md_inspection *inspection);

#endif
