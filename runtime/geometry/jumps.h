// The places at which a bend's source jumps. A mesh samples the map, and would step over a small moved piece.
#ifndef MD_GEOMETRY_JUMPS_H
#define MD_GEOMETRY_JUMPS_H

#include "runtime/core/tensor.h"
#include "runtime/geometry/ring.h"

typedef struct md_jumps {
  md_size canvas; // of the result
  double least;   // the change, in pixels of the input, of the step from one pixel to the next
  uint8_t *marks; // one for each block of pixels; NULL until there is one. The owner frees it by md_free.
} md_jumps;

// Marks the jumps of a dense float32 H x W map, in which a side of 1 is repeated and `unit` is one pixel.
md_status md_jumps_scan(md_context *context, md_jumps *jumps, const md_tensor *map, double unit);
// Whether one may lie between two corners.
bool md_jumps_within(const md_jumps *jumps, md_point low, md_point high);

#endif
