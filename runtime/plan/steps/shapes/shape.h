// Lines, circles, polygons and text. A shape is a list of segments, which are either stroked with a round pen
// or are the edges of an area. This file tells how much of each pixel one covers, drawing.h lists shapes with
// their inks and paints them as a step, and font.h turns text into strokes.
//
// Coordinates are continuous, as those of boxes are: the pixel (x, y) covers x to x + 1 and y to y + 1.
#ifndef MD_PLAN_STEPS_SHAPES_SHAPE_H
#define MD_PLAN_STEPS_SHAPES_SHAPE_H

#include "runtime/core/meta.h"
#include "runtime/geometry/extent.h"
#include "runtime/geometry/ring.h"
#include "runtime/kernels/shape/shape.h"

#include <stdbool.h>

enum { MD_MOST_SEGMENTS = 1 << 24 }; // of one shape

typedef struct md_segment {
  md_point from, to;
  md_point direction; // of length 1
  double lean;        // how far x moves for each row; 0 if it is level
  int ring;           // of an area, from 0
} md_segment;

// The ends are finite.
md_segment md_segment_between(md_point from, md_point to, int ring);

typedef struct md_pen {
  // An area is the union of its rings. A point is inside a ring if a ray from it crosses an odd number of
  // edges.
  bool fills;
  // A stroke has ink between these distances from its segments. Unless it is hollow, `inner` is `-outer`.
  double outer, inner;
  // The width of the ramp from no ink to all. With 0, a pixel is covered if its centre is. An area takes any
  // other value as 1.
  double softness;
} md_pen;

static inline md_pen md_round_pen(double width, double softness) {
  return (md_pen){false, width / 2, -width / 2, softness};
}

typedef struct md_shape {
  md_pen pen;
  const md_segment *segments;
  int count;
  md_rect bounds; // from md_shape_bounds
} md_shape;

// The pixels of a picture that it may touch.
md_rect md_shape_bounds(const md_shape *shape, md_size picture);

// The bytes of working memory for rows of up to `width` pixels, of shapes of up to `segments`.
size_t md_cover_scratch_size(int width, int segments);

typedef struct md_cover {
  int x, width;        // which may be 0
  const float *shares; // from 0 to 1, in the scratch
} md_cover;

// What the shape covers of the row `y`, from the column `left` to before `right`. A pixel's share does not
// depend on those two.
md_cover md_cover_row(const md_shape_kernels *kernels, const md_shape *shape, int y, int left, int right,
                      void *scratch);

#endif
