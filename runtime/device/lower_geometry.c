// The steps that move pixels, as passes.
#include "runtime/device/lowering.h"
#include "runtime/plan/scratch.h"
#include "runtime/plan/steps/geometry/nearest.h"
#include "runtime/plan/steps/geometry/orient.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/geometry/resample.h"
#include "runtime/plan/steps/geometry/warp.h"
#include "runtime/plan/steps/values/planes.h"

#include <string.h>

// Resizing both axes in one pass repeats the sums along rows, and saves a trip through memory.
enum { MOST_FUSED_TAPS = 49 };

static md_pass *open_pick(md_lowering *lowering, const md_link *link, const int matrix[6]) {
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_PICK);
  memcpy(pass->params.pick.matrix, matrix, sizeof pass->params.pick.matrix);
  pass->params.pick.planes_at = -1;
  return pass;
}

static void lower_flip_x(md_lowering *lowering, md_link *link) {
  md_joinable_pass(lowering, link)->mirrored ^= 1;
}

static void lower_flip_y(md_lowering *lowering, md_link *link) {
  open_pick(lowering, link, (int[]){1, 0, 0, 0, -1, link->run.input.height - 1});
}

static void lower_transpose(md_lowering *lowering, md_link *link) {
  open_pick(lowering, link, (int[]){0, 1, 0, 1, 0, 0});
}

static void lower_pad(md_lowering *lowering, md_link *link) {
  const md_pad_params *pad = link->run.params;
  md_pass *pass = open_pick(lowering, link, (int[]){1, 0, pad->x, 0, 1, pad->y});
  pass->params.pick.border = pad->border;
  pass->params.pick.fill_at =
      md_program_fill(lowering->program, pass->in.dtype, pad->fill, pad->fill_count, pass->planes);
}

static void lower_planes(md_lowering *lowering, md_link *link) {
  const md_planes_params *planes = link->run.params;
  md_pass *pass = open_pick(lowering, link, (int[]){1, 0, 0, 0, 1, 0});
  pass->planes = link->run.output.channels;
  pass->params.pick.planes_at =
      md_program_constant(lowering->program, planes->sources, (size_t)pass->planes * sizeof *planes->sources);
}

static void lower_nearest(md_lowering *lowering, md_link *link) {
  const md_nearest_params *nearest = link->run.params;
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_NEAREST);
  pass->params.nearest.across = nearest->across;
  pass->params.nearest.down = nearest->down;
}

static md_pass_taps upload_taps(md_program *program, md_step_run *run, int start, int count, int origin) {
  md_taps taps;
  md_pass_taps result = {0};
  if (program->status == MD_OK) program->status = md_make_taps(run, run->params, start, count, origin, &taps);
  if (program->status == MD_OK) {
    size_t weight_size = run->output.dtype == MD_UINT8 ? sizeof(int16_t) : sizeof(float);
    result = (md_pass_taps){.stride = taps.stride, .longest = taps.longest};
    result.first_at = md_program_constant(program, taps.first, (size_t)count * sizeof *taps.first);
    result.length_at = md_program_constant(program, taps.length, (size_t)count * sizeof *taps.length);
    result.weights_at =
        md_program_constant(program, taps.weights, (size_t)count * (size_t)taps.stride * weight_size);
  }
  md_free_step_scratch(run);
  return result;
}

static void lower_resample_x(md_lowering *lowering, md_link *link) {
  md_step_run *run = &link->run;
  md_open_pass(lowering, link, MD_HEAD_RESAMPLE)->params.resample.across =
      upload_taps(lowering->program, run, run->region.x, run->region.width, run->need.x);
}

static void lower_resample_y(md_lowering *lowering, md_link *link) {
  md_step_run *run = &link->run;
  md_pass_taps down = upload_taps(lowering->program, run, run->region.y, run->region.height, run->need.y);
  md_pass *pass = &lowering->pass;
  bool fuses = lowering->is_open && pass->head == MD_HEAD_RESAMPLE && pass->point_count == 0 &&
               pass->params.resample.down.stride == 0 &&
               (int64_t)pass->params.resample.across.longest * down.longest <= MOST_FUSED_TAPS;
  if (!fuses) md_open_pass(lowering, link, MD_HEAD_RESAMPLE);
  pass->height = run->region.height;
  pass->params.resample.down = down;
}

static bool accepts_warp(const md_plan *plan) {
  md_sampling sampling = ((const md_warp_params *)plan->params)->sampling;
  return sampling == MD_SAMPLE_NEAREST || (sampling == MD_SAMPLE_BILINEAR && md_is_levels_or_floats(plan));
}

static void lower_warp(md_lowering *lowering, md_link *link) {
  const md_warp_params *warp = link->run.params;
  md_program *program = lowering->program;
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_WARP);
  pass->params.warp.sampling = warp->sampling;
  pass->params.warp.border = warp->border;
  memcpy(pass->params.warp.gains, warp->gains, sizeof warp->gains);
  pass->params.warp.fill_at =
      md_program_fill(program, pass->in.dtype, warp->fill, warp->fill_count, pass->planes);
  // Made here, since most GPUs are slow with doubles.
  pass->params.warp.lines_at =
      md_program_constant(program, NULL, (size_t)pass->height * sizeof(md_warp_line));
  for (int row = 0; row < pass->height && program->status == MD_OK; row++)
    ((md_warp_line *)(program->constants + pass->params.warp.lines_at))[row] =
        md_warp_line_of(warp->matrix, pass->y + row);
}

const md_step_lowering md_geometry_lowerings[] = {
    {&md_flip_x_step, NULL, lower_flip_x},
    {&md_flip_y_step, NULL, lower_flip_y},
    {&md_transpose_step, NULL, lower_transpose},
    {&md_pad_step, NULL, lower_pad},
    {&md_planes_step, NULL, lower_planes},
    {&md_nearest_step, NULL, lower_nearest},
    {&md_resample_x_step, md_is_levels_or_floats, lower_resample_x},
    {&md_resample_y_step, md_is_levels_or_floats, lower_resample_y},
    {&md_warp_step, accepts_warp, lower_warp},
    {0},
};
