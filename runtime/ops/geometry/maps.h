// Reads the maps of a warp at chosen positions, for its labels.
#ifndef MD_OPS_GEOMETRY_MAPS_H
#define MD_OPS_GEOMETRY_MAPS_H

#include "runtime/core/tensor.h"
#include "runtime/geometry/field.h"
#include "runtime/geometry/jumps.h"

// The values of a settled tensor along the dimensions `row_dim` and the one after it.
md_plane md_plane_of(const md_tensor *tensor, int row_dim);

// Writes md_plane_at of `map`, which is H x W, for each position. A map that is a pending formula stays
// pending: only the rows around the positions are computed.
md_status md_read_map(md_context *context, const md_tensor *map, const md_point *positions, size_t count,
                      double *values);

// md_jumps_scan for any H x W map. A formula that cannot jump is not computed.
md_status md_find_map_jumps(md_context *context, const md_tensor *map, double unit, md_jumps *jumps);

#endif
