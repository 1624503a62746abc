// The vectors of optical flow under a mapping that differs from place to place: a perspective or a bend. A
// vector leads from its pixel to another position, and each of its ends goes where the mapping takes it.
#ifndef MD_GEOMETRY_FLOW_H
#define MD_GEOMETRY_FLOW_H

#include "runtime/geometry/mapping.h"

// `flow` is dense float64, [..., 2, H, W], and may be written to. Its pixels have been moved from a picture
// of the size `input`. Those that show nothing of it are left as they are, as are vectors that are not
// finite.
md_status md_carry_vectors(md_context *context, const md_mapping *mapping, md_size input,
                           const md_tensor *flow);

#endif
