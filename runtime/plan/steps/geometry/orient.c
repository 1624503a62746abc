#include "runtime/plan/steps/geometry/orient.h"

#include "runtime/kernels/layout/layout.h"

static md_rect flip_x_need(const md_step_run *run) {
  md_rect need = run->region;
  need.x = run->input.width - need.x - need.width;
  return need;
}

static md_status flip_x_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  int size = (int)md_dtype_size(run->output.dtype);
  for (int c = 0; c < run->output.channels; c++)
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
      kernels.reverse(md_tile_row(out, c, y), md_tile_row(in, c, y), out->rect.width, size);
  return MD_OK;
}

static md_rect flip_y_need(const md_step_run *run) {
  md_rect need = run->region;
  need.y = run->input.height - need.y - need.height;
  return need;
}

static md_status flip_y_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  ptrdiff_t bytes = out->rect.width * md_dtype_size(run->output.dtype);
  int top = out->rect.y;
  for (int c = 0; c < run->output.channels; c++)
    kernels.copy_rows(md_tile_row(out, c, top), out->row_stride,
                      md_tile_row(in, c, run->input.height - 1 - top), -in->row_stride, bytes,
                      out->rect.height, (md_margins){0});
  return MD_OK;
}

static md_rect transpose_need(const md_step_run *run) {
  return (md_rect){run->region.y, run->region.x, run->region.height, run->region.width};
}

static md_status transpose_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  ptrdiff_t size = md_dtype_size(run->output.dtype);
  for (int c = 0; c < run->output.channels; c++) {
    const char *corner = (const char *)md_tile_row(in, c, out->rect.x) + (out->rect.y - in->rect.x) * size;
    kernels.transpose(md_tile_row(out, c, out->rect.y), out->row_stride, corner, in->row_stride,
                      out->rect.width, out->rect.height, (int)size);
  }
  return MD_OK;
}

const md_step_class md_flip_x_step = {"flip_x",
                                      MD_REACH_ROW,
                                      .need = flip_x_need,
                                      .rows = flip_x_rows,
                                      .treats_planes_alike = md_always,
                                      .keeps_blank = md_always};
const md_step_class md_flip_y_step = {"flip_y",
                                      MD_REACH_AREA,
                                      .need = flip_y_need,
                                      .rows = flip_y_rows,
                                      .treats_planes_alike = md_always,
                                      .keeps_blank = md_always};
const md_step_class md_transpose_step = {"transpose",
                                         MD_REACH_AREA,
                                         .need = transpose_need,
                                         .rows = transpose_rows,
                                         .treats_planes_alike = md_always,
                                         .keeps_blank = md_always};

void md_add_flip_x(md_chain *chain) { md_chain_add(chain, &md_flip_x_step, chain->raster, NULL, 0); }
void md_add_flip_y(md_chain *chain) { md_chain_add(chain, &md_flip_y_step, chain->raster, NULL, 0); }

void md_add_transpose(md_chain *chain) {
  md_raster output = chain->raster;
  output.height = chain->raster.width;
  output.width = chain->raster.height;
  md_chain_add(chain, &md_transpose_step, output, NULL, 0);
}
