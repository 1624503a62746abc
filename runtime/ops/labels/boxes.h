// What the operations on boxes share.
#ifndef MD_OPS_LABELS_BOXES_H
#define MD_OPS_LABELS_BOXES_H

#include "runtime/geometry/boxes.h"
#include "runtime/ops/operation.h"
#include "runtime/plan/step.h"

#define MD_ANY_BOXES (MD_TYPE_BIT(MD_TENSOR) | MD_TYPE_BIT(MD_BOXES))

#define MD_FORMAT_PARAMETER(name, doc)                                                                       \
  { name, MD_ARG_CHOICE, doc, MD_OPTIONAL, .choices = md_box_format_names }
#define MD_CANVAS_PARAMETER                                                                                  \
  {                                                                                                          \
    "canvas_size", MD_ARG_INTEGERS, "the height and width of the picture, for a plain tensor", MD_OPTIONAL,  \
        .lowest = 1, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(2)                                         \
  }

// A plain tensor must come with the argument `name`, and a typed one, which knows, must not.
md_status md_check_described(md_context *context, const md_tensor *input, const md_argument *argument,
                             const char *name);
// Opens BoundingBoxes, or a plain tensor [..., columns] as boxes in `format` on `canvas` (which may be NULL).
md_status md_open_any_boxes(md_context *context, const md_tensor *input, md_box_format format,
                            const md_argument *canvas, md_boxes *out);

#endif
