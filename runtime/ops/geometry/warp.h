// What all operations that sample a picture at new positions share.
#ifndef MD_OPS_GEOMETRY_WARP_H
#define MD_OPS_GEOMETRY_WARP_H

#include "runtime/ops/operation.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/geometry/warp.h"

#define MD_SAMPLING_PARAMETER(fallback)                                                                      \
  {                                                                                                          \
    "interpolation", MD_ARG_CHOICE, "the filter; masks always take the nearest pixel", MD_DEFAULTED,         \
        fallback, md_sampling_names                                                                          \
  }
#define MD_WARP_FILL_PARAMETER                                                                               \
  {                                                                                                          \
    "fill", MD_ARG_NUMBERS, "the value outside the picture, or one for each channel; 0 by default",          \
        MD_OPTIONAL                                                                                          \
  }
#define MD_WARP_BORDER_PARAMETER                                                                             \
  {                                                                                                          \
    "padding_mode", MD_ARG_CHOICE, "what lies outside the picture", MD_DEFAULTED, MD_BORDER_CONSTANT,        \
        md_border_names                                                                                      \
  }

// Adds a warp to a chain and ends it. Masks hold ids, which must not be mixed, so they take the nearest
// pixel.
md_status md_end_with_warp(md_chain *chain, md_size size, md_warp_params *params,
                           const md_argument *interpolation, const md_argument *fill, md_tensor *out);

#endif
