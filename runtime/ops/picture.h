// The checks that operations on brightness and colour share.
#ifndef MD_OPS_PICTURE_H
#define MD_OPS_PICTURE_H

#include "runtime/kernels/tone/tone.h"
#include "runtime/ops/operation.h"
#include "runtime/plan/plan.h"

typedef enum md_channels_wanted { MD_ANY_CHANNELS, MD_GRAY_OR_RGB, MD_THREE_CHANNELS } md_channels_wanted;

// md_chain_begin for a picture of numbers. The chain has failed if it is bool, or has other channels.
md_chain md_picture_chain(md_context *context, const md_tensor *picture, md_channels_wanted wanted);

// The bounds of a parameter that scales values.
#define MD_FACTOR .lowest = 0, .highest = MD_MAX_GAIN

#endif
