// The 3 x 3 matrices of warps. They act on (x, y, 1), with y pointing down.
#ifndef MD_GEOMETRY_PROJECTION_H
#define MD_GEOMETRY_PROJECTION_H

#include "runtime/geometry/mapping.h"

typedef struct md_projection {
  double at[3][3];
} md_projection;

md_projection md_shifting(double x, double y);
// Shears by two angles, turns clockwise and scales, all about the origin. Angles are in degrees, and quarter
// turns are exact.
md_projection md_turning(double angle, double scale, double shear_x, double shear_y);
// `first`, and then `second`.
md_projection md_projection_then(md_projection first, md_projection second);
// The same as `projection`, but about `centre` in place of the origin.
md_projection md_projection_about(md_projection projection, md_point centre);

// These are false if the plane would collapse onto a line, or the numbers overflow.
bool md_projection_invert(md_projection projection, md_projection *out);
// Takes four points to four others. Each list is x and y in turn.
bool md_projection_between(const double *from, const double *to, md_projection *out);

#endif
