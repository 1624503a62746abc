// Whether some of a folder's pictures belong to the others, as their masks or as their second pictures.
#ifndef MD_DATA_KINDS_MASK_EVIDENCE_H
#define MD_DATA_KINDS_MASK_EVIDENCE_H

#include "runtime/data/kinds/mask_pairs.h"

typedef struct md_mask_evidence {
  const char *kind; // "masks", "pairs", or NULL for neither
  md_mask_rule rule;
  const md_shelved *picture, *mask; // an example; `picture` is NULL where no mask fits any
} md_mask_evidence;

// `pictures` is `survey`, or that of the folder which the option `images` names. With `by_pixels`, folders
// whose names say nothing are tried too.
md_mask_evidence md_weigh_masks(md_builder *builder, const md_data_survey *pictures,
                                const md_data_survey *survey, bool by_pixels);

#endif
