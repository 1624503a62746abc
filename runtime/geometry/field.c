#include "runtime/geometry/field.h"

#include "runtime/core/numbers.h"

static double value_at(const md_plane *plane, int column, int row) {
  const char *at = plane->data + MD_MIN(column, plane->sides[0] - 1) * plane->strides[0] +
                   MD_MIN(row, plane->sides[1] - 1) * plane->strides[1];
  if (plane->dtype == MD_FLOAT32) return *(const float *)at;
  double value;
  md_cast_row(MD_FLOAT64, &value, plane->dtype, at, 1);
  return value;
}

double md_plane_at(const md_plane *plane, md_point position) {
  int column = md_first_of_two(position.x, plane->sides[0]),
      row = md_first_of_two(position.y, plane->sides[1]);
  double across[2];
  for (int i = 0; i < 2; i++) {
    double left = value_at(plane, column, row + i);
    across[i] = left + (value_at(plane, column + 1, row + i) - left) * (position.x - column);
  }
  return across[0] + (across[1] - across[0]) * (position.y - row);
}
