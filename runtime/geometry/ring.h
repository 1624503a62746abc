// Points, and closed rings of them. Coordinates are continuous: the pixel (x, y) covers x to x + 1 and y to
// y + 1.
#ifndef MD_GEOMETRY_RING_H
#define MD_GEOMETRY_RING_H

typedef struct md_point {
  double x;
  double y;
} md_point;

typedef struct md_ring {
  const md_point *vertices;
  int count;
} md_ring;

// The points where a * x + b * y + c is not negative.
typedef struct md_half_plane {
  double a, b, c;
} md_half_plane;

static inline double md_depth_in(md_half_plane side, md_point p) {
  return side.a * p.x + side.b * p.y + side.c;
}

// Where the edge between two points of unequal depth meets the border of `side`.
md_point md_crossing(md_half_plane side, md_point from, md_point to);

// Positive if the ring runs clockwise on the screen.
double md_ring_area(md_ring ring);
// The XYXY box around the ring; all 0 if it is empty.
void md_ring_bounds(md_ring ring, double box[4]);
// Writes the part of the ring inside `side`, and gives its count, which is at most one and a half times the
// ring's. Where a ring falls into pieces, they stay joined by edges of no area along the cut.
int md_ring_cut(md_ring ring, md_half_plane side, md_point *out);

#endif
