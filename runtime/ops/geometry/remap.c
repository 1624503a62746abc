// Warps that give each pixel of the result its own source.
#include "runtime/core/numbers.h"
#include "runtime/math/deferred.h"
#include "runtime/ops/geometry/frame.h"
#include "runtime/ops/geometry/maps.h"
#include "runtime/ops/geometry/warp.h"
#include "runtime/plan/steps/expression/expression.h"

static void add_map(md_chain *chain, const md_tensor *map) {
  if (map->dtype == MD_FLOAT32 || chain->status != MD_OK) {
    md_chain_operand(chain, map);
    return;
  }
  md_tensor floats = {0};
  chain->status = md_tensor_dense(chain->context, map, MD_FLOAT32, &floats);
  md_chain_operand(chain, &floats);
  md_tensor_release(&floats);
}

// ---- elastic

enum { DISPLACEMENT, ELASTIC_INTERPOLATION, ELASTIC_FILL };

static md_status check_displacement(md_context *context, const md_tensor *displacement, md_size canvas) {
  const int64_t *shape = displacement->shape;
  if (displacement->ndim != 4 || shape[0] != 1 || shape[1] != canvas.height || shape[2] != canvas.width ||
      shape[3] != 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "displacement must have the shape 1x%dx%dx2, got %s",
                   canvas.height, canvas.width, md_tensor_text(displacement).text);
  if (canvas.height == 0 || canvas.width == 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "the input has no pixels");
  return md_tensor_settle(context, displacement);
}

static md_status elastic(md_context *context, const md_tensor *input, const md_argument *arguments,
                         md_tensor *out) {
  const md_tensor *displacement = arguments[DISPLACEMENT].tensor;
  md_size size;
  MD_TRY(md_spatial_size(context, input, &size));
  MD_TRY(check_displacement(context, displacement, size));
  md_chain chain = md_chain_begin(context, input);
  md_tensor component = *displacement; // borrowed
  component.ndim = 3;
  add_map(&chain, &component);
  component.offset += displacement->strides[3];
  add_map(&chain, &component);
  md_warp_params params = {
      {1, 0, 0, 0, 1, 0, 0, 0, 1}, true, {(float)size.width / 2, (float)size.height / 2}};
  return md_end_with_warp(&chain, size, &params, &arguments[ELASTIC_INTERPOLATION], &arguments[ELASTIC_FILL],
                          out);
}

// In pixels, at a position that counts from the first pixel's centre.
static md_point displacement_at(const md_mapping *mapping, md_point at) {
  const md_tensor *displacement = mapping->shape;
  md_size canvas = mapping->canvas;
  at = (md_point){fmax(fmin(at.x, canvas.width - 1), 0), fmax(fmin(at.y, canvas.height - 1), 0)};
  md_plane across = md_plane_of(displacement, 1), down = across;
  down.data += displacement->strides[3];
  return (md_point){md_plane_at(&across, at) * canvas.width / 2, md_plane_at(&down, at) * canvas.height / 2};
}

static md_status displace(md_context *context, const md_mapping *mapping, md_point *points, size_t count) {
  (void)context;
  MD_EACH(md_point, p, points, count) {
    md_point by = displacement_at(mapping, (md_point){p->x - 0.5, p->y - 0.5});
    *p = (md_point){p->x + by.x, p->y + by.y};
  }
  return MD_OK;
}

// A point moves against the displacement at its own place, which is exact only where that is uniform.
static md_point estimate_elastic(const md_mapping *mapping, md_point point) {
  md_point by = displacement_at(mapping, point);
  return (md_point){point.x - by.x, point.y - by.y};
}

static md_status find_displacement_jumps(md_context *context, const md_mapping *mapping, md_jumps *jumps) {
  const md_tensor *displacement = mapping->shape;
  md_tensor component = *displacement; // borrowed
  component.ndim = 2;
  for (int i = 0; i < 2; i++) {
    component.shape[i] = displacement->shape[i + 1];
    component.strides[i] = displacement->strides[i + 1];
  }
  MD_TRY(md_find_map_jumps(context, &component, 2.0 / mapping->canvas.width, jumps));
  component.offset += displacement->strides[3];
  return md_find_map_jumps(context, &component, 2.0 / mapping->canvas.height, jumps);
}

static md_status map_elastic(md_context *context, md_size canvas, const md_argument *arguments,
                             md_mapping *out) {
  *out = md_bent_mapping(displace, arguments[DISPLACEMENT].tensor, canvas);
  out->estimate = estimate_elastic;
  out->find_jumps = find_displacement_jumps;
  return check_displacement(context, arguments[DISPLACEMENT].tensor, canvas);
}

// ---- remap

enum { MAP_X, MAP_Y, REMAP_INTERPOLATION, REMAP_FILL, PADDING_MODE };

static md_status size_of_maps(md_context *context, const md_argument *arguments, md_size *out) {
  const md_tensor *x = arguments[MAP_X].tensor, *y = arguments[MAP_Y].tensor;
  bool fit = x->ndim == 2 && y->ndim == 2;
  int64_t sides[2];
  for (int i = 0; fit && i < 2; i++) {
    int64_t shorter = MD_MIN(x->shape[i], y->shape[i]);
    sides[i] = MD_MAX(x->shape[i], y->shape[i]);
    fit = sides[i] <= MD_MAX_SIDE && shorter > 0 && (shorter == 1 || shorter == sides[i]);
  }
  if (!fit)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "map_x and map_y must be H x W, with sides that are equal or 1, got %s and %s",
                   md_tensor_text(x).text, md_tensor_text(y).text);
  *out = (md_size){(int)sides[0], (int)sides[1]};
  return MD_OK;
}

static bool is_formula_of(const md_tensor *map, md_size size) {
  const md_plan *plan = md_pending_plan(map);
  return plan && md_is_expression(plan) && md_tensor_is_whole(map) && map->shape[0] == size.height &&
         map->shape[1] == size.width;
}

// Two formulas become the channels of one, so that what they share, such as a radius, is computed once.
static void add_maps(md_chain *chain, const md_tensor *x, const md_tensor *y, md_size size) {
  if (chain->status != MD_OK) return;
  if (!is_formula_of(x, size) || !is_formula_of(y, size) || x->location != y->location) {
    add_map(chain, x);
    add_map(chain, y);
    return;
  }
  md_tensor both = {0};
  chain->status = md_defer_channels(chain->context, (const md_tensor *[]){x, y}, 2, MD_FLOAT32, 3,
                                    (int64_t[]){2, size.height, size.width}, &both);
  md_chain_operand(chain, &both);
  md_tensor_release(&both);
}

static md_status remap(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  md_size size;
  MD_TRY(size_of_maps(context, arguments, &size));
  md_chain chain = md_chain_begin(context, input);
  add_maps(&chain, arguments[MAP_X].tensor, arguments[MAP_Y].tensor, size);
  md_warp_params params = {{[8] = 1}, true, {1, 1}, .border = (md_border)arguments[PADDING_MODE].integer};
  return md_end_with_warp(&chain, size, &params, &arguments[REMAP_INTERPOLATION], &arguments[REMAP_FILL],
                          out);
}

// The maps count from the first pixel's centre.
static md_status read_maps(md_context *context, const md_mapping *mapping, md_point *points, size_t count) {
  const md_argument *arguments = mapping->shape;
  double *x = md_alloc(context, 2 * count * sizeof *x);
  if (!x) return MD_ERROR_MEMORY;
  double *y = x + count;
  for (size_t i = 0; i < count; i++) points[i] = (md_point){points[i].x - 0.5, points[i].y - 0.5};
  md_status status = md_read_map(context, arguments[MAP_X].tensor, points, count, x);
  if (status == MD_OK) status = md_read_map(context, arguments[MAP_Y].tensor, points, count, y);
  // A result of one row or column tells no slope across itself, so there a pixel keeps its size.
  md_point kept = {mapping->canvas.width == 1, mapping->canvas.height == 1};
  for (size_t i = 0; i < count && status == MD_OK; i++)
    points[i] = (md_point){x[i] + 0.5 + kept.x * points[i].x, y[i] + 0.5 + kept.y * points[i].y};
  md_free(x);
  return status;
}

static md_status find_map_jumps(md_context *context, const md_mapping *mapping, md_jumps *jumps) {
  const md_argument *arguments = mapping->shape;
  MD_TRY(md_find_map_jumps(context, arguments[MAP_X].tensor, 1, jumps));
  return md_find_map_jumps(context, arguments[MAP_Y].tensor, 1, jumps);
}

static md_status map_remap(md_context *context, md_size canvas, const md_argument *arguments,
                           md_mapping *out) {
  MD_TRY(md_check_label_border(context, &arguments[PADDING_MODE]));
  MD_TRY(size_of_maps(context, arguments, &canvas));
  *out = md_bent_mapping(read_maps, arguments, canvas);
  out->find_jumps = find_map_jumps;
  return MD_OK;
}

static const md_parameter elastic_parameters[] = {
    {"displacement", MD_ARG_TENSOR,
     "1 x H x W x 2: how far from itself each pixel is read, in halves of the width and of the height"},
    MD_SAMPLING_PARAMETER(MD_SAMPLE_BILINEAR),
    MD_WARP_FILL_PARAMETER,
    {0},
};

static const md_parameter remap_parameters[] = {
    {"map_x", MD_ARG_TENSOR,
     "H x W: the column, from 0, at which each pixel of the result is read; a side of 1 is repeated"},
    {"map_y", MD_ARG_TENSOR, "the same for the row"},
    MD_SAMPLING_PARAMETER(MD_SAMPLE_BILINEAR),
    MD_WARP_FILL_PARAMETER,
    MD_WARP_BORDER_PARAMETER,
    {0},
};

const md_operation md_remap_operations[] = {
    {"elastic", "Moves each pixel by a displacement of its own.",
     "F.elastic(image, md.randn { 1, 48, 64, 2 } * 0.02)", MD_SPATIAL, elastic_parameters, elastic,
     map_elastic},
    {"remap", "Reads each pixel where two maps say, as OpenCV's remap does.",
     "F.remap(image, md.linspace(0, 63, 32):reshape { 1, 32 }, md.linspace(0, 47, 24):reshape { 24, 1 })",
     MD_SPATIAL, remap_parameters, remap, map_remap},
    {0},
};
