#include "runtime/device/resident.h"

#include "runtime/plan/execute.h"

#include <string.h>

static md_status download(md_step_run *run) {
  const md_block *block = *(md_block *const *)run->params;
  size_t size = (size_t)(md_dense_pixels(&run->output).frame_stride * run->output.frames);
  run->state = md_step_scratch(run, size);
  return run->state ? md_device_download(run->context, block->device, run->state, block->data, size)
                    : MD_ERROR_MEMORY;
}

static md_status resident_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  md_pixels dense = md_dense_pixels(&run->output);
  const char *left =
      (const char *)run->state + run->frame * dense.frame_stride + out->rect.x * dense.column_stride;
  for (int c = 0; c < run->output.channels; c++)
    for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
      memcpy(md_tile_row(out, c, y), left + c * dense.plane_stride + y * dense.row_stride,
             (size_t)(out->rect.width * dense.column_stride));
  return MD_OK;
}

static void release_resident(void *params) { md_block_release(*(md_block **)params); }

const md_step_class md_resident_step = {"device memory", MD_REACH_SOURCE, .prepare = download,
                                        .rows = resident_rows, .release = release_resident};

md_status md_resident_tensor(md_context *context, md_block *block, const md_location *location,
                             md_dtype dtype, int ndim, const int64_t *shape, md_tensor *out) {
  md_tensor described = {.dtype = dtype, .location = location};
  md_tensor_set_dense_shape(&described, ndim, shape);
  if (ndim < 2) md_tensor_set_dense_shape(&described, 2, (int64_t[]){1, md_tensor_count(&described)});
  md_raster raster;
  MD_TRY(md_raster_of(context, &described, &raster));
  bool was_eager = context->eager;
  context->eager = false; // there is nothing to compute, and settling would download it
  md_chain chain = {context, .like = &described};
  md_chain_add(&chain, &md_resident_step, raster, &(md_block *){md_block_retain(block)}, sizeof(md_block *));
  context->eager = was_eager;
  MD_TRY(md_chain_end(&chain, out));
  md_tensor_set_dense_shape(out, ndim, shape);
  return MD_OK;
}
