// One box, whatever its format: four corners, clockwise on the screen from the one that would be top left
// at an angle of 0.
#ifndef MD_GEOMETRY_BOX_H
#define MD_GEOMETRY_BOX_H

#include "runtime/core/meta.h"
#include "runtime/geometry/ring.h"

#define MD_MAX_BOX_COLUMNS 8

// What the mappings so far have done to an object, which its coordinates no longer tell.
typedef struct md_box_history {
  double kept;   // the share of its area that clamping has left
  bool mirrored; // an odd number of times
} md_box_history;

typedef struct md_box {
  md_point corners[4];
  double angle; // in degrees, as it was read: written again unless the box has turned
  md_box_history history;
} md_box;

static inline bool md_box_format_is_rotated(md_box_format format) { return format >= MD_XYWHR; }
static inline md_ring md_box_ring(const md_box *box) { return (md_ring){box->corners, 4}; }

md_box md_box_read(md_box_format format, const double *row);
void md_box_write(const md_box *box, md_box_format format, double *row);
void md_box_set_upright(md_box *box, const double xyxy[4]);

// The lengths of its sides. Those of an upright box are negative if it is inside out.
md_point md_box_sides(const md_box *box, bool rotated);
// 0 for a box that is inside out.
double md_box_area(const md_box *box, bool rotated);
md_point md_box_centre(const md_box *box);
// The area that two boxes share.
double md_box_overlap(const md_box *a, const md_box *b, bool rotated);
// The box of all the canvas.
md_box md_box_of_canvas(md_size canvas);

#define MD_ELLIPSE_POINTS 64
// The ellipse within an upright box.
md_ring md_box_ellipse(const md_box *box, md_point out[MD_ELLIPSE_POINTS]);

// The unit vector along the width of a rotated box, as its longer side tells it.
md_point md_box_direction(const md_box *box);
// Becomes the smallest rectangle around `points` whose width runs along the unit vector `direction`.
void md_box_enclose(md_box *box, md_point direction, md_ring points);
// Becomes the rectangle of least area around `points`, which are at least one. Its width runs along their
// first edge as nearly as it can, so the four corners of a rectangle give that rectangle.
void md_box_fit(md_box *box, md_ring points);
// Four cuts, each of which may make a ring half as long again.
#define MD_MOST_SHARED_CORNERS 20
// The part of a rotated box that is on the canvas.
md_ring md_box_visible_part(const md_box *box, md_size canvas, md_point out[MD_MOST_SHARED_CORNERS]);
// The XYXY box around the part of a rotated box that is on the canvas; all 0 if none is.
void md_box_visible_bounds(const md_box *box, md_size canvas, double xyxy[4]);
// Keeps the box within the upright box `window`, and notes the loss in its history.
void md_box_clamp(md_box *box, bool rotated, md_clamping mode, const md_box *window);

#endif
