// Which results a run makes. They are numbered from 0, copy by copy within each sample.
#ifndef MD_RUNS_NUMBERING_H
#define MD_RUNS_NUMBERING_H

#include "bindings/engine/runs/manifest.h"
#include "runtime/data/writer.h"

typedef struct md_numbering {
  const md_dataset_facts *facts;
  const md_treatment *treatments; // for each split
  int64_t copies;                 // of a sample that is augmented
  int64_t first, end;             // the results of the header's shard
} md_numbering;

md_numbering md_numbering_of(const md_run_header *header, const md_dataset *dataset,
                             const md_treatment *treatments);

// The number of a sample's first result. `index` may be the data set's length.
int64_t md_first_result_of(const md_numbering *numbering, int64_t index);

typedef struct md_result_place {
  int64_t index, copy; // from 0
  int split;
} md_result_place;

md_result_place md_numbering_place(const md_numbering *numbering, int64_t number);
// Whether `entry` is that of the result `number`.
bool md_is_entry_of(const md_numbering *numbering, const md_manifest_entry *entry, int64_t number);

// To and from a header's `splits`. The results live in `memory`.
const char *md_treatments_text(md_arena *memory, const md_numbering *numbering);
md_status md_treatments_parse(md_arena *memory, const md_run_header *header, const md_dataset *dataset,
                              const md_treatment **out);

#endif
