// The planner: lays a plan out as the steps that have to run, each with the region that is wanted of it.
#ifndef MD_PLAN_ROUTE_H
#define MD_PLAN_ROUTE_H

#include "runtime/plan/plan.h"

typedef struct md_link {
  const md_step_class *step;
  md_plan *const *operands;
  md_step_run run;
  md_plan *plan; // whose step it is
} md_link;

typedef struct md_route {
  md_plan *start; // settled pixels that the first link reads, or NULL if that link is a source
  md_rect start_region;
  int count;
  md_link *links; // in the order in which they run; windows are not among them
  md_link room[MD_MAX_CHAIN + 1];
} md_route;

// Before the CPU runs a plan: settles its operands, and whatever under it has another reader or is on a GPU.
md_status md_settle_shared(md_context *context, md_plan *plan);
// `region` is not empty.
void md_route_plan(md_context *context, md_plan *plan, md_rect region, md_route *route);

#endif
