// The planner: lays a plan out as the steps that have to run, each with the region that is wanted of it.
#ifndef MD_PLAN_ROUTE_H
#define MD_PLAN_ROUTE_H

#include "runtime/plan/plan.h"

typedef struct md_link {
  const md_step_class *step;
  md_plan *const *operands; // settled
  md_step_run run;
} md_link;

typedef struct md_route {
  const md_plan *start; // settled pixels that the first link reads, or NULL if that link is a source
  md_rect start_region;
  int count;
  md_link *links; // in the order in which they run; windows are not among them
  md_link room[MD_MAX_CHAIN + 1];
} md_route;

// Settles, on the way, the operands and whatever has another reader. `plan` is not empty.
md_status md_route_plan(md_context *context, md_plan *plan, md_route *route);

#endif
