#include "runtime/plan/steps/geometry/warp.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/geometry/orient.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/geometry/sampler.h"

#include <stdio.h>

// The offsets of a plane's cells, rim included, must fit 32 bits.
#define MAX_SOURCE_PIXELS (INT64_C(1) << 30)

const char *const md_sampling_names[] = {"nearest", "bilinear", "bicubic", NULL};

typedef struct warp_state {
  md_sampler sampler;
  md_warp_span span;
  bool maps_are_positions; // nothing is added to them
} warp_state;

// ---- What it reads

typedef struct extent {
  double low;
  double high;
  double terms; // bounds the terms of the sum, and so its float32 error
} extent;

static void include_value(extent *range, double value) {
  range->low = fmin(range->low, value);
  range->high = fmax(range->high, value);
}

// One row of the matrix over `region`, divided by the row `divisor` unless that is NULL. A projection maps
// lines to lines, so the extremes are at the corners.
static extent extent_over(md_rect region, const double *row, const double *divisor) {
  extent range = {INFINITY, -INFINITY, 0};
  for (int corner = 0; corner < 4; corner++) {
    double x = region.x + (corner & 1 ? region.width - 1 : 0),
           y = region.y + (corner & 2 ? region.height - 1 : 0);
    double scale = divisor ? divisor[0] * x + divisor[1] * y + divisor[2] : 1;
    include_value(&range, (row[0] * x + row[1] * y + row[2]) / scale);
    range.terms = fmax(range.terms, fabs(row[0] * x) + fabs(row[1] * y) + fabs(row[2]));
  }
  return range;
}

static md_rect warp_need(const md_step_run *run) {
  const md_warp_params *params = run->params;
  const double *divisor = params->matrix + 6;
  extent depth = extent_over(run->region, divisor, NULL);
  bool near_horizon = !(depth.low > depth.terms / 64);
  if (params->has_maps || params->border >= MD_BORDER_REFLECT || near_horizon) return md_need_everything(run);

  int first[2], end[2];
  bool misses = false;
  for (ptrdiff_t axis = 0; axis < 2; axis++) {
    extent range = extent_over(run->region, params->matrix + 3 * axis, divisor);
    double error = 1e-6 * range.terms / depth.low * depth.terms / depth.low;
    if (!(error < MD_MAX_WARP_SIDE)) return md_need_everything(run);
    double length = axis ? run->input.height : run->input.width;
    double margin = error + (params->sampling == MD_SAMPLE_BICUBIC);
    first[axis] = (int)MD_CLAMP(floor(range.low - margin), 0, length - 1);
    end[axis] = (int)MD_CLAMP(floor(range.high + margin) + 2, 1, length);
    misses |= range.high + margin < -2 || range.low - margin > length + 1;
  }
  // A tap with no weight still shows if it is NaN, and wide integers show the rounding of the other weights.
  bool shows_fill = misses && params->border == MD_BORDER_CONSTANT && md_dtype_size(run->input.dtype) == 1;
  return (md_rect){first[0], first[1], shows_fill ? 0 : end[0] - first[0], end[1] - first[1]};
}

// ---- Running

static const md_step_operand *map_of(const md_step_run *run, int axis) {
  return &run->operands[run->operand_count > 1 ? axis : 0];
}

static md_status prepare_warp(md_step_run *run) {
  warp_state *state = run->state = md_step_scratch(run, sizeof *state);
  if (!state) return MD_ERROR_MEMORY;
  const md_warp_params *params = run->params;
  bool is_plain = params->has_maps && params->matrix[8] == 1;
  for (int i = 0; i < 8 && is_plain; i++) is_plain = params->matrix[i] == 0;
  for (int axis = 0; axis < 2 && is_plain; axis++)
    is_plain = params->gains[axis] == 1 && map_of(run, axis)->raster.width > 1;
  state->maps_are_positions = is_plain;
  return md_sampler_prepare(&state->sampler, run);
}

static md_status begin_warp(md_step_run *run, const md_tile *in) {
  const warp_state *state = run->state;
  return md_sampler_load(&state->sampler, run->context, in);
}

static void add_map(const md_step_run *run, int axis, float *restrict positions, int x, int y, int width) {
  const md_step_operand *map = map_of(run, axis);
  const float *restrict values = md_operand_at(map, axis, x, y);
  float gain = ((const md_warp_params *)run->params)->gains[axis];
  if (map->raster.width > 1)
    for (int i = 0; i < width; i++) positions[i] += gain * values[i];
  else
    for (int i = 0; i < width; i++) positions[i] += gain * values[0];
}

static void fold_positions(const md_step_run *run, md_border border, md_warp_span *span) {
  for (int i = 0; i < span->count; i++) {
    span->x[i] = md_warp_fold(border, span->x[i], run->input.width);
    span->y[i] = md_warp_fold(border, span->y[i], run->input.height);
  }
}

static void find_cells(const md_step_run *run, md_warp_span *span, int x, int y, int width) {
  const md_warp_params *params = run->params;
  const warp_state *state = run->state;
  const md_sampler *sampler = &state->sampler;
  bool nearest = params->sampling == MD_SAMPLE_NEAREST, repeats = params->border >= MD_BORDER_REFLECT;
  md_warp_line line = md_warp_line_of(params->matrix, y);
  span->count = (int)md_round_up((size_t)width, MD_WARP_BLOCK);
  if (sampler->kernels.follow && !params->has_maps && !repeats) {
    sampler->kernels.follow(span, &line, x, &sampler->grid, nearest);
    return;
  }
  if (state->maps_are_positions && !repeats && width == span->count) {
    sampler->kernels.locate(span, md_operand_at(map_of(run, 0), 0, x, y),
                            md_operand_at(map_of(run, 1), 1, x, y), &sampler->grid, nearest);
    return;
  }
  sampler->kernels.project(span, &line, x);
  if (params->has_maps) {
    add_map(run, 0, span->x, x, y, width);
    add_map(run, 1, span->y, x, y, width);
  }
  if (repeats) fold_positions(run, params->border, span);
  sampler->kernels.locate(span, span->x, span->y, &sampler->grid, nearest);
}

// Goes down each column of spans in turn, since the rows of a rotated picture share cache lines that way.
static md_status warp_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  warp_state *state = run->state;
  ptrdiff_t size = md_dtype_size(run->output.dtype);
  for (int done = 0; done < out->rect.width; done += MD_WARP_SPAN) {
    int width = MD_MIN(out->rect.width - done, MD_WARP_SPAN);
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      find_cells(run, &state->span, out->rect.x + done, y, width);
      char *row = (char *)md_tile_row(out, 0, y) + done * size;
      md_sampler_read(&state->sampler, &state->span, row, out->plane_stride, width);
    }
  }
  return MD_OK;
}

static void describe_warp(const void *params, char *text, size_t size) {
  const md_warp_params *warp = params;
  const char *kind = warp->matrix[6] != 0 || warp->matrix[7] != 0 ? "perspective" : "affine";
  snprintf(text, size, "%s, %s, %s", warp->has_maps ? "maps" : kind, md_sampling_names[warp->sampling],
           md_border_names[warp->border]);
}

static bool has_one_fill(const void *params) { return ((const md_warp_params *)params)->fill_count == 1; }

static bool fills_with_zero(const void *params) {
  return has_one_fill(params) && ((const md_warp_params *)params)->fill[0] == 0;
}

const md_step_class md_warp_step = {"warp",
                                    MD_REACH_AREA,
                                    .need = warp_need,
                                    .prepare = prepare_warp,
                                    .begin_frame = begin_warp,
                                    .rows = warp_rows,
                                    .treats_planes_alike = has_one_fill,
                                    .keeps_blank = fills_with_zero,
                                    .describe = describe_warp};

// ---- Adding

static bool moves_whole_pixels(const md_warp_params *params) {
  const double *m = params->matrix;
  bool keeps_axes = fabs(m[0]) == 1 && m[1] == 0 && m[3] == 0 && fabs(m[4]) == 1;
  bool swaps_axes = m[0] == 0 && fabs(m[1]) == 1 && fabs(m[3]) == 1 && m[4] == 0;
  return !params->has_maps && (keeps_axes || swaps_axes) && m[6] == 0 && m[7] == 0 && m[8] == 1 &&
         m[2] == floor(m[2]) && m[5] == floor(m[5]) && fmax(fabs(m[2]), fabs(m[5])) < MD_MAX_SIDE;
}

static void add_whole_pixel_steps(md_chain *chain, md_size size, const md_warp_params *params,
                                  const double *fill) {
  const double *across = params->matrix, *down = params->matrix + 3;
  if (across[0] == 0) {
    md_add_transpose(chain);
    across = down;
    down = params->matrix;
  }
  md_rect window = {(int)across[2], (int)down[2], size.width, size.height};
  if (down[1] < 0) {
    md_add_flip_y(chain);
    window.y = chain->raster.height - 1 - window.y;
  }
  if (across[0] < 0) {
    md_add_flip_x(chain);
    window.x = chain->raster.width - 1 - window.x;
  }
  md_add_pad(chain, window, params->border, fill, params->fill_count);
}

static void add_sampling_step(md_chain *chain, md_size size, md_warp_params *params, const double *fill) {
  md_raster input = chain->raster, output = input;
  output.height = size.height;
  output.width = size.width;
  if (MD_MAX(MD_MAX(input.height, input.width), MD_MAX(size.height, size.width)) > MD_MAX_WARP_SIDE ||
      (int64_t)input.height * input.width > MAX_SOURCE_PIXELS)
    md_chain_fail(chain, md_fail(chain->context, MD_ERROR_LIMIT,
                                 "cannot warp %dx%d to %dx%d: the limits are %d for a side and 2^30 pixels",
                                 input.height, input.width, size.height, size.width, MD_MAX_WARP_SIDE));
  if (input.dtype == MD_BOOL) params->sampling = MD_SAMPLE_NEAREST;
  md_chain_add_with_tail(chain, &md_warp_step, output, params, offsetof(md_warp_params, fill), fill,
                         (size_t)params->fill_count * sizeof *fill);
}

void md_add_warp(md_chain *chain, md_size size, const md_warp_params *params, const double *fill) {
  static const double zero = 0;
  md_warp_params own = *params;
  if (!fill) fill = &zero, own.fill_count = 1;
  md_check_fill(chain, fill, own.fill_count);
  if (chain->status != MD_OK) return;

  double *rounded = md_alloc(chain->context, (size_t)own.fill_count * sizeof *fill);
  if (!rounded) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  for (int i = 0; i < own.fill_count; i++)
    rounded[i] = md_dtype_is_float(chain->raster.dtype) ? fill[i] : nearbyint(fill[i]);
  if (moves_whole_pixels(&own)) add_whole_pixel_steps(chain, size, &own, rounded);
  else add_sampling_step(chain, size, &own, rounded);
  md_free(rounded);
}
