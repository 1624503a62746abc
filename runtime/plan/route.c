#include "runtime/plan/route.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/needs.h"

static bool is_computed(const md_graph *graph, const md_plan *plan) {
  if (!plan->step) return true;
  const md_node *node = md_graph_node(graph, plan);
  return node && node->result;
}

void md_route_plan(md_context *context, const md_graph *graph, md_plan *plan, md_rect region,
                   md_route *route) {
  route->count = 0;
  route->links = route->room + MD_COUNT(route->room);
  while (plan && !is_computed(graph, plan)) {
    md_rect need = plan->input ? md_input_need(plan, region) : (md_rect){0};
    if (!md_passes_through(plan, region)) {
      md_link *link = --route->links;
      route->count++;
      *link = (md_link){plan->step,
                        {context, plan->params, .output = plan->raster, .region = region, .need = need,
                         .operand_count = plan->operand_count},
                        plan};
      if (plan->input) link->run.input = plan->input->raster;
      if (plan->input && need.width == 0) link->run.need = md_blank_need(plan, region);
    }
    plan = need.width > 0 ? plan->input : NULL;
    region = need;
  }
  route->start = plan;
  route->start_region = region;
}
