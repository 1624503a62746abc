// From a mask to polygons that run along its pixels' edges, so that painting them gives the mask again.
#ifndef MD_GEOMETRY_CONTOURS_H
#define MD_GEOMETRY_CONTOURS_H

#include "runtime/geometry/polygons.h"

// Gives the builder's last object one ring for each connected piece of the pixels that are not 0. A hole
// becomes part of the ring around it, by a cut of no width. The plane is 0 outside `within`.
md_status md_trace_mask(const uint8_t *plane, md_size size, md_rect within, md_polygons_builder *builder);

// Sets the pixels of all holes to 1, and tells whether there were any.
md_status md_fill_holes(md_context *context, uint8_t *plane, md_size size, md_rect within, bool *had_holes);

#endif
