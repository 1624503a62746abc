#include "runtime/plan/steps/geometry/nearest.h"

#include <string.h>

static md_rect nearest_need(const md_step_run *run) {
  const md_nearest_params *params = run->params;
  md_rect region = run->region;
  int x = md_nearest_source(&params->across, region.x), y = md_nearest_source(&params->down, region.y);
  return (md_rect){x, y, md_nearest_source(&params->across, region.x + region.width - 1) + 1 - x,
                   md_nearest_source(&params->down, region.y + region.height - 1) + 1 - y};
}

// The state is each output's column, and then their low bytes.
static md_status prepare_nearest(md_step_run *run) {
  const md_nearest_params *params = run->params;
  int width = run->region.width;
  int *columns = run->state = md_step_scratch(run, (size_t)width * (sizeof(int) + 1));
  if (!columns) return MD_ERROR_MEMORY;
  for (int x = 0; x < width; x++) {
    columns[x] = md_nearest_source(&params->across, run->region.x + x) - run->need.x;
    ((uint8_t *)(columns + width))[x] = (uint8_t)columns[x];
  }
  return MD_OK;
}

#define PICK(type)                                                                                           \
  for (int x = 0; x < width; x++) ((type *)to)[x] = ((const type *)from)[columns[x]]

static md_status nearest_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  const md_nearest_params *params = run->params;
  md_resample_kernels kernels = md_resample_kernels_for(run->context->cpu);
  const int *columns = run->state;
  int width = out->rect.width;
  ptrdiff_t size = md_dtype_size(run->output.dtype);
  for (int y = out->rect.y, previous = -1; y < out->rect.y + out->rect.height; y++) {
    int source = md_nearest_source(&params->down, y);
    for (int c = 0; c < run->output.channels; c++) {
      void *to = md_tile_row(out, c, y);
      const void *from = md_tile_row(in, c, source);
      if (source == previous) memcpy(to, md_tile_row(out, c, y - 1), (size_t)(width * size));
      else if (size == 1) kernels.pick_u8(to, from, columns, (const uint8_t *)(columns + width), width);
      else if (size == 2) PICK(uint16_t);
      else if (size == 4) PICK(uint32_t);
      else PICK(uint64_t);
    }
    previous = source;
  }
  return MD_OK;
}

const md_step_class md_nearest_step = {"resize_nearest",        MD_REACH_AREA,
                                       .need = nearest_need,    .prepare = prepare_nearest,
                                       .rows = nearest_rows,    .treats_planes_alike = md_always,
                                       .keeps_blank = md_always};

void md_add_nearest(md_chain *chain, md_axis across, md_axis down) {
  md_raster output = chain->raster;
  output.width = across.to;
  output.height = down.to;
  md_chain_add(chain, &md_nearest_step, output, &(md_nearest_params){across, down},
               sizeof(md_nearest_params));
}
