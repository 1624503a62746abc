// Points in the order of their y, so that those near a place are found without a look at all.
#ifndef MD_GEOMETRY_POINT_LIST_H
#define MD_GEOMETRY_POINT_LIST_H

#include "runtime/geometry/ring.h"

typedef struct md_listed_point {
  md_point at; // not NaN
  int index;   // the owner's
} md_listed_point;

typedef struct md_point_list {
  md_listed_point *points;
  int count;
} md_point_list;

void md_point_list_sort(md_point_list list);
// The part of a sorted list whose y is from `top` to `bottom`.
md_point_list md_points_between(md_point_list list, double top, double bottom);

#endif
