// Crops as other operations use them.
#ifndef MD_OPS_GEOMETRY_FRAME_H
#define MD_OPS_GEOMETRY_FRAME_H

#include "runtime/ops/operation.h"
#include "runtime/plan/step.h"

// The parameters `top`, `left`, `height` and `width`.
#define MD_WINDOW_PARAMETERS                                                                                 \
  {"top", MD_ARG_INTEGER, "the first row, from 0", .lowest = -MD_MAX_SIDE, .highest = MD_MAX_SIDE},          \
      {"left", MD_ARG_INTEGER, "the first column, from 0", .lowest = -MD_MAX_SIDE, .highest = MD_MAX_SIDE},  \
      {"height", MD_ARG_INTEGER, "the number of rows", .lowest = 1, .highest = MD_MAX_SIDE}, {               \
    "width", MD_ARG_INTEGER, "the number of columns", .lowest = 1, .highest = MD_MAX_SIDE                    \
  }

static inline md_rect md_window_of(const md_argument *arguments) {
  return (md_rect){arguments[1].integer, arguments[0].integer, arguments[3].integer, arguments[2].integer};
}

static inline md_mapping md_window_mapping(md_rect window) {
  md_mapping mapping = md_axis_mapping(1, -window.x, 1, -window.y, (md_size){window.height, window.width});
  mapping.clamps = true;
  return mapping;
}

// Fails unless the border is one that boxes, points and polygons can go with.
md_status md_check_label_border(md_context *context, const md_argument *padding_mode);

#endif
