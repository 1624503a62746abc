// The planner's first half: looks at a whole plan, and finds which rectangle is wanted of each of its steps,
// and which results have several readers. Those are computed first, which leaves trees for route.h.
#ifndef MD_PLAN_GRAPH_H
#define MD_PLAN_GRAPH_H

#include "runtime/plan/plan.h"

// How a step's result gets to its readers.
typedef enum md_sharing {
  MD_INLINED, // it runs as a part of its reader
  MD_SHARED,  // its readers are all in this graph: what they want of it is computed once, before them
  MD_KEPT,    // it is settled, since all of it is wanted or a reader outside the graph may want any of it
} md_sharing;

typedef struct md_node {
  md_plan *plan;  // pending
  md_rect region; // the bounds of all that is wanted of it; a width of 0 if nothing is
  md_sharing sharing;
  void *result; // the executor's, NULL until it has computed the region of an MD_SHARED node

  int known_readers;  // how many of the plan's `readers` are in the graph
  int uses;           // how often it would run if it were inlined
  bool is_downloaded; // it is on a GPU, and a reader is not
} md_node;

// What differs on another executor than the CPU's.
typedef struct md_graph_rules {
  // Whether that executor runs the last step of `plan`. If not, the CPU hands it the result, and the graph
  // ends there.
  bool (*runs)(const md_plan *plan);
  // Whether it would rather run the step again for each reader than store its result.
  bool (*repeats)(const md_plan *plan);
} md_graph_rules;

typedef struct md_graph {
  md_context *context;
  const md_graph_rules *rules; // NULL for the CPU
  md_node *nodes;              // each after its inputs, so the whole plan is the last
  size_t count;
} md_graph;

// Lays out the pending steps that `region` of `plan` is made from, and computes nothing. It takes time in
// proportion to their number. The graph borrows them, and lasts until one is settled or is surveyed again.
// It must be released even after a failure.
md_status md_graph_survey(md_context *context, md_plan *plan, md_rect region, const md_graph_rules *rules,
                          md_graph *out);
// The same, but first settles the nodes that are MD_KEPT, so that the graph has none.
md_status md_graph_prepare(md_context *context, md_plan *plan, md_rect region, const md_graph_rules *rules,
                           md_graph *out);
// NULL if `plan` is not in the graph, or if that is NULL.
md_node *md_graph_node(const md_graph *graph, const md_plan *plan);
void md_graph_release(md_graph *graph);

#endif
