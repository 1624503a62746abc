// Tensors of boxes, opened as md_box values and closed again. Their histories travel in meta.detail.
#ifndef MD_GEOMETRY_BOXES_H
#define MD_GEOMETRY_BOXES_H

#include "runtime/core/tensor.h"
#include "runtime/geometry/box.h"

typedef struct md_boxes {
  int64_t count;
  md_box *items;
  bool rotated;
  md_dtype dtype;
  md_meta meta; // without its detail
} md_boxes;

// `tensor` is of the type MD_BOXES. Leaves `out` closed when it fails.
md_status md_boxes_open(md_context *context, const md_tensor *tensor, md_boxes *out);
void md_boxes_close(md_boxes *boxes);
// Writes the boxes as their dtype and meta say, and closes them, also when it fails. Integers are rounded.
md_status md_boxes_finish(md_context *context, md_boxes *boxes, md_tensor *out);

// Gives each of the dense `rows` the history of the box at its place in `sources`, or at its own if that is
// NULL.
md_status md_boxes_record(md_context *context, const md_boxes *boxes, const int64_t *sources,
                          md_tensor *rows);

// The share of a box that is on the canvas, out of all that it was before any mapping.
double md_boxes_visibility(const md_boxes *boxes, int64_t position);

#endif
