// Along a row, the extreme of a run of any length is that of two overlapping runs whose length is a power of
// two, and those are made by doubling. A window of any shape is a list of such runs. Down the columns, a
// rectangle takes three comparisons for each pixel, by the method of van Herk, and of Gil and Werman.
#include "runtime/plan/steps/filter/morphology.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/reduce/reduce.h"
#include "runtime/plan/steps/filter/pace.h"
#include "runtime/plan/steps/geometry/orient.h"
#include "runtime/plan/steps/values/convert.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A wider rectangle is transposed, which costs as much as this many pixels' doublings.
enum { WIDEST_DOUBLED = 255 };

// Adjacent cells in one row of a window, from the window's corner.
typedef struct chord {
  int x, y;
  int length;
} chord;

typedef struct morphology_params {
  bool erodes;
  bool has_centre;
  md_rect window; // relative to the pixel
  int count;      // 0 for a rectangle
  chord chords[]; // from the top down
} morphology_params;

typedef struct morphology_state {
  md_extreme_kernels kernels;
  ptrdiff_t size;  // of an element
  int64_t neutral; // its first bytes are an element
  // Line k holds, for each column that the region's windows cover, the extreme of the 2^k from there on.
  char *lines;
  int line_length, line_count;
  ptrdiff_t line_stride;
  // For rectangles. Each channel has `held_rows` rows, and then one more.
  char *columns;
  int held_rows;
} morphology_state;

static md_rect morphology_need(const md_step_run *run) {
  md_rect window = ((const morphology_params *)run->params)->window, region = run->region;
  return (md_rect){region.x + window.x, region.y + window.y, region.width + window.width - 1,
                   region.height + window.height - 1};
}

static int log2_floor(int length) { return 31 - __builtin_clz((unsigned)length); }

static void fill_neutral(const md_step_run *run, void *row, int width) {
  const morphology_state *s = run->state;
  md_cast_run(run->input.dtype, row, s->size, run->input.dtype, &s->neutral, 0, width);
}

// The value that never wins.
static int64_t neutral_value(md_dtype dtype, bool erodes) {
  double value = erodes ? md_dtypes[dtype].highest : md_dtypes[dtype].lowest;
  if (md_dtype_is_float(dtype)) value = erodes ? INFINITY : -INFINITY;
  if (dtype == MD_INT64) return erodes ? INT64_MAX : INT64_MIN;
  int64_t neutral = 0;
  md_cast_row(dtype, &neutral, MD_FLOAT64, &value, 1);
  return neutral;
}

static md_status prepare_morphology(md_step_run *run) {
  const morphology_params *params = run->params;
  morphology_state *s = run->state = md_step_scratch(run, sizeof *s);
  if (!s) return MD_ERROR_MEMORY;
  md_reduce_kernels kernels = md_reduce_kernels_for(run->context->cpu, run->input.dtype);
  *s = (morphology_state){params->erodes ? kernels.least : kernels.greatest, md_dtype_size(run->input.dtype),
                          neutral_value(run->input.dtype, params->erodes)};
  int longest = params->count > 0 ? 1 : params->window.width;
  for (int i = 0; i < params->count; i++) longest = MD_MAX(longest, params->chords[i].length);
  s->line_count = log2_floor(longest) + 1;
  s->line_length = run->region.width + params->window.width - 1;
  s->line_stride = (ptrdiff_t)md_round_up((size_t)(s->line_length * s->size), 64);
  s->lines = md_step_scratch(run, (size_t)(s->line_count * s->line_stride));
  if (!s->lines) return MD_ERROR_MEMORY;
  fill_neutral(run, s->lines, s->line_length); // the columns outside the picture stay so
  if (params->count > 0) return MD_OK;
  s->held_rows = MD_MIN(params->window.height, run->region.height);
  s->columns =
      md_step_scratch(run, (size_t)run->input.channels * (size_t)(s->held_rows + 1) * (size_t)s->line_stride);
  return s->columns ? MD_OK : MD_ERROR_MEMORY;
}

// ---- Along a row

// Where the input's first column lies in the first line.
static char *line_input(const md_step_run *run) {
  const morphology_state *s = run->state;
  return s->lines + (run->need.x - morphology_need(run).x) * s->size;
}

// Makes the other lines from the first.
static void double_runs(const morphology_state *s) {
  char *line = s->lines;
  for (int k = 0; k + 1 < s->line_count; k++, line += s->line_stride)
    s->kernels.of_two(line + s->line_stride, line, line + (s->size << k), s->line_length - (2 << k) + 1);
}

// Calls a kernel with the two runs that make up a chord.
static void take_chord(const morphology_state *s,
                       void (*kernel)(void *restrict, const void *, const void *, int), void *out, chord c,
                       int width) {
  int level = log2_floor(c.length);
  const char *first = s->lines + level * s->line_stride + c.x * s->size;
  kernel(out, first, first + (c.length - (1 << level)) * s->size, width);
}

// ---- Any window

// Each input row is doubled once, and then goes into every row of the strip that one of its chords serves.
static md_status window_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const morphology_params *params = run->params;
  const morphology_state *s = run->state;
  int top = out->rect.y, bottom = top + out->rect.height, width = out->rect.width;
  int end = MD_MIN(bottom + params->window.y + params->window.height - 1, run->input.height);
  md_pace pace = {run->context};
  for (int c = 0; c < run->output.channels; c++) {
    fill_neutral(run, md_tile_row(out, c, top), width);
    for (int y = top + 1; y < bottom; y++)
      memcpy(md_tile_row(out, c, y), md_tile_row(out, c, top), (size_t)(width * s->size));
    for (int y = MD_MAX(top + params->window.y, 0), first = 0; y < end; y++) {
      memcpy(line_input(run), md_tile_row(in, c, y), (size_t)(run->need.width * s->size));
      double_runs(s);
      int row = y - params->window.y; // the one whose window starts here
      while (first < params->count && row - params->chords[first].y >= bottom) first++;
      for (int i = first; i < params->count && row - params->chords[i].y >= top; i++) {
        take_chord(s, s->kernels.of_three, md_tile_row(out, c, row - params->chords[i].y), params->chords[i],
                   width);
        MD_TRY(md_count_taps(&pace, width, 2));
      }
    }
  }
  return MD_OK;
}

// ---- Rectangles

// Beyond the edge it repeats, which changes no extreme.
static const void *clamped_row(const md_step_run *run, const md_tile *in, int channel, int y) {
  return md_tile_row(in, channel, MD_CLAMP(y, 0, run->input.height - 1));
}

// The windows of the next `count` rows, the first of which starts at the row `top`, all reach the last row of
// that one. This stores the extreme of each down to there.
static void hold_upper_parts(const md_step_run *run, const md_tile *in, int channel, char *held, int top,
                             int count) {
  const morphology_state *s = run->state;
  int width = run->need.width, last = top + ((const morphology_params *)run->params)->window.height - 1;
  char *row = held + (count - 1) * s->line_stride;
  memcpy(row, clamped_row(run, in, channel, top + count - 1), (size_t)(width * s->size));
  for (int y = MD_MAX(top + count, 0); y <= MD_MIN(last, run->input.height - 1); y++)
    s->kernels.of_three(row, md_tile_row(in, channel, y), md_tile_row(in, channel, y), width);
  for (int i = count - 2; i >= 0; i--, row -= s->line_stride)
    s->kernels.of_two(row - s->line_stride, clamped_row(run, in, channel, top + i), row, width);
}

static md_status rectangle_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const morphology_state *s = run->state;
  md_rect window = ((const morphology_params *)run->params)->window;
  int width = run->need.width;
  for (int c = 0; c < run->output.channels; c++) {
    char *held = s->columns + (ptrdiff_t)c * (s->held_rows + 1) * s->line_stride;
    char *lower_part = held + s->held_rows * s->line_stride;
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
      int done = y - run->region.y, phase = done % window.height;
      const void *entering = clamped_row(run, in, c, y + window.y + window.height - 1), *lower = entering;
      if (phase == 0)
        hold_upper_parts(run, in, c, held, y + window.y, MD_MIN(window.height, run->region.height - done));
      if (phase == 2)
        s->kernels.of_two(lower_part, clamped_row(run, in, c, y + window.y + window.height - 2), entering,
                          width);
      if (phase > 2) s->kernels.of_three(lower_part, entering, entering, width);
      if (phase >= 2) lower = lower_part;
      void *target = md_tile_row(out, c, y);
      s->kernels.of_two(window.width > 1 ? line_input(run) : target, held + phase * s->line_stride, lower,
                        width);
      if (window.width == 1) continue;
      double_runs(s);
      take_chord(s, s->kernels.of_two, target, (chord){0, 0, window.width}, out->rect.width);
    }
  }
  return MD_OK;
}

// ---- Adding

static md_status morphology_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  return (((const morphology_params *)run->params)->count > 0 ? window_rows : rectangle_rows)(run, in, out);
}

// Without its centre, a window may lie wholly outside the picture.
static bool has_centre(const void *params) { return ((const morphology_params *)params)->has_centre; }

static void describe_morphology(const void *params, char *text, size_t size) {
  const morphology_params *p = params;
  snprintf(text, size, "%s of a %dx%d %s", p->erodes ? "least" : "greatest", p->window.height,
           p->window.width, p->count > 0 ? "window" : "rectangle");
}

static const md_step_class morphology_step = {"morphology",
                                              MD_REACH_AREA,
                                              .need = morphology_need,
                                              .prepare = prepare_morphology,
                                              .rows = morphology_rows,
                                              .treats_planes_alike = md_always,
                                              .keeps_blank = has_centre,
                                              .describe = describe_morphology};

static void add_step(md_chain *chain, morphology_params params, const chord *chords) {
  if (chain->status != MD_OK || chain->raster.width == 0 || chain->raster.height == 0) return;
  if (params.window.width == 1 && params.window.height == 1) return;
  md_dtype dtype = chain->raster.dtype;
  md_add_convert(chain, md_reduced_dtype(dtype), MD_CONVERT_CAST);
  md_chain_add_with_tail(chain, &morphology_step, chain->raster, &params, offsetof(morphology_params, chords),
                         chords, (size_t)params.count * sizeof *chords);
  md_add_convert(chain, dtype, MD_CONVERT_CAST);
}

void md_add_rectangle_extreme(md_chain *chain, bool erodes, md_rect window) {
  int width = chain->raster.width, height = chain->raster.height;
  if (chain->status != MD_OK || width == 0 || height == 0) return;
  window = md_rect_intersection(window, (md_rect){1 - width, 1 - height, 2 * width - 1, 2 * height - 1});
  if (window.width <= WIDEST_DOUBLED) {
    add_step(chain, (morphology_params){erodes, true, window}, NULL);
    return;
  }
  add_step(chain, (morphology_params){erodes, true, {0, window.y, 1, window.height}}, NULL);
  md_add_transpose(chain);
  add_step(chain, (morphology_params){erodes, true, {0, window.x, 1, window.width}}, NULL);
  md_add_transpose(chain);
}

// Gives their number. `chords` may be NULL.
static int find_chords(const uint8_t *cells, md_size size, chord *chords) {
  int count = 0;
  for (int y = 0; y < size.height; y++, cells += size.width)
    for (int x = 0; x < size.width; x++) {
      int start = x;
      while (x < size.width && cells[x]) x++;
      if (x > start && chords) chords[count] = (chord){start, y, x - start};
      count += x > start;
    }
  return count;
}

void md_add_window_extreme(md_chain *chain, bool erodes, const uint8_t *cells, md_size size) {
  md_rect window = {-(size.width / 2), -(size.height / 2), size.width, size.height};
  if (!memchr(cells, 0, (size_t)size.width * (size_t)size.height)) {
    md_add_rectangle_extreme(chain, erodes, window);
    return;
  }
  int count = find_chords(cells, size, NULL);
  chord *chords = chain->status == MD_OK ? md_alloc(chain->context, (size_t)count * sizeof *chords) : NULL;
  if (!chords) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  find_chords(cells, size, chords);
  add_step(chain, (morphology_params){erodes, cells[-window.y * size.width - window.x], window, count},
           chords);
  md_free(chords);
}
