// Steps on brightness and colour are written for pictures without alpha that span their dtype, or 0 to 1.
// This makes them right for all others: it sets alpha aside, brings the values to 0 to 1, and undoes both
// afterwards. An ordinary picture passes straight through.
#ifndef MD_OPS_COLOURS_H
#define MD_OPS_COLOURS_H

#include "runtime/ops/parameter.h"

typedef md_status md_apply_function(md_context *context, const md_tensor *input, const md_argument *arguments,
                                    md_tensor *out);

// What an operation needs of a picture's values.
typedef enum md_colour_use {
  MD_ANY_VALUES,    // it treats all channels and ranges alike, as geometry and blurs do
  MD_COLOURS_ONLY,  // it leaves alpha alone
  MD_COLOUR_SUMS,   // it also adds channels up, so they must have one scale
  MD_TONES,         // it leaves alpha alone, and needs black and white
  MD_TO_OTHER_SPACE // it needs black and white, and its result is not brightness
} md_colour_use;

md_status md_apply_to_colours(md_context *context, md_apply_function *apply, md_colour_use use,
                              const md_tensor *input, const md_argument *arguments, md_tensor *out);

// Whether steps take a picture of this range and dtype as it is.
bool md_is_usual_range(const md_range *range, md_dtype dtype);
// The picture as floats from 0 to 1. `range` is its own, from md_require_range.
md_status md_to_unit_range(md_context *context, const md_tensor *picture, const md_range *range,
                           md_tensor *out);

#endif
