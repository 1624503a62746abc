// Reads a stored map between its values.
#ifndef MD_GEOMETRY_FIELD_H
#define MD_GEOMETRY_FIELD_H

#include "runtime/core/dtype.h"
#include "runtime/core/numbers.h"
#include "runtime/geometry/ring.h"

#include <stddef.h>

// One value for each pixel. A side of 1 is repeated.
typedef struct md_plane {
  const char *data;
  md_dtype dtype;
  int sides[2];         // width, height
  ptrdiff_t strides[2]; // in bytes, to the right and down
} md_plane;

// The first of the two values that serve a position. NaN gives 0.
static inline int md_first_of_two(double position, int side) {
  return position > 0 && side > 2 ? (int)MD_MIN(position, side - 2) : 0;
}

// Bilinear between the values, which lie at whole numbers, and carried on straight beyond the outer ones.
double md_plane_at(const md_plane *plane, md_point position);

#endif
