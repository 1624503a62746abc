#include "runtime/plan/steps/geometry/sampler.h"

#include "runtime/core/numbers.h"

#include <string.h>

enum { ROWS_BETWEEN_POLLS = 256 };

// The narrowest dtype that has kernels and holds every value. The nearest pixel is only copied, so there any
// dtype of a cell's size will do.
static md_dtype cell_dtype_for(md_dtype dtype, md_sampling sampling) {
  ptrdiff_t size = md_dtype_size(dtype);
  if (sampling == MD_SAMPLE_BICUBIC) return MD_FLOAT64;
  if (size == 2) return MD_FLOAT32;
  return sampling == MD_SAMPLE_NEAREST || size == 1 || dtype == MD_FLOAT32 ? dtype : MD_FLOAT64;
}

md_status md_sampler_prepare(md_sampler *sampler, md_step_run *run) {
  const md_warp_params *params = run->params;
  *sampler = (md_sampler){params, md_warp_kernels_for(run->context->cpu), run->input.dtype,
                          run->input.channels, cell_dtype_for(run->input.dtype, params->sampling)};
  sampler->cell_size = MD_MAX(md_dtype_size(sampler->cell_dtype), 4);
  sampler->cell_channels = (int)(sampler->cell_size / md_dtype_size(sampler->cell_dtype));

  // A position this far outside gives no weight to the picture. Its taps reach as far again.
  int reach = params->sampling == MD_SAMPLE_BICUBIC ? 2 : 1;
  int rim = sampler->rim = 2 * reach;
  md_rect need = run->need;
  sampler->grid = (md_warp_grid){
      {(float)(need.x - reach), (float)(need.y - reach)},
      {(float)(need.x + need.width - 1 + reach), (float)(need.y + need.height - 1 + reach)},
      need.x - rim,
      need.y - rim,
      need.width + 2 * rim,
  };
  sampler->plane_size = sampler->cell_size * sampler->grid.stride * (need.height + 2 * rim);
  int planes = (sampler->channels + sampler->cell_channels - 1) / sampler->cell_channels;
  sampler->cells = md_step_scratch(run, (size_t)(sampler->plane_size * planes));
  if (sampler->cells) sampler->samples = md_step_scratch(run, MD_WARP_SPAN * sizeof(double));
  return sampler->samples ? MD_OK : MD_ERROR_MEMORY;
}

// Columns and rows count from the picture's corner, and are negative in the rim.
static char *cell_at(const md_sampler *sampler, char *plane, int column, int row) {
  return plane + ((row + sampler->rim) * sampler->grid.stride + column + sampler->rim) * sampler->cell_size;
}

static inline void copy_cell(const md_sampler *sampler, void *to, const void *from) {
  if (sampler->cell_size == 4) memcpy(to, from, 4);
  else memcpy(to, from, 8);
}

// The rim of one row joins that of the next.
static void fill_rim(const md_sampler *sampler, char *plane, int width, int height, const void *fill) {
  char *at = plane;
  for (int y = 0; y <= height; y++) {
    char *end = y < height ? cell_at(sampler, plane, 0, y) : plane + sampler->plane_size;
    for (ptrdiff_t size = sampler->cell_size; at < end; at += size) copy_cell(sampler, at, fill);
    at += y < height ? width * sampler->cell_size : 0;
  }
}

static void make_rim(const md_sampler *sampler, char *plane, int channel, int width, int height) {
  const md_warp_params *params = sampler->params;
  double values[4];
  for (int c = 0; c < sampler->cell_channels; c++)
    values[c] = params->fill[(channel + c) % params->fill_count];
  uint64_t fill;
  md_cast_row(sampler->cell_dtype, &fill, MD_FLOAT64, values, sampler->cell_channels);
  if (params->border == MD_BORDER_CONSTANT) {
    fill_rim(sampler, plane, width, height, &fill);
    return;
  }

  for (int y = -sampler->rim; y < height + sampler->rim; y++) {
    int row = md_border_index(params->border, y, height);
    for (int x = -sampler->rim; x < width + sampler->rim; x = x == -1 && row == y && y >= 0 ? width : x + 1) {
      int column = md_border_index(params->border, x, width);
      copy_cell(sampler, cell_at(sampler, plane, x, y), cell_at(sampler, plane, column, row));
    }
  }
}

md_status md_sampler_load(const md_sampler *sampler, md_context *context, const md_tile *in) {
  char *plane = sampler->cells;
  for (int c = 0; c < sampler->channels; c += sampler->cell_channels, plane += sampler->plane_size) {
    for (int y = 0; y < in->rect.height; y++) {
      if (y % ROWS_BETWEEN_POLLS == 0) MD_TRY(md_poll(context));
      void *to = cell_at(sampler, plane, 0, y);
      const void *from = md_tile_row(in, c, in->rect.y + y);
      if (sampler->cell_channels == 1)
        md_cast_row(sampler->cell_dtype, to, sampler->dtype, from, in->rect.width);
      else
        sampler->kernels.join(to, from, in->plane_stride, MD_MIN(sampler->channels - c, 4), in->rect.width);
    }
    make_rim(sampler, plane, c, in->rect.width, in->rect.height);
  }
  return MD_OK;
}

static void sample(const md_sampler *sampler, const void *plane, const md_warp_span *span, void *out) {
  md_sampling sampling = sampler->params->sampling;
  int stride = sampler->grid.stride;
  if (sampling == MD_SAMPLE_NEAREST)
    (sampler->cell_size == 4 ? sampler->kernels.pick : md_warp_pick_wide)(out, plane, span);
  else if (sampling == MD_SAMPLE_BICUBIC) md_warp_mix_cubic(out, plane, stride, span);
  else if (sampler->cell_dtype == MD_UINT8) sampler->kernels.mix_levels(out, plane, stride, span);
  else if (sampler->cell_dtype == MD_FLOAT32) sampler->kernels.mix_floats(out, plane, stride, span);
  else md_warp_mix_doubles(out, plane, stride, span);
}

static void store_samples(const md_sampler *sampler, void *row, int width) {
  if (sampler->dtype == sampler->cell_dtype || md_dtype_is_float(sampler->dtype)) {
    md_cast_row(sampler->dtype, row, sampler->cell_dtype, sampler->samples, width);
    return;
  }
  double values[MD_WARP_SPAN];
  md_cast_row(MD_FLOAT64, values, sampler->cell_dtype, sampler->samples, width);
  md_store_rounded(sampler->dtype, row, values, width);
}

void md_sampler_read(const md_sampler *sampler, const md_warp_span *span, char *row, ptrdiff_t plane_stride,
                     int width) {
  bool in_place =
      sampler->dtype == sampler->cell_dtype && sampler->cell_channels == 1 && width == span->count;
  const char *plane = sampler->cells;
  for (int c = 0; c < sampler->channels; c += sampler->cell_channels, plane += sampler->plane_size) {
    void *to = row + c * plane_stride;
    sample(sampler, plane, span, in_place ? to : sampler->samples);
    if (in_place) continue;
    if (sampler->cell_channels == 1) store_samples(sampler, to, width);
    else sampler->kernels.split(to, plane_stride, MD_MIN(sampler->channels - c, 4), sampler->samples, width);
  }
}
