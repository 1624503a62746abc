#include "runtime/plan/steps/decode.h"

#include "runtime/codec/jpeg_reader.h"
#include "runtime/codec/picture.h"
#include "runtime/codec/samples.h"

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
