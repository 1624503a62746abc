// Where an operation takes each point of the picture. One mapping moves boxes, key points and polygons alike.
#ifndef MD_GEOMETRY_MAPPING_H
#define MD_GEOMETRY_MAPPING_H

#include "runtime/core/tensor.h"
#include "runtime/geometry/jumps.h"
#include "runtime/geometry/ring.h"

typedef struct md_mapping {
  double matrix[3][3]; // takes (x, y, 1) of the input to the result, projectively
  md_size canvas;      // of the result
  bool clamps;         // it can push boxes off the canvas, so they are clamped as their clamping mode says

  // For a mapping that no matrix describes, in place of the matrix: replaces positions in the result by the
  // positions in the input that they show, both in the coordinates of boxes. NaN stands for nothing shown.
  // It needs no inverse (mesh.h), and is called a few times, each with up to many thousands of positions,
  // some of them a little off the canvas. `shape` is borrowed from the operation's arguments.
  md_status (*bend)(md_context *context, const struct md_mapping *mapping, md_point *points, size_t count);
  const void *shape;
  // Optional, for a bend: torchvision's rough rule for where a point goes. Labels keep its results
  // where the true ones are near.
  md_point (*estimate)(const struct md_mapping *mapping, md_point point);
  // For a bend whose map may jump.
  md_status (*find_jumps)(md_context *context, const struct md_mapping *mapping, md_jumps *jumps);
} md_mapping;

// x * scale_x + shift_x, and the same for y.
static inline md_mapping md_axis_mapping(double scale_x, double shift_x, double scale_y, double shift_y,
                                         md_size canvas) {
  return (md_mapping){{{scale_x, 0, shift_x}, {0, scale_y, shift_y}, {0, 0, 1}}, canvas};
}

static inline md_mapping md_bent_mapping(md_status (*bend)(md_context *, const md_mapping *, md_point *,
                                                           size_t),
                                         const void *shape, md_size canvas) {
  return (md_mapping){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, canvas, .clamps = true, bend, shape};
}

// Whether it turns left into right, in a picture of the size `input`.
md_status md_mapping_mirrors(md_context *context, const md_mapping *mapping, md_size input, bool *out);

// Fails unless the shape is one that key points have.
md_status md_check_keypoints(md_context *context, const md_tensor *points);

// Boxes, key points or polygons, moved. The result has the input's type and dtype, and the mapping's canvas.
md_status md_map_labels(md_context *context, const md_mapping *mapping, const md_tensor *labels,
                        md_tensor *out);

#endif
