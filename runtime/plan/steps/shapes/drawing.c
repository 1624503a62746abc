#include "runtime/plan/steps/shapes/drawing.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/filter/pace.h"
#include "runtime/plan/steps/spans.h"

#include <stdio.h>
#include <string.h>

enum {
  BAND_ROWS = 256, // a strip looks only at the shapes that reach its band
  TAPS_PER_SEGMENT = 64,
  CHUNK = 256,
};

typedef struct drawing_params {
  md_rect bounds;
  md_inked_shape *shapes;
  md_segment *segments;
  size_t count;
  int most_segments; // of any shape
  int channels;
  double inks[];
} drawing_params;

typedef struct drawing_state {
  md_shape_kernels kernels;
  void *scratch;
  md_rect band;
  size_t count;
  const md_inked_shape *in_band[];
} drawing_state;

// ---- Running

static md_status prepare_drawing(md_step_run *run) {
  const drawing_params *params = run->params;
  drawing_state *state = run->state =
      md_step_scratch(run, sizeof *state + params->count * sizeof(md_inked_shape *));
  if (!state) return MD_ERROR_MEMORY;
  *state =
      (drawing_state){md_shape_kernels_for(run->context->cpu),
                      md_step_scratch(run, md_cover_scratch_size(run->region.width, params->most_segments))};
  return state->scratch ? MD_OK : MD_ERROR_MEMORY;
}

static void enter_band(const drawing_params *params, drawing_state *state, md_rect strip) {
  if (md_rect_intersection(state->band, strip).height == strip.height) return;
  state->band = strip;
  state->band.height = MD_MAX(strip.height, BAND_ROWS);
  state->count = 0;
  MD_EACH(const md_inked_shape, inked, params->shapes, params->count)
    if (md_rect_intersection(inked->shape.bounds, state->band).width > 0)
      state->in_band[state->count++] = inked;
}

// For the dtypes without a kernel. Pixels without cover are not touched, since a double cannot hold every
// int64.
static void paint_any(md_dtype dtype, char *row, md_cover cover, double ink, float opacity) {
  for (int x = 0; x < cover.width;) {
    int count = 0;
    while (count < CHUNK && x + count < cover.width && cover.shares[x + count] > 0) count++;
    double values[CHUNK];
    md_cast_row(MD_FLOAT64, values, dtype, row + x * md_dtype_size(dtype), count);
    for (int i = 0; i < count; i++) {
      double weight = cover.shares[x + i] * opacity;
      values[i] = weight == 1 ? ink : values[i] * (1 - weight) + ink * weight;
    }
    md_store_rounded(dtype, row + x * md_dtype_size(dtype), values, count);
    x += MD_MAX(count, 1);
  }
}

static void paint(const md_step_run *run, const md_tile *out, int y, md_cover cover,
                  const md_inked_shape *inked) {
  const drawing_params *params = run->params;
  const md_shape_kernels *kernels = &((const drawing_state *)run->state)->kernels;
  md_dtype dtype = run->output.dtype;
  const double *ink = params->inks + (ptrdiff_t)inked->ink * params->channels;
  for (int c = 0; c < params->channels; c++) {
    void *row = md_tile_at(out, dtype, c, cover.x, y);
    if (dtype == MD_UINT8 || dtype == MD_BOOL)
      kernels->paint_u8(row, cover.shares, cover.width, (float)ink[c], inked->opacity);
    else if (dtype == MD_FLOAT32)
      kernels->paint_f32(row, cover.shares, cover.width, (float)ink[c], inked->opacity);
    else paint_any(dtype, row, cover, ink[c], inked->opacity);
  }
}

static md_status drawing_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  drawing_state *state = run->state;
  for (md_span_iterator span = md_spans(run, in, out, run->output.channels); md_next_span(&span);)
    memcpy(span.out, span.in, (size_t)(span.width * md_dtype_size(run->output.dtype)));
  enter_band(run->params, state, out->rect);
  md_pace pace = {run->context};
  for (size_t i = 0; i < state->count; i++) {
    const md_shape *shape = &state->in_band[i]->shape;
    int bottom = MD_MIN(shape->bounds.y + shape->bounds.height, out->rect.y + out->rect.height);
    for (int y = MD_MAX(shape->bounds.y, out->rect.y); y < bottom; y++) {
      md_cover cover =
          md_cover_row(&state->kernels, shape, y, out->rect.x, out->rect.x + out->rect.width, state->scratch);
      if (cover.width > 0) paint(run, out, y, cover, state->in_band[i]);
      MD_TRY(md_count_taps(&pace, cover.width + TAPS_PER_SEGMENT, shape->count + run->output.channels));
    }
  }
  return MD_OK;
}

static md_rect drawing_place(const void *params) { return ((const drawing_params *)params)->bounds; }

static void release_drawing(void *params) {
  md_free(((drawing_params *)params)->shapes);
  md_free(((drawing_params *)params)->segments);
}

static void describe_drawing(const void *params, char *text, size_t size) {
  const drawing_params *p = params;
  snprintf(text, size, "%zu shape%s within %dx%d at top %d, left %d", p->count, p->count == 1 ? "" : "s",
           p->bounds.height, p->bounds.width, p->bounds.y, p->bounds.x);
}

static const md_step_class drawing_step = {"draw",
                                           MD_REACH_ROW,
                                           .place = drawing_place,
                                           .prepare = prepare_drawing,
                                           .rows = drawing_rows,
                                           .release = release_drawing,
                                           .describe = describe_drawing};

// ---- Building

void md_drawing_add_segment(md_drawing *drawing, md_point from, md_point to, int ring) {
  md_chain *chain = drawing->chain;
  if (chain->status == MD_OK && drawing->open_segments == MD_MOST_SEGMENTS)
    md_chain_fail(chain,
                  md_fail(chain->context, MD_ERROR_LIMIT, "a shape has at most %d points", MD_MOST_SEGMENTS));
  if (chain->status != MD_OK) return;
  md_segment *segments =
      md_grow(chain->context, drawing->segments, drawing->segment_count + 1, sizeof *segments);
  if (!segments) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  drawing->segments = segments;
  segments[drawing->segment_count++] = md_segment_between(from, to, ring);
  drawing->open_segments++;
}

void md_drawing_end_shape(md_drawing *drawing, md_pen pen, double opacity, int ink) {
  md_chain *chain = drawing->chain;
  if (chain->status != MD_OK || drawing->open_segments == 0) return;
  size_t first = drawing->segment_count - (size_t)drawing->open_segments;
  md_shape shape = {pen, drawing->segments + first, drawing->open_segments};
  shape.bounds = md_shape_bounds(&shape, (md_size){chain->raster.height, chain->raster.width});
  drawing->open_segments = 0;
  if (shape.bounds.width == 0 || (float)opacity == 0 || (!pen.fills && pen.outer <= pen.inner)) {
    drawing->segment_count = first;
    return;
  }
  md_inked_shape *shapes = md_grow(chain->context, drawing->shapes, drawing->shape_count + 1, sizeof *shapes);
  if (!shapes) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  drawing->shapes = shapes;
  shapes[drawing->shape_count++] = (md_inked_shape){shape, (float)opacity, ink};
}

void md_add_drawing(md_drawing *drawing, const double *inks, size_t count, int channels) {
  md_chain *chain = drawing->chain;
  drawing_params params = {
      .shapes = drawing->shapes, drawing->segments, drawing->shape_count, .channels = channels};
  *drawing = (md_drawing){chain};
  if (chain->status != MD_OK || params.count == 0 || channels == 0) {
    release_drawing(&params);
    return;
  }
  const md_segment *next = params.segments;
  for (size_t i = 0; i < params.count; i++) {
    md_shape *shape = &params.shapes[i].shape;
    shape->segments = next;
    next += shape->count;
    params.bounds = md_rect_union(params.bounds, shape->bounds);
    params.most_segments = MD_MAX(params.most_segments, shape->count);
  }
  md_chain_add_with_tail(chain, &drawing_step, chain->raster, &params, offsetof(drawing_params, inks), inks,
                         count * (size_t)channels * sizeof *inks);
}
