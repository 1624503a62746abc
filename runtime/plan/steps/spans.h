// An iterator over the rows of an output tile, together with the input pixels at the same positions:
//
//   for (md_span_iterator span = md_spans(run, in, out, channels); md_next_span(&span);)
//     kernel(span.out, span.in, span.width);
#ifndef MD_PLAN_STEPS_SPANS_H
#define MD_PLAN_STEPS_SPANS_H

#include "runtime/kernels/channel_rows.h"
#include "runtime/plan/step.h"

typedef struct md_span_iterator {
  void *out;
  const void *in;
  int width;
  int channel;
  int row; // from the top of the output tile

  md_tile from, to; // both start at the output's corner
  int channels;
} md_span_iterator;

// The element at (x, y) of the whole image.
static inline void *md_tile_at(const md_tile *tile, md_dtype dtype, int channel, int x, int y) {
  return (char *)md_tile_row(tile, channel, y) + (x - tile->rect.x) * md_dtype_size(dtype);
}

// One span for each row of the first `channels` channels.
static inline md_span_iterator md_row_spans(const md_step_run *run, const md_tile *in, const md_tile *out,
                                            int channels) {
  md_span_iterator span = {
      .width = out->rect.width, .row = -1, .from = *in, .to = *out, .channels = channels};
  span.from.data = md_tile_at(in, run->input.dtype, 0, out->rect.x, out->rect.y);
  return span;
}

// The same for steps that ignore positions: rows that are adjacent in memory make one span.
static inline md_span_iterator md_spans(const md_step_run *run, const md_tile *in, const md_tile *out,
                                        int channels) {
  md_span_iterator span = md_row_spans(run, in, out, channels);
  if (in->row_stride == span.width * md_dtype_size(run->input.dtype) &&
      out->row_stride == span.width * md_dtype_size(run->output.dtype) &&
      (int64_t)span.width * out->rect.height <= MD_MAX_SIDE) {
    span.width *= out->rect.height;
    span.to.rect.height = 1;
  }
  return span;
}

static inline bool md_next_span(md_span_iterator *span) {
  if (++span->row == span->to.rect.height) {
    span->row = 0;
    if (++span->channel == span->channels) return false;
  }
  span->in = span->from.data + span->channel * span->from.plane_stride + span->row * span->from.row_stride;
  span->out = span->to.data + span->channel * span->to.plane_stride + span->row * span->to.row_stride;
  return true;
}

// The three channels that start at `first`.
static inline md_channel_rows md_channel_rows_of(const void *first, const md_tile *tile) {
  char *row = (char *)first;
  return (md_channel_rows){{row, row + tile->plane_stride, row + 2 * tile->plane_stride}};
}

#endif
