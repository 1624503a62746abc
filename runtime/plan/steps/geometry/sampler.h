// A picture laid out for the warp kernels, in planes of cells with a rim that holds its border.
#ifndef MD_PLAN_STEPS_GEOMETRY_SAMPLER_H
#define MD_PLAN_STEPS_GEOMETRY_SAMPLER_H

#include "runtime/kernels/warp/warp.h"
#include "runtime/plan/steps/geometry/warp.h"

typedef struct md_sampler {
  const md_warp_params *params;
  md_warp_kernels kernels;
  md_dtype dtype;
  int channels;
  md_dtype cell_dtype;
  int cell_channels; // in one cell
  ptrdiff_t cell_size;
  int rim; // in cells
  md_warp_grid grid;
  ptrdiff_t plane_size; // in bytes
  char *cells;
  void *samples; // the cells of one span
} md_sampler;

// Makes room for `run->need`, in the run's scratch.
md_status md_sampler_prepare(md_sampler *sampler, md_step_run *run);
md_status md_sampler_load(const md_sampler *sampler, md_context *context, const md_tile *in);
// Writes `width` pixels of each channel, the first at `row`. `span` has been located on the grid.
void md_sampler_read(const md_sampler *sampler, const md_warp_span *span, char *row, ptrdiff_t plane_stride,
                     int width);

#endif
