// The step that paints shapes over a picture of any dtype, each over those before it.
#ifndef MD_PLAN_STEPS_SHAPES_DRAWING_H
#define MD_PLAN_STEPS_SHAPES_DRAWING_H

#include "runtime/plan/plan.h"
#include "runtime/plan/steps/shapes/shape.h"

typedef struct md_inked_shape {
  md_shape shape; // its segments are set once the list is complete
  float opacity;
  int ink; // which colour
} md_inked_shape;

// Starts as {chain}. A failure goes into the chain, later calls then do nothing, and md_add_drawing must
// always be called.
typedef struct md_drawing {
  md_chain *chain;
  md_inked_shape *shapes;
  md_segment *segments;
  size_t shape_count, segment_count;
  int open_segments; // the last ones, which are in no shape yet
} md_drawing;

// Adds to the next shape. A shape has no more rings than segments.
void md_drawing_add_segment(md_drawing *drawing, md_point from, md_point to, int ring);
// Makes a shape of the segments since the last one. It is left out if it cannot be seen.
void md_drawing_end_shape(md_drawing *drawing, md_pen pen, double opacity, int ink);

// `inks` has `count` colours of `channels` values each, which fit the chain's dtype. The picture's further
// channels are left alone.
void md_add_drawing(md_drawing *drawing, const double *inks, size_t count, int channels);

#endif
