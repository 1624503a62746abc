#include "runtime/plan/route.h"

#include "runtime/core/numbers.h"

// Never empty: a source runs even if none of it is wanted, so that a damaged file is always reported.
static md_rect clip(md_rect rect, const md_raster *raster) {
  int x = MD_CLAMP(rect.x, 0, raster->width - 1);
  int y = MD_CLAMP(rect.y, 0, raster->height - 1);
  int right = MD_CLAMP(rect.x + rect.width, x + 1, raster->width);
  int bottom = MD_CLAMP(rect.y + rect.height, y + 1, raster->height);
  return (md_rect){x, y, right - x, bottom - y};
}

// Running a plan can run others, so the planner calls back through the plan's class.
static md_status settle(md_context *context, md_plan *plan) {
  md_buffer *pixels;
  MD_TRY(plan->deferred.class->settle(context, &plan->deferred, &pixels));
  md_buffer_release(pixels);
  return MD_OK;
}

// Done before any link is made, since settling an operand can settle a part of the chain itself.
md_status md_settle_shared(md_context *context, md_plan *plan) {
  for (; plan && plan->step; plan = plan->input) {
    for (int i = 0; i < plan->operand_count; i++) MD_TRY(settle(context, plan->operands[i]));
    md_plan *input = plan->input;
    plan->was_run = true;
    bool is_downloaded = input && input->location && !plan->location;
    if (is_downloaded || (input && (input->was_run || atomic_load(&input->readers) > 1)))
      return settle(context, input);
  }
  return MD_OK;
}

void md_route_plan(md_context *context, md_plan *plan, md_rect region, md_route *route) {
  route->count = 0;
  route->links = route->room + MD_COUNT(route->room);
  for (; plan && plan->step; plan = plan->input) {
    md_link link = {
        plan->step, plan->operands, {context, plan->params, .output = plan->raster, .region = region}, plan};
    link.run.operand_count = plan->operand_count;
    if (plan->input) {
      link.run.input = plan->input->raster;
      region = link.run.need = clip(link.step->need ? link.step->need(&link.run) : region, &link.run.input);
    }
    if (link.step->reach == MD_REACH_WINDOW) continue;
    *--route->links = link;
    route->count++;
  }
  route->start = plan;
  route->start_region = region;
}

md_rect md_need_everything(const md_step_run *run) { return md_whole_rect(&run->input); }

bool md_always(const void *params) {
  (void)params;
  return true;
}
