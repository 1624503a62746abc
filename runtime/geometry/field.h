// Following points through warps that give each pixel of the result its own source.
#ifndef MD_GEOMETRY_FIELD_H
#define MD_GEOMETRY_FIELD_H

#include "runtime/geometry/mapping.h"

// One value for each pixel. A side of 1 is repeated.
typedef struct md_plane {
  const char *data;
  md_dtype dtype;
  int sides[2];         // width, height
  ptrdiff_t strides[2]; // in bytes, to the right and down
} md_plane;

// Bilinear between the values, which lie at whole numbers, and carried on straight beyond the outer ones.
double md_plane_at(const md_plane *plane, md_point position);

// The position at which `maps`, the x and y planes of a result of `size`, have the values `source`. If they
// have them nowhere, it is one where they come near. `guess` is where to look first.
md_point md_invert_maps(const md_plane maps[2], md_size size, md_point source, md_point guess);

#endif
