#include "runtime/plan/steps/values/gather.h"

#include "runtime/kernels/layout/layout.h"

#include <stdlib.h>

static md_status gather_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)in;
  const md_pixels *pixels = run->params;
  md_layout_kernels kernels = md_layout_kernels_for(run->context->cpu);
  md_dtype dtype = run->output.dtype;
  int channels = run->output.channels;
  int width = out->rect.width;
  bool interleaved = md_dtype_size(dtype) == 1 && channels >= 3 && channels <= pixels->column_stride &&
                     pixels->column_stride <= 4 && llabs(pixels->plane_stride) == 1;
  // With the channels in reverse order (BGR), the first byte of a pixel goes to the last plane.
  int first = pixels->plane_stride < 0 ? channels - 1 : 0;
  ptrdiff_t plane_stride = first ? -out->plane_stride : out->plane_stride;

  const char *frame = pixels->buffer->data + pixels->offset + run->frame * pixels->frame_stride;
  for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++) {
    const char *row = frame + y * pixels->row_stride + out->rect.x * pixels->column_stride;
    int done = 0;
    if (interleaved) {
      const uint8_t *bytes = (const uint8_t *)row - first;
      done =
          channels == pixels->column_stride ? width : width - 1; // the last pixel's spare byte may not exist
      if (pixels->column_stride == 3) kernels.split3(md_tile_row(out, first, y), plane_stride, bytes, done);
      else kernels.split4(md_tile_row(out, first, y), plane_stride, channels, bytes, done);
    }
    for (int c = 0; c < channels && done < width; c++)
      md_cast_run(dtype, (char *)md_tile_row(out, c, y) + done, md_dtype_size(dtype), dtype,
                  row + c * pixels->plane_stride + done * pixels->column_stride, pixels->column_stride,
                  width - done);
  }
  return MD_OK;
}

const md_step_class md_gather_step = {"gather", MD_REACH_SOURCE, .rows = gather_rows};
