#include "runtime/plan/steps/geometry/resample.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/geometry/nearest.h"
#include "runtime/plan/steps/values/convert.h"

#include <stdio.h>
#include <string.h>

const char *const md_interpolation_names[] = {"nearest", "nearest-exact", "bilinear", "bicubic",
                                              "lanczos", "lanczos4",      "area",     NULL};

// Rounds the running sum and not each weight, so that they add up to exactly one and flat areas stay flat.
static void to_fixed_point(int16_t *out, const double *weights, int length, double scale) {
  double sum = 0;
  int given = 0;
  for (int k = 0; k < length; k++) {
    sum += weights[k];
    int due = (int)(sum * scale * (1 << MD_TAP_BITS) + (1 << 16) + 0.5) - (1 << 16);
    out[k] = (int16_t)(due - given);
    given = due;
  }
}

md_status md_make_taps(md_step_run *run, const md_axis *axis, int start, int count, int origin,
                       md_taps *taps) {
  md_dtype dtype = run->output.dtype;
  size_t weight_size = dtype == MD_UINT8 ? sizeof(int16_t) : (size_t)md_dtype_size(dtype);
  double width = md_filter_width(axis);
  size_t stride =
      md_round_up((size_t)MD_MIN(2 * md_filter_radius(axis) * width + 2, axis->from), MD_TAP_GROUP);
  size_t weights_size = stride * (size_t)count * weight_size;
  double *exact =
      md_step_scratch(run, stride * sizeof(double) + weights_size + 2 * (size_t)count * sizeof(int));
  if (!exact) return MD_ERROR_MEMORY;
  char *weights = memset(exact + stride, 0, weights_size);
  int *first = (int *)(weights + weights_size);
  *taps = (md_taps){count, 0, (int)stride, first, first + count, weights};

  for (int i = 0; i < count; i++, weights += stride * weight_size) {
    md_tap_span span = md_filter_span(axis, start + i);
    double sum = 0;
    for (int k = 0; k < span.length; k++)
      sum += exact[k] = md_filter_weight(axis, &span, span.first + k, 1 / width);
    if (dtype == MD_UINT8) to_fixed_point((int16_t *)weights, exact, span.length, 1 / sum);
    for (int k = 0; dtype == MD_FLOAT32 && k < span.length; k++)
      ((float *)weights)[k] = (float)(exact[k] / sum);
    for (int k = 0; dtype == MD_FLOAT64 && k < span.length; k++) ((double *)weights)[k] = exact[k] / sum;
    taps->first[i] = span.first - origin;
    taps->length[i] = span.length;
    taps->longest = MD_MAX(taps->longest, span.length);
  }
  return MD_OK;
}

// Turns a run of outputs into the run of inputs that they read.
static void widen(const md_axis *axis, int *start, int *length) {
  md_tap_span last = md_filter_span(axis, *start + *length - 1);
  *start = md_filter_span(axis, *start).first;
  *length = last.first + last.length - *start;
}

static md_rect need_x(const md_step_run *run) {
  md_rect need = run->region;
  widen(run->params, &need.x, &need.width);
  return need;
}

static md_rect need_y(const md_step_run *run) {
  md_rect need = run->region;
  widen(run->params, &need.y, &need.height);
  return need;
}

static md_status prepare_x(md_step_run *run) {
  md_taps *taps = run->state = md_step_scratch(run, sizeof *taps);
  if (!taps) return MD_ERROR_MEMORY;
  MD_TRY(md_make_taps(run, run->params, run->region.x, run->region.width, run->need.x, taps));
  md_resample_kernels kernels = md_resample_kernels_for(run->context->cpu);
  int size = (int)md_dtype_size(run->output.dtype);
  size_t packed_size = kernels.packed_size(taps, size);
  if (packed_size == 0) return MD_OK;
  taps->packed = md_step_scratch(run, packed_size);
  if (!taps->packed) return MD_ERROR_MEMORY;
  kernels.pack(taps, size);
  return MD_OK;
}

static md_status prepare_y(md_step_run *run) {
  run->state = md_step_scratch(run, sizeof(md_taps));
  return run->state ? md_make_taps(run, run->params, run->region.y, run->region.height, 0, run->state)
                    : MD_ERROR_MEMORY;
}

static md_status rows_x(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_resample_kernels kernels = md_resample_kernels_for(run->context->cpu);
  const md_taps *taps = run->state;
  int top = out->rect.y, rows = out->rect.height;
  for (int c = 0; c < run->output.channels; c++) {
    void *to = md_tile_row(out, c, top), *from = md_tile_row(in, c, top);
    if (run->output.dtype == MD_UINT8)
      kernels.across_u8(to, out->row_stride, from, in->row_stride, rows, taps);
    if (run->output.dtype == MD_FLOAT32)
      kernels.across_f32(to, out->row_stride, from, in->row_stride, rows, taps);
    for (int y = top; run->output.dtype == MD_FLOAT64 && y < top + rows; y++)
      md_resample_across_f64(md_tile_row(out, c, y), md_tile_row(in, c, y), taps);
  }
  return MD_OK;
}

static md_status rows_y(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_resample_kernels kernels = md_resample_kernels_for(run->context->cpu);
  const md_taps *taps = run->state;
  int width = out->rect.width;
  for (int c = 0; c < run->output.channels; c++) {
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      int i = y - run->region.y, length = taps->length[i];
      ptrdiff_t at = (ptrdiff_t)i * taps->stride;
      void *to = md_tile_row(out, c, y), *from = md_tile_row(in, c, taps->first[i]);
      if (run->output.dtype == MD_UINT8)
        kernels.down_u8(to, from, in->row_stride, (const int16_t *)taps->weights + at, length, width);
      else if (run->output.dtype == MD_FLOAT32)
        kernels.down_f32(to, from, in->row_stride, (const float *)taps->weights + at, length, width);
      else md_resample_down_f64(to, from, in->row_stride, (const double *)taps->weights + at, length, width);
    }
  }
  return MD_OK;
}

static void describe(const void *params, char *text, size_t size) {
  const md_axis *axis = params;
  snprintf(text, size, "%s%s", md_interpolation_names[axis->interpolation],
           axis->antialias ? ", antialiased" : "");
}

const md_step_class md_resample_x_step = {"resize_x",           MD_REACH_ROW,   .need = need_x,
                                          .prepare = prepare_x, .rows = rows_x, .describe = describe};
const md_step_class md_resample_y_step = {"resize_y",           MD_REACH_AREA,  .need = need_y,
                                          .prepare = prepare_y, .rows = rows_y, .describe = describe};

void md_add_resize(md_chain *chain, md_size size, md_interpolation interpolation, bool antialias) {
  md_raster input = chain->raster;
  if (input.height == size.height && input.width == size.width) return;
  // OpenCV takes the mean of the whole area unless a side grows. Then it reads two pixels along each axis.
  if (interpolation == MD_AREA && size.height <= input.height && size.width <= input.width) antialias = true;
  md_axis across = {input.width, size.width, interpolation, antialias};
  md_axis down = {input.height, size.height, interpolation, antialias};
  if (interpolation <= MD_NEAREST_EXACT) {
    md_add_nearest(chain, across, down);
    return;
  }
  if (input.dtype != MD_UINT8) md_add_convert(chain, md_working_dtype(input.dtype), MD_CONVERT_CAST);
  md_raster output = chain->raster;
  output.width = size.width;
  if (across.from != across.to) md_chain_add(chain, &md_resample_x_step, output, &across, sizeof across);
  output.height = size.height;
  if (down.from != down.to) md_chain_add(chain, &md_resample_y_step, output, &down, sizeof down);
  md_add_convert(chain, input.dtype, MD_CONVERT_ROUND);
}
