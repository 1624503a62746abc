// Telling what a folder is. survey.c gathers the evidence, with contents.c for annotation files and
// mask_evidence.c for masks, and kinds.c decides. When the reader of that kind is done, unread.c reports all
// of the evidence that it has not used.
#ifndef MD_DATA_KINDS_H
#define MD_DATA_KINDS_H

#include "runtime/data/kinds/mask_evidence.h"

// Its strings live in the builder's scratch arena.
typedef struct md_verdict {
  const char *kind;      // what --kind takes
  const char *reason;    // see md_dataset_facts
  const char *path;      // what to read: a file, or the data set's folder without any wrappers around it
  md_data_survey survey; // of that folder; empty for a file
  md_mask_evidence masks;
} md_verdict;

// Decides by what is at `path`, unless the builder's options `kind` or `masks` overrule that. The kind is
// NULL if the builder has failed.
md_verdict md_tell_kind(md_builder *builder, const char *path, md_survey_reach reach);
// Whether --kind takes the name.
bool md_is_kind(const char *name);
// For messages: "LabelMe annotations".
const char *md_kind_title(const char *kind);

// Whether the options have settled what to read, so that all else is left out with only a warning.
static inline bool md_is_settled(const md_builder *builder) {
  return builder->options.kind || builder->options.masks;
}
// Reports the annotations and the folders of pictures that the samples do not account for. `is_settled` makes
// them warnings.
void md_report_unread(md_builder *builder, const md_verdict *verdict, bool is_settled);

#endif
