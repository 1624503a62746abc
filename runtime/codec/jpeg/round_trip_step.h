// A round trip through JPEG, for its artefacts.
#ifndef MD_CODEC_JPEG_ROUND_TRIP_STEP_H
#define MD_CODEC_JPEG_ROUND_TRIP_STEP_H

#include "runtime/plan/plan.h"

// Its parameter is the quality, an int. It takes uint8 with 1 or 3 channels.
extern const md_step_class md_jpeg_step;

void md_add_jpeg(md_chain *chain, int quality);

#endif
