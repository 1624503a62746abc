#include "runtime/plan/steps/filter/blur.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/border_pixel.h"
#include "runtime/kernels/filter/filter.h"
#include "runtime/kernels/filter/pixel.h"
#include "runtime/kernels/tone/tone.h"
#include "runtime/plan/steps/colour/colour.h"
#include "runtime/plan/steps/filter/pace.h"
#include "runtime/plan/steps/spans.h"
#include "runtime/plan/steps/working.h"

#include <stdio.h>

// For each output row, the vertical pass fills a line buffer, its ends are mirrored, and the horizontal pass
// reads it.
typedef struct blur_state {
  char *lines[2];      // used in turn, to avoid store-forwarding stalls on unaligned reads
  int first;           // the position in a line of the input's first column
  int margins;         // positions that lie outside the picture
  int (*mirrors)[2];   // each of those, and the position that it repeats
  const void **rows;   // the input's rows around a strip
  const void **shifts; // float32: a line at each offset, since one kernel serves for both passes
  md_pace pace;
  int16_t weights[2][MD_MAX_LEVELS_RADIUS + 1];
} blur_state;

static md_rect blur_need(const md_step_run *run) {
  const md_blur_params *params = run->params;
  return md_grown_rect(run->region, params->radius_x, params->radius_y);
}

static md_status prepare_blur(md_step_run *run) {
  const md_blur_params *params = run->params;
  md_rect grown = blur_need(run);
  blur_state *state = run->state = md_step_scratch(run, sizeof *state);
  if (!state) return MD_ERROR_MEMORY;
  *state = (blur_state){.first = run->need.x - grown.x, .pace = {run->context}};
  for (int i = 0; i < 2; i++) state->lines[i] = md_step_scratch(run, (size_t)grown.width * sizeof(float));
  state->mirrors = md_step_scratch(run, (size_t)(grown.width - run->need.width) * sizeof *state->mirrors);
  state->rows = md_step_scratch(run, (size_t)grown.height * sizeof *state->rows);
  state->shifts = md_step_scratch(run, (size_t)(2 * MD_MAX(params->radius_x, params->radius_y) + 1) *
                                           sizeof *state->shifts);
  if (!state->lines[0] || !state->lines[1] || !state->mirrors || !state->rows || !state->shifts)
    return MD_ERROR_MEMORY;

  for (int i = 0; i < grown.width; i++) {
    int source = md_border_index(MD_BORDER_REFLECT, grown.x + i, run->input.width) - grown.x;
    if (source == i) continue;
    state->mirrors[state->margins][0] = i;
    state->mirrors[state->margins++][1] = source;
  }
  const float *weight = params->weights;
  for (int axis = 0; axis < 2 && run->input.dtype == MD_UINT8; axis++)
    for (int k = 0; k <= (axis ? params->radius_y : params->radius_x); k++)
      state->weights[axis][k] = (int16_t)(*weight++ * MD_BLUR_ONE);
  return MD_OK;
}

// `rows` may be the middle of the state's `shifts`.
static md_status blur_floats(const md_filter_kernels *kernels, blur_state *state, float *out,
                             const void *const *rows, int left, const float *weights, int radius) {
  for (int taps = 2 * radius + 1;;) {
    int width = md_piece_width(left, taps);
    kernels->blur_f32(out, rows, width, weights, radius);
    MD_TRY(md_count_taps(&state->pace, width, taps));
    left -= width;
    if (left == 0) return MD_OK;
    out += width;
    for (int k = -radius; k <= radius; k++) state->shifts[radius + k] = (const float *)rows[k] + width;
    rows = state->shifts + radius;
  }
}

static md_status blur_down(const md_filter_kernels *kernels, const md_step_run *run, int row) {
  const md_blur_params *params = run->params;
  blur_state *state = run->state;
  const void *const *rows = state->rows + row + params->radius_y;
  if (run->input.dtype == MD_UINT8) {
    int16_t *line = (int16_t *)state->lines[row & 1];
    kernels->blur_down_u8(line + state->first, rows, run->need.width, state->weights[1], params->radius_y);
    for (int i = 0; i < state->margins; i++) line[state->mirrors[i][0]] = line[state->mirrors[i][1]];
    return md_count_taps(&state->pace, run->need.width, 2 * params->radius_y + 1);
  }
  float *line = (float *)state->lines[row & 1];
  MD_TRY(blur_floats(kernels, state, line + state->first, rows, run->need.width,
                     params->weights + params->radius_x + 1, params->radius_y));
  for (int i = 0; i < state->margins; i++) line[state->mirrors[i][0]] = line[state->mirrors[i][1]];
  return MD_OK;
}

static md_status blur_along(const md_filter_kernels *kernels, const md_step_run *run, int row, void *out) {
  const md_blur_params *params = run->params;
  blur_state *state = run->state;
  int radius = params->radius_x;
  const void *line = state->lines[row & 1];
  if (run->input.dtype == MD_UINT8) {
    kernels->blur_along_u8(out, (const int16_t *)line + radius, run->region.width, state->weights[0], radius);
    return md_count_taps(&state->pace, run->region.width, 2 * radius + 1);
  }
  for (int i = 0; i <= 2 * radius; i++) state->shifts[i] = (const float *)line + i;
  return blur_floats(kernels, state, out, state->shifts + radius, run->region.width, params->weights, radius);
}

static md_status blur_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_filter_kernels kernels = md_filter_kernels_for(run->context->cpu);
  const blur_state *state = run->state;
  md_rect around = md_grown_rect(out->rect, 0, ((const md_blur_params *)run->params)->radius_y);
  for (int c = 0; c < run->output.channels; c++) {
    MD_TRY(md_poll(run->context));
    for (int i = 0; i < around.height; i++)
      state->rows[i] =
          md_tile_row(in, c, md_border_index(MD_BORDER_REFLECT, around.y + i, run->input.height));
    MD_TRY(blur_down(&kernels, run, 0));
    for (int row = 0; row < out->rect.height; row++) {
      if (row + 1 < out->rect.height) MD_TRY(blur_down(&kernels, run, row + 1));
      MD_TRY(blur_along(&kernels, run, row, md_tile_row(out, c, out->rect.y + row)));
    }
  }
  return MD_OK;
}

static void describe_blur(const void *params, char *text, size_t size) {
  const md_blur_params *blur = params;
  snprintf(text, size, "%d taps along, %d down", 2 * blur->radius_x + 1, 2 * blur->radius_y + 1);
}

const md_step_class md_blur_step = {"blur",
                                    MD_REACH_AREA,
                                    .need = blur_need,
                                    .prepare = prepare_blur,
                                    .rows = blur_rows,
                                    .describe = describe_blur};

static double bell(const md_blur_axis *axis, int distance) {
  double deviations = distance / axis->sigma;
  return exp(-0.5 * deviations * deviations);
}

// Drops the outer taps for as long as they weigh less than `negligible` together. Gives what the rest weigh.
static double trim(md_blur_axis *axis, double negligible) {
  double total = 1, dropped = 0;
  for (int k = 1; k <= axis->radius; k++) total += 2 * bell(axis, k);
  for (; axis->radius > 0; axis->radius--) {
    double pair = 2 * bell(axis, axis->radius);
    if (dropped + pair > negligible * total) break;
    dropped += pair;
  }
  return total - dropped;
}

// The centre takes what rounding leaves, so that the weights sum to exactly 1.
static void weigh(float *weights, const md_blur_axis *axis, double total, bool in_levels) {
  double centre = 0.5;
  for (int k = 1; k <= axis->radius; k++) {
    double weight = bell(axis, k) / total;
    if (in_levels) weight = round(weight * MD_BLUR_ONE) / MD_BLUR_ONE;
    weights[k] = (float)weight;
    centre -= weight;
  }
  weights[0] = (float)centre;
}

void md_add_blur(md_chain *chain, md_blur_axis x, md_blur_axis y) {
  // For uint8, a sixteenth of a level at the very most. So a wide kernel with a small sigma costs little.
  double negligible = chain->raster.dtype == MD_UINT8 ? 0x1p-12 : 0x1p-26;
  double total_x = trim(&x, negligible), total_y = trim(&y, negligible);
  if (chain->status != MD_OK || (x.radius == 0 && y.radius == 0)) return;
  size_t size = (size_t)(x.radius + y.radius + 2) * sizeof(float);
  float *weights = md_alloc(chain->context, size);
  if (!weights) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  md_dtype dtype = md_enter_working_dtype(chain, MD_CONVERT_CAST);
  if (MD_MAX(x.radius, y.radius) > MD_MAX_LEVELS_RADIUS) md_add_convert(chain, MD_FLOAT32, MD_CONVERT_CAST);
  weigh(weights, &x, total_x, chain->raster.dtype == MD_UINT8);
  weigh(weights + x.radius + 1, &y, total_y, chain->raster.dtype == MD_UINT8);
  md_blur_params params = {x.radius, y.radius};
  md_chain_add_with_tail(chain, &md_blur_step, chain->raster, &params, sizeof params, weights, size);
  md_add_convert(chain, dtype, MD_CONVERT_ROUND);
  md_free(weights);
}

// ---- Sharpness

static md_rect sharpness_need(const md_step_run *run) { return md_grown_rect(run->region, 1, 1); }

// The outermost pixels are only clamped.
static void keep_rim(const md_tone_kernels *kernels, const md_span_iterator *span, md_dtype dtype, int start,
                     int end) {
  if (dtype == MD_UINT8)
    memcpy((char *)span->out + start, (const char *)span->in + start, (size_t)(end - start));
  else kernels->linear_f32((float *)span->out + start, (const float *)span->in + start, end - start, 1, 0);
}

static md_status sharpness_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_filter_kernels kernels = md_filter_kernels_for(run->context->cpu);
  md_tone_kernels tone = md_tone_kernels_for(run->context->cpu);
  md_dtype dtype = run->output.dtype;
  float amount = (float)(1 - *(const double *)run->params);
  ptrdiff_t stride = in->row_stride / md_dtype_size(dtype);
  int start = out->rect.x == 0, end = MD_MIN(out->rect.width, run->input.width - 1 - out->rect.x);
  for (md_span_iterator span = md_row_spans(run, in, out, run->output.channels); md_next_span(&span);) {
    int y = out->rect.y + span.row, count = y == 0 || y == run->input.height - 1 ? 0 : end - start;
    keep_rim(&tone, &span, dtype, 0, start);
    if (dtype == MD_UINT8)
      kernels.sharpen_u8((uint8_t *)span.out + start, (const uint8_t *)span.in + start, stride, count,
                         amount);
    else
      kernels.sharpen_f32((float *)span.out + start, (const float *)span.in + start, stride, count, amount);
    keep_rim(&tone, &span, dtype, start + count, span.width);
  }
  return MD_OK;
}

const md_step_class md_sharpness_step = {"sharpness", MD_REACH_AREA, .need = sharpness_need,
                                         .rows = sharpness_rows, .describe = md_describe_number};

void md_add_sharpness(md_chain *chain, double factor) {
  if (chain->raster.height > 2 && chain->raster.width > 2)
    md_add_in_working_dtype(chain, &md_sharpness_step, &factor, sizeof factor);
}
