#include "runtime/codec/jpeg/round_trip_step.h"

#include "runtime/codec/jpeg/reader.h"
#include "runtime/codec/jpeg/writer.h"
#include "runtime/core/numbers.h"

#include <stdio.h>

enum { UNIT = 16, REACH = 4 };

typedef struct round_trip {
  md_buffer *file;
  md_jpeg_reader *reader;
} round_trip;

// MCUs of 16 x 16 are coded independently, and only chroma upsampling reads across their edges.
static void widen(int *start, int *length) {
  int end = (int)md_round_up((size_t)*start + (size_t)*length + REACH, UNIT);
  *start = MD_MAX(*start - REACH, 0) / UNIT * UNIT;
  *length = end - *start;
}

static md_rect need(const md_step_run *run) {
  md_rect units = run->region;
  widen(&units.x, &units.width);
  widen(&units.y, &units.height);
  return units;
}

static md_status prepare(md_step_run *run) {
  round_trip *trip = run->state = md_step_scratch(run, sizeof *trip);
  if (!trip) return MD_ERROR_MEMORY;
  *trip = (round_trip){0};
  return MD_OK;
}

static void finish(md_step_run *run) {
  round_trip *trip = run->state;
  if (!trip) return;
  md_jpeg_close(trip->reader);
  md_buffer_release(trip->file);
  *trip = (round_trip){0};
}

static md_status begin_frame(md_step_run *run, const md_tile *in) {
  round_trip *trip = run->state;
  finish(run);
  md_planes planes = {
      in->data, in->row_stride, in->plane_stride, {in->rect.height, in->rect.width}, run->input.channels, 1};
  MD_TRY(md_jpeg_write(run->context, &planes, *(const int *)run->params, &trip->file));
  md_jpeg_header header;
  MD_TRY(md_jpeg_read_header(run->context, md_bytes_of(trip->file), &header));
  md_rect region = run->region;
  md_jpeg_request request = {
      MD_MODE_UNCHANGED, 1, region.x - in->rect.x, region.y - in->rect.y, {region.height, region.width}};
  return md_jpeg_open(run->context, md_bytes_of(trip->file), &header, &request, &trip->reader);
}

static md_status rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  const round_trip *trip = run->state;
  return md_jpeg_read(trip->reader, out->rect.height, out->data, out->row_stride, out->plane_stride);
}

static void describe(const void *params, char *text, size_t size) {
  snprintf(text, size, "quality %d", *(const int *)params);
}

const md_step_class md_jpeg_step = {
    "jpeg",       MD_REACH_AREA,    .need = need,        .prepare = prepare, .begin_frame = begin_frame,
    .rows = rows, .finish = finish, .describe = describe};

void md_add_jpeg(md_chain *chain, int quality) {
  md_chain_add(chain, &md_jpeg_step, chain->raster, &quality, sizeof quality);
}
