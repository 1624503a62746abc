#include "runtime/plan/graph.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/needs.h"

md_node *md_graph_node(const md_graph *graph, const md_plan *plan) {
  // An index that an earlier graph left in the plan points at another plan's node, or past the last.
  bool is_there = graph && plan->node_index < graph->count && graph->nodes[plan->node_index].plan == plan;
  return is_there ? &graph->nodes[plan->node_index] : NULL;
}

void md_graph_release(md_graph *graph) {
  md_free(graph->nodes);
  graph->nodes = NULL;
  graph->count = 0;
}

static bool is_leaf(const md_graph *graph, const md_plan *plan) {
  return graph->rules && !graph->rules->runs(plan);
}

// The recursion is no deeper than MD_MAX_CHAIN.
static md_status add_node(md_graph *graph, md_plan *plan) {
  if (!plan || !plan->step || md_graph_node(graph, plan)) return MD_OK;
  if (!is_leaf(graph, plan)) {
    MD_TRY(add_node(graph, plan->input));
    for (int i = 0; i < plan->operand_count; i++) MD_TRY(add_node(graph, plan->operands[i]));
  }
  md_node *nodes = md_grow(graph->context, graph->nodes, graph->count + 1, sizeof *nodes);
  if (!nodes) return MD_ERROR_MEMORY;
  graph->nodes = nodes;
  plan->node_index = graph->count++;
  nodes[plan->node_index] = (md_node){plan};
  return MD_OK;
}

// ---- Deciding

static bool is_line(const md_plan *plan) { return plan->raster.height == 1 || plan->raster.width == 1; }

// A line is not counted as one, or formulas of formulas could repeat each other exponentially often.
static bool is_formula_of_lines(const md_plan *plan) {
  if (!plan->step->is_formula || plan->input || is_line(plan)) return false;
  for (int i = 0; i < plan->operand_count; i++)
    if (!is_line(plan->operands[i])) return false;
  return true;
}

static bool is_all(md_rect region, const md_raster *raster) {
  return region.width == raster->width && region.height == raster->height;
}

// All of the node's readers have asked by now.
static md_sharing choose_sharing(const md_graph *graph, const md_node *node) {
  const md_plan *plan = node->plan;
  if (node->region.width == 0) return MD_INLINED;
  bool is_wanted_elsewhere = plan->was_run || atomic_load(&plan->readers) > node->known_readers;
  // Compact masks are cheaper to make again than to hold.
  bool repeats = is_formula_of_lines(plan) || (plan->deferred.is_compact && !plan->location);
  if (!graph->rules) {
    if (node->is_downloaded) return MD_KEPT;
    if (!repeats && (is_wanted_elsewhere || (node->uses > 1 && is_all(node->region, &plan->raster))))
      return MD_KEPT;
  } else if (is_leaf(graph, plan)) {
    if (!repeats && is_wanted_elsewhere && !plan->location) return MD_KEPT;
  } else repeats |= graph->rules->repeats(plan);
  return node->uses > 1 && !repeats ? MD_SHARED : MD_INLINED;
}

static void ask(const md_graph *graph, const md_node *reader, const md_plan *input, md_rect need) {
  md_node *node = md_graph_node(graph, input);
  if (!node) return;
  node->known_readers += !reader->plan->is_absorbed;
  if (need.width == 0) return;
  node->region = md_rect_union(node->region, need);
  node->uses += reader->sharing == MD_INLINED ? MD_MIN(reader->uses, 2) : 1;
  node->is_downloaded |= input->location && !reader->plan->location;
}

// A step of which nothing is wanted still asks, for nothing, so that it is not taken for an outside reader.
static void ask_inputs(const md_graph *graph, const md_node *node) {
  const md_plan *plan = node->plan;
  if (plan->input) ask(graph, node, plan->input, md_input_need(plan, node->region));
  for (int i = 0; i < plan->operand_count; i++)
    ask(graph, node, plan->operands[i], md_operand_need(plan, i, node->region));
}

md_status md_graph_survey(md_context *context, md_plan *plan, md_rect region, const md_graph_rules *rules,
                          md_graph *out) {
  *out = (md_graph){context, rules};
  MD_TRY(add_node(out, plan));
  for (size_t i = out->count; i-- > 0;) {
    md_node *node = &out->nodes[i];
    if (node->plan == plan) node->region = region, node->uses = 1;
    // The CPU's result is never kept here, since that is what its caller may be doing.
    if (node->plan != plan || rules) node->sharing = choose_sharing(out, node);
    if (node->sharing == MD_KEPT) node->region = md_whole_rect(&node->plan->raster);
    if (!is_leaf(out, node->plan)) ask_inputs(out, node);
  }
  return MD_OK;
}

// ---- Keeping

// Settling runs a plan, and so comes back here. The planner therefore calls it through the plan's class.
static md_status settle(md_context *context, md_plan *plan) {
  md_buffer *pixels;
  MD_TRY(plan->deferred.class->settle(context, &plan->deferred, &pixels));
  md_buffer_release(pixels);
  return MD_OK;
}

// Goes from the sources up, so that each settles only its own steps, and frees the pixels under it. That ends
// the graph, if it has any such node.
static md_status settle_kept(md_graph *graph, bool *has_any) {
  size_t count = 0;
  for (size_t i = 0; i < graph->count; i++)
    if (graph->nodes[i].sharing == MD_KEPT) graph->nodes[count++].plan = md_plan_retain(graph->nodes[i].plan);
  *has_any = count > 0;
  md_status status = MD_OK;
  for (size_t i = 0; i < count; i++) {
    if (status == MD_OK) status = settle(graph->context, graph->nodes[i].plan);
    md_plan_release(graph->nodes[i].plan);
  }
  if (*has_any) md_graph_release(graph);
  return status;
}

md_status md_graph_prepare(md_context *context, md_plan *plan, md_rect region, const md_graph_rules *rules,
                           md_graph *out) {
  for (bool has_changed = true; has_changed;) {
    MD_TRY(md_graph_survey(context, plan, region, rules, out));
    MD_TRY(settle_kept(out, &has_changed));
  }
  return MD_OK;
}
