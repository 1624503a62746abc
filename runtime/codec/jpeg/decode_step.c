#include "runtime/codec/jpeg/decode_step.h"

#include "runtime/codec/jpeg/reader.h"
#include "runtime/codec/picture.h"
#include "runtime/codec/samples.h"
#include "runtime/core/numbers.h"
#include "runtime/plan/steps/geometry/orient.h"
#include "runtime/plan/steps/geometry/window.h"

#include <stdio.h>
#include <string.h>

static md_status named(const md_step_run *run, md_status status) {
  const md_decode_params *params = run->params;
  return md_name_failure(run->context, status, params->name[0] ? params->name : NULL, MD_IMAGE_JPEG);
}

static md_status prepare(md_step_run *run) {
  const md_decode_params *params = run->params;
  md_rect region = run->region;
  md_jpeg_request request = {
      params->mode, params->reduction, region.x, region.y, {region.height, region.width}};
  md_jpeg_reader *reader;
  md_status status =
      md_jpeg_open(run->context, md_bytes_of(params->file), &params->header, &request, &reader);
  run->state = reader;
  return named(run, status);
}

static md_status rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  return named(run,
               md_jpeg_read(run->state, out->rect.height, out->data, out->row_stride, out->plane_stride));
}

static void finish(md_step_run *run) { md_jpeg_close(run->state); }

static void release(void *params) { md_buffer_release(((md_decode_params *)params)->file); }

static void describe(const void *stored, char *text, size_t size) {
  const md_decode_params *params = stored;
  const char *name = params->name[0] ? params->name : "JPEG";
  if (params->reduction > 1) snprintf(text, size, "%s at 1/%d", name, params->reduction);
  else snprintf(text, size, "%s", name);
}

const md_step_class md_decode_step = {"decode",         MD_REACH_SOURCE,    .prepare = prepare,  .rows = rows,
                                      .finish = finish, .release = release, .describe = describe};

void md_add_decode(md_chain *chain, const md_decode_params *params, const char *name) {
  md_size size = params->header.size;
  int reduction = params->reduction;
  md_raster output = {MD_UINT8, 1, md_mode_channels(params->mode, params->header.components),
                      (size.height + reduction - 1) / reduction, (size.width + reduction - 1) / reduction};
  md_decode_params copy = *params;
  md_buffer_retain(copy.file);
  if (!name) name = "";
  md_chain_add_with_tail(chain, &md_decode_step, output, &copy, offsetof(md_decode_params, name), name,
                         strlen(name) + 1);
}

// ---- Fast decoding

// What lies between a fast source and the end of a chain, when that is only crops, flips and transposes.
typedef struct view {
  const md_decode_params *source;
  md_rect region; // of the stored picture
  int turn_count;
  const md_step_class *turns[MD_MAX_CHAIN]; // the last first
} view;

static bool find_view(const md_plan *plan, view *out) {
  *out = (view){.region = md_whole_rect(&plan->raster)};
  for (; plan->step != &md_decode_step; plan = plan->input) {
    const md_step_class *step = plan->step;
    bool turns = step == &md_flip_x_step || step == &md_flip_y_step || step == &md_transpose_step;
    if (!turns && step != &md_window_step) return false;
    out->region = step->need(
        &(md_step_run){.params = plan->params, .input = plan->input->raster, .region = out->region});
    if (turns) out->turns[out->turn_count++] = step;
  }
  out->source = plan->params;
  return out->source->fast && out->source->reduction == 1 && !out->source->header.lossless;
}

// The edges move to the nearest reduced pixel.
static void reduce_span(int *start, int *length, int reduction) {
  int end = (*start + *length + reduction / 2) / reduction;
  *start = (*start + reduction / 2) / reduction;
  *length = end - *start;
}

void md_reduce_fast_source(md_chain *chain, md_size size) {
  view v;
  if (chain->status != MD_OK || size.height < 1 || size.width < 1 || !find_view(chain->plan, &v)) return;
  // Two decoded pixels remain for each resulting one, so the resize still does the filtering that shows.
  int most = MD_MIN(chain->raster.height / size.height, chain->raster.width / size.width) / 2;
  if (most < 2) return;
  md_decode_params params = *v.source;
  params.reduction = most >= 8 ? 8 : most >= 4 ? 4 : 2;
  md_add_decode(chain, &params, v.source->name);
  reduce_span(&v.region.x, &v.region.width, params.reduction);
  reduce_span(&v.region.y, &v.region.height, params.reduction);
  md_add_window(chain, v.region);
  while (v.turn_count > 0) {
    const md_step_class *turn = v.turns[--v.turn_count];
    if (turn == &md_transpose_step) md_add_transpose(chain);
    else md_chain_add(chain, turn, chain->raster, NULL, 0);
  }
}
