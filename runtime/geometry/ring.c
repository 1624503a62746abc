#include "runtime/geometry/ring.h"

#include "runtime/core/numbers.h"

double md_ring_area(md_ring ring) {
  double twice = 0;
  const md_point *p = ring.vertices;
  for (int i = 2; i < ring.count; i++)
    twice += (p[i - 1].x - p[0].x) * (p[i].y - p[0].y) - (p[i].x - p[0].x) * (p[i - 1].y - p[0].y);
  return twice / 2;
}

void md_ring_bounds(md_ring ring, double box[4]) {
  md_point low = ring.count > 0 ? ring.vertices[0] : (md_point){0}, high = low;
  for (int i = 1; i < ring.count; i++) {
    md_point p = ring.vertices[i];
    low = (md_point){MD_MIN(low.x, p.x), MD_MIN(low.y, p.y)};
    high = (md_point){MD_MAX(high.x, p.x), MD_MAX(high.y, p.y)};
  }
  box[0] = low.x;
  box[1] = low.y;
  box[2] = high.x;
  box[3] = high.y;
}

// A cut along an axis lands on its line exactly, so that nothing is left a rounding error off the canvas.
md_point md_crossing(md_half_plane side, md_point from, md_point to) {
  double t = md_depth_in(side, from) / (md_depth_in(side, from) - md_depth_in(side, to));
  return (md_point){side.b == 0 ? 0 - side.c / side.a : from.x + t * (to.x - from.x),
                    side.a == 0 ? 0 - side.c / side.b : from.y + t * (to.y - from.y)};
}

int md_ring_cut(md_ring ring, md_half_plane side, md_point *out) {
  int count = 0;
  for (int i = 0; i < ring.count; i++) {
    md_point from = ring.vertices[i], to = ring.vertices[i + 1 < ring.count ? i + 1 : 0];
    double here = md_depth_in(side, from), next = md_depth_in(side, to);
    if (here >= 0) out[count++] = from;
    if ((here > 0 && next < 0) || (here < 0 && next > 0)) out[count++] = md_crossing(side, from, to);
  }
  return count;
}
