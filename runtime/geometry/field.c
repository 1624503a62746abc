#include "runtime/geometry/field.h"

#include "runtime/core/numbers.h"

static inline double value_at(md_dtype dtype, const char *at) {
  if (dtype == MD_FLOAT32) return *(const float *)at;
  double value;
  md_cast_row(MD_FLOAT64, &value, dtype, at, 1);
  return value;
}

static inline double interpolate(const md_plane *plane, md_dtype dtype, md_point position) {
  int column = md_first_of_two(position.x, plane->sides[0]),
      row = md_first_of_two(position.y, plane->sides[1]);
  const char *at = plane->data + column * plane->strides[0] + row * plane->strides[1];
  ptrdiff_t right = plane->sides[0] > 1 ? plane->strides[0] : 0,
            down = plane->sides[1] > 1 ? plane->strides[1] : 0;
  double across[2];
  for (int i = 0; i < 2; i++) {
    double left = value_at(dtype, at + i * down);
    across[i] = left + (value_at(dtype, at + i * down + right) - left) * (position.x - column);
  }
  return across[0] + (across[1] - across[0]) * (position.y - row);
}

// Labels ask for tens of thousands of positions, so the usual dtype gets a copy of its own.
double md_plane_at(const md_plane *plane, md_point position) {
  return plane->dtype == MD_FLOAT32 ? interpolate(plane, MD_FLOAT32, position)
                                    : interpolate(plane, plane->dtype, position);
}
