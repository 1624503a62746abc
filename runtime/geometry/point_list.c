#include "runtime/geometry/point_list.h"

#include <stdlib.h>

static int compare_rows(const void *first, const void *second) {
  double a = ((const md_listed_point *)first)->at.y, b = ((const md_listed_point *)second)->at.y;
  return (a > b) - (a < b);
}

void md_point_list_sort(md_point_list list) {
  qsort(list.points, (size_t)list.count, sizeof *list.points, compare_rows);
}

md_point_list md_points_between(md_point_list list, double top, double bottom) {
  int first = 0, end = list.count;
  while (first < end) {
    int middle = first + (end - first) / 2;
    if (list.points[middle].at.y < top) first = middle + 1;
    else end = middle;
  }
  while (end < list.count && list.points[end].at.y <= bottom) end++;
  return (md_point_list){list.points + first, end - first};
}
