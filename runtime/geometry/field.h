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

static inline double md_plane_value(md_dtype dtype, const char *at) {
  if (dtype == MD_FLOAT32) return *(const float *)at;
  double value;
  md_cast_row(MD_FLOAT64, &value, dtype, at, 1);
  return value;
}

// md_plane_at for a loop that knows the dtype, since labels ask for tens of thousands of positions.
static inline double md_plane_at_as(const md_plane *plane, md_dtype dtype, md_point position) {
  int column = md_first_of_two(position.x, plane->sides[0]),
      row = md_first_of_two(position.y, plane->sides[1]);
  const char *at = plane->data + column * plane->strides[0] + row * plane->strides[1];
  ptrdiff_t right = plane->sides[0] > 1 ? plane->strides[0] : 0,
            down = plane->sides[1] > 1 ? plane->strides[1] : 0;
  double across[2];
  for (int i = 0; i < 2; i++) {
    double left = md_plane_value(dtype, at + i * down);
    across[i] = left + (md_plane_value(dtype, at + i * down + right) - left) * (position.x - column);
  }
  return across[0] + (across[1] - across[0]) * (position.y - row);
}

#endif
