#include "runtime/ops/placing.h"

#include "runtime/geometry/follow.h"
#include "runtime/kernels/border_pixel.h"

#include <string.h>

static int count_parameters(const md_operation *operation) {
  int count = 0;
  while (operation->parameters && operation->parameters[count].name) count++;
  return count;
}

// Two draws of a bend differ nearly everywhere, so a few positions tell them apart. They share rows, since a
// pending map is computed by the row.
static md_status digest_bend(md_context *context, const md_mapping *mapping, uint64_t *digest) {
  enum { ROWS = 4, COLUMNS = 16, PROBES = ROWS * COLUMNS };
  md_point probes[PROBES];
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++)
      probes[row * COLUMNS + column] = (md_point){mapping->canvas.width * (column + 0.4) / COLUMNS,
                                                  mapping->canvas.height * (row + 0.6) / ROWS};
  MD_TRY(mapping->bend(context, mapping, probes, PROBES));
  *digest = 0;
  for (int i = 0; i < PROBES; i++) {
    uint64_t bits[2];
    memcpy(bits, &probes[i], sizeof bits);
    *digest = md_random_mix(md_random_mix(*digest + bits[0]) + bits[1]);
  }
  return MD_OK;
}

md_status md_map_without_border(md_context *context, const md_operation *operation, md_size size,
                                const md_argument *arguments, md_mapping *out) {
  md_argument changed[MD_MAX_PARAMETERS];
  for (int i = 0, count = count_parameters(operation); i < count; i++) {
    changed[i] = arguments[i];
    if (strcmp(operation->parameters[i].name, "padding_mode") == 0) changed[i].integer = MD_BORDER_CONSTANT;
  }
  MD_TRY(operation->map(context, size, changed, out));
  if (out->shape == changed) out->shape = arguments; // a bend reads its maps after this copy is gone
  return MD_OK;
}

static md_placement moved(md_context *context, const md_operation *operation, const md_tensor *input,
                          const md_argument *arguments) {
  md_placement placement = md_placement_of(input);
  bool is_picture = placement.row_dim == -2 && placement.column_dim == -1;
  if (!placement.origin || !(is_picture || md_type_has(input->meta.type, MD_TRAIT_COORDINATES)))
    return (md_placement){0};
  md_mapping mapping;
  if (operation->map(context, placement.size, arguments, &mapping) != MD_OK) {
    if (md_map_without_border(context, operation, placement.size, arguments, &mapping) != MD_OK)
      return (md_placement){0};
    md_placement_lose(&placement, operation->name, "shows parts of the picture more than once");
  }
  md_placement_map(&placement, &mapping);
  if (!mapping.bend) return placement;
  uint64_t digest;
  if (digest_bend(context, &mapping, &digest) != MD_OK) return (md_placement){0};
  md_placement_bend(&placement, digest, operation->name);
  return placement;
}

// Boxes, outlines and masks that are made from each other. With a second source, as in refitting boxes to
// outlines, it cannot be told which of the two they follow.
static md_placement converted(const md_tensor *const *inputs, int count, const md_tensor *out) {
  md_placement placement = md_placement_of(inputs[0]);
  bool is_map = md_type_has(out->meta.type, MD_TRAIT_MAP);
  bool is_labels = is_map || md_type_has(out->meta.type, MD_TRAIT_COORDINATES);
  for (int i = 1; i < count; i++)
    if (inputs[i] && md_type_has(inputs[i]->meta.type, MD_TRAIT_SPATIAL)) is_labels = false;
  placement.row_dim = is_map ? -2 : 0;
  placement.column_dim = is_map ? -1 : 0;
  return is_labels ? placement : (md_placement){0};
}

void md_place_result(md_context *context, const md_operation *operation, const md_tensor *input,
                     const md_argument *arguments, md_tensor *out) {
  if (operation->place) {
    operation->place(input, arguments, out);
    return;
  }
  if (operation->map) {
    md_placement placement = moved(context, operation, input, arguments);
    md_set_placement(out, &placement);
    return;
  }
  const md_tensor *inputs[1 + MD_MAX_PARAMETERS] = {input};
  int count = 1 + count_parameters(operation);
  for (int i = 1; i < count; i++) inputs[i] = arguments[i - 1].tensor;
  if ((MD_TYPE_BIT(input->meta.type) | MD_TYPE_BIT(out->meta.type)) & MD_COORDINATES) {
    md_placement placement = converted(inputs, count, out);
    md_set_placement(out, &placement);
  } else {
    md_follow_elements(out, inputs, count, operation->name);
  }
}
