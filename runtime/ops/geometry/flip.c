#include "runtime/ops/operation.h"
#include "runtime/plan/steps/geometry/orient.h"

static md_status horizontal_flip(md_context *context, const md_tensor *input, const md_argument *arguments,
                                 md_tensor *out) {
  (void)arguments;
  md_chain chain = md_chain_begin(context, input);
  md_add_flip_x(&chain);
  return md_chain_end(&chain, out);
}

static md_status map_horizontal_flip(md_context *context, md_size canvas, const md_argument *arguments,
                                     md_mapping *out) {
  (void)context, (void)arguments;
  *out = md_axis_mapping(-1, canvas.width, 1, 0, canvas);
  return MD_OK;
}

static md_status vertical_flip(md_context *context, const md_tensor *input, const md_argument *arguments,
                               md_tensor *out) {
  (void)arguments;
  md_chain chain = md_chain_begin(context, input);
  md_add_flip_y(&chain);
  return md_chain_end(&chain, out);
}

static md_status map_vertical_flip(md_context *context, md_size canvas, const md_argument *arguments,
                                   md_mapping *out) {
  (void)context, (void)arguments;
  *out = md_axis_mapping(1, 0, -1, canvas.height, canvas);
  return MD_OK;
}

const md_operation md_flip_operations[] = {
    {"horizontal_flip", "Mirrors left to right.", "F.horizontal_flip(image)", MD_SPATIAL,
     .apply = horizontal_flip, .map = map_horizontal_flip},
    {"vertical_flip", "Mirrors top to bottom.", "F.vertical_flip(image)", MD_SPATIAL, .apply = vertical_flip,
     .map = map_vertical_flip},
    {0},
};
