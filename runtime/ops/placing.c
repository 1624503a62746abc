#include "runtime/ops/placing.h"

#include "runtime/geometry/follow.h"
#include "runtime/kernels/border_pixel.h"

#include <string.h>

static int count_parameters(const md_operation *operation) {
  int count = 0;
  while (operation->parameters && operation->parameters[count].name) count++;
  return count;
}

// Two draws of a field differ nearly everywhere, so a few of its values tell them apart.
static uint64_t digest_field(const md_tensor *field, uint64_t digest) {
  enum { PROBES = 64 };
  if (field->storage->deferred || md_tensor_count(field) == 0) return digest;
  for (uint64_t probe = 0; probe < PROBES; probe++) {
    const char *element = md_tensor_bytes(field);
    for (int dim = 0; dim < field->ndim; dim++)
      element +=
          (int64_t)(md_random_at(probe, (uint64_t)dim) % (uint64_t)field->shape[dim]) * field->strides[dim];
    uint32_t bits;
    md_cast_row(MD_FLOAT32, &bits, field->dtype, element, 1);
    digest = md_random_mix(digest + bits);
  }
  return digest;
}

static uint64_t digest_bend(const md_operation *operation, const md_argument *arguments) {
  uint64_t digest = 0;
  for (int i = 0, count = count_parameters(operation); i < count; i++)
    if (arguments[i].tensor) digest = digest_field(arguments[i].tensor, digest);
  return digest;
}

// Labels refuse a border that repeats the picture. The picture itself lies where it would in a constant one.
static bool map_with_constant_border(md_context *context, const md_operation *operation, md_size size,
                                     const md_argument *arguments, md_mapping *out) {
  md_argument changed[MD_MAX_PARAMETERS];
  for (int i = 0, count = count_parameters(operation); i < count; i++) {
    changed[i] = arguments[i];
    if (strcmp(operation->parameters[i].name, "padding_mode") == 0) changed[i].integer = MD_BORDER_CONSTANT;
  }
  return operation->map(context, size, changed, out) == MD_OK;
}

static md_placement moved(md_context *context, const md_operation *operation, const md_tensor *input,
                          const md_argument *arguments) {
  md_placement placement = md_placement_of(input);
  bool is_picture = placement.row_dim == -2 && placement.column_dim == -1;
  if (!placement.origin || !(is_picture || md_type_has(input->meta.type, MD_TRAIT_COORDINATES)))
    return (md_placement){0};
  md_mapping mapping;
  if (operation->map(context, placement.size, arguments, &mapping) != MD_OK) {
    if (!map_with_constant_border(context, operation, placement.size, arguments, &mapping))
      return (md_placement){0};
    md_placement_lose(&placement, operation->name, "shows parts of the picture more than once");
  }
  md_placement_map(&placement, &mapping);
  if (mapping.bend) md_placement_bend(&placement, digest_bend(operation, arguments), operation->name);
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
