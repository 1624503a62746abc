#include "runtime/device/lowering.h"

#include "runtime/core/numbers.h"
#include "runtime/device/resident.h"
#include "runtime/plan/execute.h"
#include "runtime/plan/steps/colour/table.h"

static const md_step_lowering *find_lowering(const md_step_class *step) {
  const md_step_lowering *const lists[] = {md_geometry_lowerings, md_value_lowerings};
  for (size_t i = 0; i < MD_COUNT(lists); i++)
    for (const md_step_lowering *entry = lists[i]; entry->step; entry++)
      if (entry->step == step) return entry;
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
  const md_step_lowering *entry = find_lowering(plan->step);
  return entry && (!entry->accepts || entry->accepts(plan));
}

bool md_runs_on_device(const md_plan *plan, const md_plan *part) {
  while (md_has_device_kernel(plan) && plan != part && plan->input) plan = plan->input;
  return plan == part && md_has_device_kernel(plan);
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

static md_surface source_surface(md_program *program, md_plan *plan, md_rect region) {
  if (!is_here(program, plan)) return md_program_feed(program, plan, region);
  md_program_hold(program, md_resident_block(plan));
  md_surface surface = md_dense_surface(&plan->raster, md_whole_rect(&plan->raster), MD_AREA_FIXED);
  surface.base = md_resident_block(plan)->data;
  surface.offset = region.y * surface.row_stride + region.x * surface.size;
  surface.width = region.width;
  surface.height = region.height;
  return surface;
}

// Pixels that the CPU makes for two readers are computed once.
static md_status settle_shared_feed(md_context *context, md_plan *plan) {
  while (md_has_device_kernel(plan) && plan->input) plan = plan->input;
  bool is_shared = !md_has_device_kernel(plan) && (plan->was_run || atomic_load(&plan->readers) > 1);
  return is_shared && !plan->location ? md_plan_settle(context, plan) : MD_OK;
}

static md_lowering lower_region(md_program *program, md_plan *plan, md_rect region) {
  md_lowering lowering = {program, lower_region};
  md_route *route =
      program->status == MD_OK ? md_alloc(program->context, sizeof *route) : NULL; // too large to nest
  if (program->status == MD_OK)
    program->status = route ? settle_shared_feed(program->context, plan) : MD_ERROR_MEMORY;
  if (program->status != MD_OK) {
    md_free(route);
    return lowering;
  }
  md_route_plan(program->context, plan, region, route);
  md_link *end = route->links + route->count, *link = end;
  while (link > route->links && link[-1].plan->input && md_has_device_kernel(link[-1].plan)) link--;
  md_plan *source = link > route->links ? link[-1].plan : route->start;
  lowering.raster = source->raster;
  lowering.surface =
      source_surface(program, source, link > route->links ? link[-1].run.region : route->start_region);

  while (link < end && program->status == MD_OK) {
    int count = 1;
    if (is_tabulated(link->plan)) count = lower_as_table(&lowering, link, end);
    else find_lowering(link->step)->lower(&lowering, link);
    link += count;
    lowering.raster = link[-1].run.output;
  }
  md_free(route);
  return lowering;
}

void md_lower(md_program *program, md_plan *plan) {
  md_rect whole = md_whole_rect(&plan->raster);
  md_lowering lowering = lower_region(program, plan, whole);
  if (!lowering.is_open) md_start_copy_pass(&lowering, &plan->raster, whole);
  md_close_pass(&lowering, MD_AREA_RESULT);
}
