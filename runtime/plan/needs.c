#include "runtime/plan/needs.h"

#include "runtime/core/numbers.h"

// Never empty: a border that repeats the edge reads the nearest pixels.
static md_rect clip(md_rect rect, const md_raster *raster) {
  int x = MD_CLAMP(rect.x, 0, raster->width - 1);
  int y = MD_CLAMP(rect.y, 0, raster->height - 1);
  int right = MD_CLAMP(rect.x + rect.width, x + 1, raster->width);
  int bottom = MD_CLAMP(rect.y + rect.height, y + 1, raster->height);
  return (md_rect){x, y, right - x, bottom - y};
}

static md_rect ask_step(const md_plan *plan, md_rect region) {
  if (!plan->step->need) return region;
  return plan->step->need(&(md_step_run){.params = plan->params,
                                         .input = plan->input->raster,
                                         .output = plan->raster,
                                         .region = region,
                                         .operand_count = plan->operand_count});
}

md_rect md_input_need(const md_plan *plan, md_rect region) {
  md_rect need = region.width > 0 ? ask_step(plan, region) : region;
  return need.width != 0 ? clip(need, &plan->input->raster) : (md_rect){0};
}

md_rect md_blank_need(const md_plan *plan, md_rect region) {
  return plan->step->reach == MD_REACH_AREA ? clip(ask_step(plan, region), &plan->input->raster) : region;
}

md_rect md_place_of(const md_plan *plan) {
  return plan->step->place ? plan->step->place(plan->params) : md_whole_rect(&plan->raster);
}

md_rect md_operand_need(const md_plan *plan, int slot, md_rect region) {
  const md_raster *raster = &plan->operands[slot]->raster;
  md_rect place = md_place_of(plan), need = md_rect_intersection(region, place);
  if (need.width == 0) return need;
  need.x -= place.x;
  need.y -= place.y;
  if (raster->width == 1) need.x = 0, need.width = 1;
  if (raster->height == 1) need.y = 0, need.height = 1;
  return need;
}

bool md_passes_through(const md_plan *plan, md_rect region) {
  return plan->step->reach == MD_REACH_WINDOW ||
         (plan->step->place && md_rect_intersection(region, md_place_of(plan)).width == 0);
}

md_rect md_need_everything(const md_step_run *run) { return md_whole_rect(&run->input); }

bool md_always(const void *params) {
  (void)params;
  return true;
}
