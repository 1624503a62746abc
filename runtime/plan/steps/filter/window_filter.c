#include "runtime/plan/steps/filter/window_filter.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/window_filter/window_filter.h"
#include "runtime/plan/steps/filter/blur.h"
#include "runtime/plan/steps/filter/pace.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
  MOST_SHIFT = 22,
  MEDIAN_TAPS_PER_SIDE = 16, // about what a pixel costs, since neighbours share most of their windows
  MOST_WEIGHED_SIDES = 22,   // of a box: beyond this, running sums are faster than weights
};

static md_rect window_need(const md_step_run *run) {
  md_rect need = run->region;
  need.width += run->input.width - run->output.width;
  need.height += run->input.height - run->output.height;
  return need;
}

static void pad_for_window(md_chain *chain, md_size window, md_border border) {
  md_rect padded = {-(window.width / 2), -(window.height / 2), chain->raster.width + window.width - 1,
                    chain->raster.height + window.height - 1};
  md_add_pad(chain, padded, border, NULL, 0);
}

// ---- Correlation

// The offsets depend on the input's stride, so the weights are laid out when its tile is first seen.
static md_status begin_correlate(md_step_run *run, const md_tile *in) {
  if (run->state) return MD_OK;
  const md_correlate_params *params = run->params;
  size_t count = (size_t)params->count;
  md_weights *weights = md_step_scratch(run, sizeof *weights);
  ptrdiff_t *offsets = md_step_scratch(run, count * sizeof *offsets);
  float *reals = md_step_scratch(run, count * sizeof *reals);
  int16_t *fixed = md_step_scratch(run, count * sizeof *fixed);
  if (!weights || !offsets || !reals || !fixed) return MD_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++) {
    const md_filter_tap *tap = &params->taps[i];
    offsets[i] = tap->y * (in->row_stride / md_dtype_size(run->input.dtype)) + tap->x;
    reals[i] = tap->weight;
    if (run->input.dtype == MD_UINT8) fixed[i] = (int16_t)round(ldexp(tap->weight, params->shift));
  }
  *weights = (md_weights){params->count, offsets, reals, fixed, params->shift};
  run->state = weights;
  return MD_OK;
}

static md_status correlate_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(run->context->cpu);
  const md_weights *weights = run->state;
  md_pace pace = {run->context};
  for (md_span_iterator span = md_row_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    for (int x = 0, width; x < span.width; x += width) {
      width = md_piece_width(span.width - x, weights->count);
      if (run->output.dtype == MD_UINT8)
        kernels.correlate_u8((uint8_t *)span.out + x, (const uint8_t *)span.in + x, width, weights);
      else kernels.correlate_f32((float *)span.out + x, (const float *)span.in + x, width, weights);
      MD_TRY(md_count_taps(&pace, width, weights->count));
    }
  }
  return MD_OK;
}

static void describe_correlate(const void *params, char *text, size_t size) {
  snprintf(text, size, "%d taps", ((const md_correlate_params *)params)->count);
}

const md_step_class md_correlate_step = {"filter",
                                         MD_REACH_AREA,
                                         .need = window_need,
                                         .begin_frame = begin_correlate,
                                         .rows = correlate_rows,
                                         .describe = describe_correlate};

// The most bits of fraction for which the weights fit 16 bits and their sums 32. Gives 0 if rounding the
// weights so could move a result by a quarter of a level.
static int fixed_shift(const md_filter_tap *taps, int count) {
  double largest = 0, total = 0, error = 0;
  for (int i = 0; i < count; i++) {
    largest = MD_MAX(largest, fabsf(taps[i].weight));
    total += fabsf(taps[i].weight);
  }
  int shift = MOST_SHIFT;
  while (shift > 0 && (ldexp(largest, shift) > INT16_MAX || ldexp(total, shift) > 1 << MOST_SHIFT)) shift--;
  for (int i = 0; i < count; i++) error += fabs(remainder(taps[i].weight, ldexp(1, -shift)));
  return error * 255 < 0.25 ? shift : 0;
}

void md_add_correlate(md_chain *chain, const double *weights, md_size window, md_border border) {
  if (chain->status != MD_OK || chain->raster.width == 0 || chain->raster.height == 0) return;
  int area = window.height * window.width, count = 0;
  md_filter_tap *taps = md_alloc(chain->context, (size_t)(area + 1) * sizeof *taps);
  if (!taps) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  for (int i = 0; i < area; i++)
    if (weights[i] != 0)
      taps[count++] = (md_filter_tap){i % window.width, i / window.width, (float)weights[i]};
  if (count % 2) taps[count] = (md_filter_tap){taps[0].x, taps[0].y, 0};
  md_correlate_params params = {fixed_shift(taps, count), count + count % 2};

  md_raster output = chain->raster;
  pad_for_window(chain, window, border);
  md_dtype dtype = md_enter_working_dtype(chain, MD_CONVERT_CAST);
  if (params.shift == 0) md_add_convert(chain, MD_FLOAT32, MD_CONVERT_CAST);
  output.dtype = chain->raster.dtype;
  md_chain_add_with_tail(chain, &md_correlate_step, output, &params, sizeof params, taps,
                         (size_t)params.count * sizeof *taps);
  md_add_convert(chain, dtype, MD_CONVERT_ROUND);
  md_free(taps);
}

// ---- Median

enum { MEDIAN_COLUMNS = 256 }; // whose histograms fit the second-level cache

static md_status large_median_rows(md_step_run *run, const md_tile *in, const md_tile *out, int size) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(run->context->cpu);
  if (!run->state) run->state = md_step_scratch(run, md_median_scratch_size(MEDIAN_COLUMNS, size));
  if (!run->state) return MD_ERROR_MEMORY;
  for (int c = 0; c < run->output.channels; c++) {
    uint8_t *to = md_tile_row(out, c, out->rect.y), *from = md_tile_row(in, c, out->rect.y);
    for (int x = 0; x < out->rect.width; x += MEDIAN_COLUMNS) {
      MD_TRY(md_poll(run->context));
      kernels.large_median_u8(to + x, out->row_stride, from + x, in->row_stride,
                              MD_MIN(MEDIAN_COLUMNS, out->rect.width - x), out->rect.height, size,
                              run->state);
    }
  }
  return MD_OK;
}

// Hoare's selection. It reorders `keys`.
static int64_t select_median(int64_t *keys, int count) {
  int middle = count / 2;
  for (int first = 0, last = count - 1; first < last;) {
    int64_t pivot = keys[middle];
    int low = first, high = last;
    while (low <= high) {
      while (keys[low] < pivot) low++;
      while (keys[high] > pivot) high--;
      if (low > high) break;
      int64_t swapped = keys[low];
      keys[low++] = keys[high];
      keys[high--] = swapped;
    }
    if (high < middle) first = low;
    if (middle < low) last = high;
  }
  return keys[middle];
}

// Makes the bits of doubles sort as their values do, with NaNs at the ends. It also undoes that.
static void order_bits(int64_t *keys, int count) {
  for (int i = 0; i < count; i++) keys[i] ^= keys[i] < 0 ? INT64_MAX : 0;
}

// For dtypes with too many levels for a histogram. Every value becomes an int64 key, and so stays exact.
static md_status wide_median_rows(md_step_run *run, const md_tile *in, const md_tile *out, int size) {
  md_dtype dtype = run->output.dtype, wide = md_dtype_is_float(dtype) ? MD_FLOAT64 : MD_INT64;
  int area = size * size, line = MEDIAN_COLUMNS + size - 1;
  if (!run->state)
    run->state = md_step_scratch(run, (size_t)(area + size * line + MEDIAN_COLUMNS) * sizeof(int64_t));
  if (!run->state) return MD_ERROR_MEMORY;
  int64_t *window = run->state, *medians = window + area, *columns = medians + MEDIAN_COLUMNS;
  ptrdiff_t element = md_dtype_size(dtype), key = sizeof(int64_t);
  md_pace pace = {run->context};
  for (md_span_iterator span = md_row_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    for (int x = 0; x < span.width; x += MEDIAN_COLUMNS) {
      int width = MD_MIN(MEDIAN_COLUMNS, span.width - x);
      // Column after column, so that each window is one run.
      for (int y = 0; y < size; y++)
        md_cast_run(wide, columns + y, size * key, dtype,
                    (const char *)span.in + y * in->row_stride + x * element, element, width + size - 1);
      if (wide == MD_FLOAT64) order_bits(columns, size * (width + size - 1));
      for (int i = 0; i < width; i++) {
        memcpy(window, columns + (ptrdiff_t)i * size, (size_t)(area * key));
        medians[i] = select_median(window, area);
        MD_TRY(md_count_taps(&pace, MEDIAN_TAPS_PER_SIDE, area));
      }
      if (wide == MD_FLOAT64) order_bits(medians, width);
      md_cast_row(dtype, (char *)span.out + x * element, wide, medians, width);
    }
  }
  return MD_OK;
}

static md_status median_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(run->context->cpu);
  int size = run->input.width - run->output.width + 1, taps = MEDIAN_TAPS_PER_SIDE * size;
  if (run->output.dtype != MD_UINT8) return wide_median_rows(run, in, out, size);
  if (size > MD_LARGEST_SMALL_MEDIAN) return large_median_rows(run, in, out, size);
  md_pace pace = {run->context};
  for (md_span_iterator span = md_row_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    for (int x = 0, width; x < span.width; x += width) {
      width = md_piece_width(span.width - x, taps);
      kernels.median_u8((uint8_t *)span.out + x, (const uint8_t *)span.in + x, in->row_stride, width, size);
      MD_TRY(md_count_taps(&pace, width + size, taps));
    }
  }
  return MD_OK;
}

const md_step_class md_median_step = {"median", MD_REACH_AREA, .need = window_need, .rows = median_rows};

void md_add_median(md_chain *chain, int size) {
  if (size == 1 || chain->raster.width == 0 || chain->raster.height == 0) return;
  md_raster output = chain->raster;
  pad_for_window(chain, (md_size){size, size}, MD_BORDER_EDGE);
  md_chain_add(chain, &md_median_step, output, NULL, 0);
}

// ---- Box

static md_size window_of(const md_step_run *run) {
  return (md_size){run->input.height - run->output.height + 1, run->input.width - run->output.width + 1};
}

// The state is a row of zeros, and then for each channel the sums of the window's columns. They carry over
// from strip to strip.
static size_t box_line(const md_step_run *run) { return (size_t)run->need.width + 1; }

static md_status prepare_box(md_step_run *run) {
  run->state = md_step_scratch(run, box_line(run) * (size_t)(run->output.channels + 1) * sizeof(int32_t));
  return run->state ? MD_OK : MD_ERROR_MEMORY;
}

static md_status begin_box(md_step_run *run, const md_tile *in) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(run->context->cpu);
  memset(run->state, 0, box_line(run) * (size_t)(run->output.channels + 1) * sizeof(int32_t));
  for (int c = 0; c < run->output.channels; c++)
    for (int y = 0; y < window_of(run).height - 1; y++)
      kernels.move_sums((int32_t *)run->state + (size_t)(c + 1) * box_line(run),
                        md_tile_row(in, c, run->need.y + y), run->state, run->need.width);
  return MD_OK;
}

static md_status box_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(run->context->cpu);
  md_size window = window_of(run);
  for (int c = 0; c < run->output.channels; c++) {
    int32_t *sums = (int32_t *)run->state + (size_t)(c + 1) * box_line(run);
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      const void *leaving = y == run->region.y ? run->state : md_tile_row(in, c, y - 1);
      kernels.move_sums(sums, md_tile_row(in, c, y + window.height - 1), leaving, run->need.width);
      kernels.box_means(md_tile_row(out, c, y), sums, out->rect.width, window.width,
                        window.height * window.width);
    }
  }
  return MD_OK;
}

const md_step_class md_box_step = {
    "box",           MD_REACH_AREA, .need = window_need, .prepare = prepare_box, .begin_frame = begin_box,
    .rows = box_rows};

void md_add_box_blur(md_chain *chain, md_size window) {
  md_raster output = chain->raster;
  if (output.dtype != MD_UINT8 || output.width == 0 || output.height == 0 ||
      window.height + window.width <= MOST_WEIGHED_SIDES || window.height * window.width > INT32_MAX / 255) {
    md_add_blur(chain, (md_blur_axis){window.width / 2, INFINITY},
                (md_blur_axis){window.height / 2, INFINITY});
    return;
  }
  pad_for_window(chain, window, MD_BORDER_REFLECT);
  md_chain_add(chain, &md_box_step, output, NULL, 0);
}
