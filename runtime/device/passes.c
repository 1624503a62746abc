// Opens, extends and closes the pass that a lowering has in hand.
#include "runtime/core/numbers.h"
#include "runtime/device/lowering.h"
#include "runtime/plan/needs.h"

void md_close_pass(md_lowering *lowering, md_area area) {
  if (!lowering->is_open) return;
  md_pass *pass = &lowering->pass;
  md_rect rect = {0, 0, pass->width, pass->height};
  pass->out = lowering->surface = area == MD_AREA_RESULT
                                      ? md_dense_surface(&lowering->raster, rect, area)
                                      : md_program_scratch(lowering->program, &lowering->raster, rect);
  md_close_measuring_pass(lowering);
}

void md_close_measuring_pass(md_lowering *lowering) {
  lowering->pass.level = lowering->level++;
  lowering->pass.stored_planes = lowering->raster.channels;
  md_program_add(lowering->program, &lowering->pass, lowering->raster.frames);
  lowering->is_open = false;
}

static md_pass *start_pass(md_lowering *lowering, md_head head, const md_raster *input, md_rect need,
                           md_rect region) {
  md_close_pass(lowering, MD_AREA_SCRATCH);
  lowering->is_open = true;
  lowering->pass = (md_pass){head,
                             region.x,
                             region.y,
                             region.width,
                             region.height,
                             input->width,
                             input->height,
                             .planes = input->channels,
                             .in = lowering->surface};
  lowering->pass.in.x = need.x; // this is all that a crop costs
  lowering->pass.in.y = need.y;
  return &lowering->pass;
}

md_pass *md_open_pass(md_lowering *lowering, const md_link *link, md_head head) {
  md_pass *pass = start_pass(lowering, head, &link->run.input, link->run.need, link->run.region);
  for (int i = 0; i < link->run.operand_count; i++) {
    md_rect need = md_operand_need(link->plan, i, link->run.region);
    md_lowering operand =
        lowering->lower_operand(lowering->program, lowering->graph, link->plan->operands[i], need);
    md_close_pass(&operand, MD_AREA_SCRATCH);
    pass->operands[i] = operand.surface;
    pass->operands[i].x = need.x;
    pass->operands[i].y = need.y;
    lowering->level = MD_MAX(lowering->level, operand.level);
  }
  return pass;
}

md_pass *md_start_copy_pass(md_lowering *lowering, const md_raster *input, md_rect rect) {
  md_pass *pass = start_pass(lowering, MD_HEAD_PICK, input, rect, rect);
  pass->params.pick.matrix[0] = pass->params.pick.matrix[4] = 1;
  pass->params.pick.planes_at = -1;
  return pass;
}

md_pass *md_joinable_pass(md_lowering *lowering, const md_link *link) {
  bool has_room = lowering->is_open && lowering->pass.point_count < MD_PASS_POINTS;
  return has_room ? &lowering->pass : md_start_copy_pass(lowering, &link->run.input, link->run.need);
}

void md_add_pass_point(md_lowering *lowering, const md_link *link, md_pass_point point) {
  md_pass *pass = md_joinable_pass(lowering, link);
  point.dtype = lowering->raster.dtype;
  pass->points[pass->point_count++] = point;
}

bool md_is_levels_or_floats(const md_plan *plan) {
  return plan->input->raster.dtype == MD_UINT8 || plan->input->raster.dtype == MD_FLOAT32;
}
