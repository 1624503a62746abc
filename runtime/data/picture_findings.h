// What is doubtful about a sample's picture file, though it can be read.
#ifndef MD_DATA_PICTURE_FINDINGS_H
#define MD_DATA_PICTURE_FINDINGS_H

#include "runtime/data/dataset.h"

// Bits of a set.
typedef enum md_picture_finding {
  MD_FINDING_GARBLED_JPEG,
  MD_FINDING_STRAY_JPEG_BYTES,
  MD_FINDING_AMBIGUOUS_TURN,
  MD_FINDING_COUNT,
} md_picture_finding;

// For a sample whose picture has been decoded. Damage that only libjpeg's own reading meets is a failure.
md_status md_find_in_picture(md_context *context, const md_dataset *dataset, int64_t index,
                             uint8_t *findings);
// As md_problem has it.
const char *md_finding_kind(md_picture_finding finding);
// Follows the picture's path.
const char *md_finding_text(md_picture_finding finding);

#endif
