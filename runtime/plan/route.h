// The planner's second half: lays out the steps along a plan's main inputs, each with the region that is
// wanted of it. Each operand has a route of its own.
#ifndef MD_PLAN_ROUTE_H
#define MD_PLAN_ROUTE_H

#include "runtime/plan/graph.h"

typedef struct md_link {
  const md_step_class *step;
  md_step_run run;
  md_plan *plan; // whose step it is
} md_link;

typedef struct md_route {
  // What the first link reads: a plan that is settled or has its node's `result`. NULL if that link is a
  // source, or if it needs nothing of its input and is to be given zeros.
  md_plan *start;
  md_rect start_region; // empty without a start
  int count;
  md_link *links; // in the order in which they run; steps that change nothing are not among them
  md_link room[MD_MAX_CHAIN + 1];
} md_route;

// `region` is not empty. `graph` may be NULL.
void md_route_plan(md_context *context, const md_graph *graph, md_plan *plan, md_rect region,
                   md_route *route);

#endif
