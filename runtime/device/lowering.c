#include "runtime/device/lowering.h"

#include "runtime/core/numbers.h"
#include "runtime/device/resident.h"
#include "runtime/plan/fusion.h"
#include "runtime/plan/scratch.h"
#include "runtime/plan/steps/colour/table.h"

static const md_step_lowering *find_lowering(const md_plan *plan) {
  const md_step_lowering *const lists[] = {md_geometry_lowerings, md_value_lowerings,
                                           md_expression_lowerings};
  for (size_t i = 0; i < MD_COUNT(lists); i++)
    for (const md_step_lowering *entry = lists[i]; entry->step; entry++)
      if (entry->step == plan->step && (!entry->accepts || entry->accepts(plan))) return entry;
  return NULL;
}

// Any run of per-value steps on uint8 is a table that the CPU can make.
static bool is_tabulated(const md_plan *plan) {
  for (; plan->input && (plan->step->reach == MD_REACH_VALUE || plan->step->reach == MD_REACH_WINDOW);
       plan = plan->input)
    if (plan->step->reach == MD_REACH_VALUE && plan->input->raster.dtype == MD_UINT8) return true;
  return false;
}

bool md_has_device_kernel(const md_plan *plan) {
  if (!plan->step) return false;
  if (plan->step == &md_resident_step || plan->step->reach == MD_REACH_WINDOW || is_tabulated(plan))
    return true;
  return find_lowering(plan) != NULL;
}

// Gives the number of links that the table stands for.
static int lower_as_table(md_lowering *lowering, const md_link *links, const md_link *end) {
  int count = 1;
  while (links + count < end && links[count].step->reach == MD_REACH_VALUE) count++;
  md_program *program = lowering->program;
  md_step_run owner = {program->context};
  const void *table;
  int size = (int)md_dtype_size(links[count - 1].run.output.dtype);
  program->status = md_tabulate(&owner, links, count, &table);
  if (program->status == MD_OK) {
    size_t bytes = (size_t)size * MD_TABLE_ENTRIES * (size_t)lowering->raster.channels;
    int64_t at = md_program_constant(program, table, bytes);
    md_add_pass_point(lowering, links, (md_pass_point){MD_POINT_LOOK_UP, .number = size, .data_at = at});
  }
  md_free_step_scratch(&owner);
  return count;
}

static bool is_here(const md_program *program, const md_plan *plan) {
  return plan->step == &md_resident_step && md_resident_block(plan)->device == program->device;
}

// `region` of a surface, in the same coordinates.
static md_surface part_of(md_surface surface, md_rect region) {
  surface.offset +=
      (region.y - surface.y) * surface.row_stride + (int64_t)(region.x - surface.x) * surface.size;
  surface.x = region.x;
  surface.y = region.y;
  surface.width = region.width;
  surface.height = region.height;
  return surface;
}

// The `result` of a node with several readers.
typedef struct shared_result {
  md_surface surface;
  int level; // of the first pass that may read it
} shared_result;

// Makes `region` of `plan`, whose last step is not lowered here, the result so far.
static void start_from(md_lowering *lowering, md_plan *plan, md_rect region) {
  md_program *program = lowering->program;
  const md_node *node = md_graph_node(lowering->graph, plan);
  const shared_result *shared = node ? node->result : NULL;
  lowering->raster = plan->raster;
  if (shared) {
    lowering->surface = part_of(shared->surface, region);
    lowering->level = shared->level;
  } else if (is_here(program, plan)) {
    md_program_hold(program, md_resident_block(plan));
    md_surface whole = md_dense_surface(&plan->raster, md_whole_rect(&plan->raster), MD_AREA_FIXED);
    whole.base = md_resident_block(plan)->data;
    lowering->surface = part_of(whole, region);
  } else lowering->surface = md_program_feed(program, plan, region);
}

static bool is_lowered(const md_plan *plan) {
  return plan->step != &md_resident_step && md_has_device_kernel(plan);
}

// Gives the first link that the GPU runs, and makes what that reads the result so far.
static md_link *find_start(md_lowering *lowering, const md_route *route) {
  md_link *link = route->links + route->count;
  while (link > route->links && is_lowered(link[-1].plan)) link--;
  if (link > route->links) start_from(lowering, link[-1].plan, link[-1].run.region);
  else if (route->start) start_from(lowering, route->start, route->start_region);
  else if (link->plan->input) {
    lowering->raster = link->run.input;
    lowering->surface = md_program_blank(lowering->program, &link->run.input, link->run.need);
  } else lowering->raster = link->run.output; // a source with a kernel
  return link;
}

static md_lowering lower_region(md_program *program, const md_graph *graph, md_plan *plan, md_rect region) {
  md_lowering lowering = {program, graph, lower_region};
  if (program->status != MD_OK) return lowering;
  md_route *route = md_alloc(program->context, sizeof *route); // too large to nest on the stack
  if (!route) {
    program->status = MD_ERROR_MEMORY;
    return lowering;
  }
  md_route_plan(program->context, graph, plan, region, route);
  md_link *end = route->links + route->count;
  for (md_link *link = find_start(&lowering, route); link < end && program->status == MD_OK;) {
    int count = 1;
    if (is_tabulated(link->plan)) count = lower_as_table(&lowering, link, end);
    else find_lowering(link->plan)->lower(&lowering, link);
    link += count;
    lowering.raster = link[-1].run.output;
  }
  md_free(route);
  return lowering;
}

static void lower_shared(md_program *program, md_step_run *owner, const md_graph *graph, md_node *node) {
  md_lowering lowering = lower_region(program, graph, node->plan, node->region);
  md_close_pass(&lowering, MD_AREA_SCRATCH);
  if (program->status != MD_OK) return;
  shared_result *shared = node->result = md_step_scratch(owner, sizeof *shared);
  if (!shared) {
    program->status = MD_ERROR_MEMORY;
    return;
  }
  *shared = (shared_result){lowering.surface, lowering.level};
  shared->surface.x = node->region.x;
  shared->surface.y = node->region.y;
}

// A crop costs nothing, and a step on values joins its neighbours' pass. A table must also start at the uint8
// that it looks up, so a run of such steps is never cut.
static bool is_cheap(const md_plan *plan) {
  return plan->step->reach == MD_REACH_WINDOW || plan->step->reach == MD_REACH_VALUE;
}

static const md_graph_rules rules = {md_has_device_kernel, is_cheap};

void md_lower(md_program *program, md_plan *plan) {
  md_rect whole = md_whole_rect(&plan->raster);
  md_step_run owner = {program->context};
  md_graph graph;
  program->status = md_graph_prepare(program->context, plan, whole, &rules, &graph);
  for (size_t i = 0; i < graph.count; i++)
    if (graph.nodes[i].sharing == MD_SHARED) lower_shared(program, &owner, &graph, &graph.nodes[i]);
  md_lowering lowering = lower_region(program, &graph, plan, whole);
  if (!lowering.is_open) md_start_copy_pass(&lowering, &plan->raster, whole);
  md_close_pass(&lowering, MD_AREA_RESULT);
  md_graph_release(&graph);
  md_free_step_scratch(&owner);
}
