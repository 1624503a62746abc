// Contrast-limited adaptive histogram equalization, as OpenCV defines it.
#ifndef MD_PLAN_STEPS_COLOUR_CLAHE_H
#define MD_PLAN_STEPS_COLOUR_CLAHE_H

#include "runtime/plan/plan.h"

#define MD_MAX_CLAHE_TILES 128

typedef struct md_clahe_params {
  double clip_limit; // as a multiple of the mean count of a histogram bin
  int columns;       // of tiles
  int rows;
} md_clahe_params;

// Takes uint8 or float32. It equalizes the first channel, and copies the others.
extern const md_step_class md_clahe_step;

// Takes gray or RGB of any dtype but bool. RGB is equalized in its Lab lightness.
void md_add_clahe(md_chain *chain, md_clahe_params params);

#endif
