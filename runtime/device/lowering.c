#include "runtime/device/lowering.h"

#include "runtime/core/numbers.h"
#include "runtime/device/resident.h"
#include "runtime/plan/execute.h"
#include "runtime/plan/steps/colour/table.h"

static md_lowering lower_region(md_program *program, md_plan *plan, md_rect region);

bool md_is_levels_or_floats(const md_plan *plan) {
  return plan->input->raster.dtype == MD_UINT8 || plan->input->raster.dtype == MD_FLOAT32;
}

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

static void close_pass(md_lowering *lowering, md_area area) {
  if (!lowering->is_open) return;
  md_pass *pass = &lowering->pass;
  md_rect rect = {0, 0, pass->width, pass->height};
  pass->out = lowering->surface = area == MD_AREA_RESULT
                                      ? md_dense_surface(&lowering->raster, rect, area)
                                      : md_program_scratch(lowering->program, &lowering->raster, rect);
  md_close_measuring_pass(lowering);
}

void md_close_measuring_pass(md_lowering *lowering) {
  lowering->pass.level = lowering->level++;
  lowering->pass.stored_planes = lowering->raster.channels;
  md_program_add(lowering->program, &lowering->pass, lowering->raster.frames);
  lowering->is_open = false;
}

static md_pass *start_pass(md_lowering *lowering, md_head head, const md_raster *input, md_rect need,
                           md_rect region) {
  close_pass(lowering, MD_AREA_SCRATCH);
  lowering->is_open = true;
  lowering->pass = (md_pass){head,
                             region.x,
                             region.y,
                             region.width,
                             region.height,
                             input->width,
                             input->height,
                             .planes = input->channels,
                             .in = lowering->surface};
  lowering->pass.in.x = need.x; // this is all that a crop costs
  lowering->pass.in.y = need.y;
  return &lowering->pass;
}

md_pass *md_open_pass(md_lowering *lowering, const md_link *link, md_head head) {
  md_pass *pass = start_pass(lowering, head, &link->run.input, link->run.need, link->run.region);
  for (int i = 0; i < MD_MAX_OPERANDS && link->operands[i]; i++) {
    md_lowering operand =
        lower_region(lowering->program, link->operands[i], md_whole_rect(&link->operands[i]->raster));
    close_pass(&operand, MD_AREA_SCRATCH);
    pass->operands[i] = operand.surface;
    lowering->level = MD_MAX(lowering->level, operand.level);
  }
  return pass;
}

static md_pass *start_copy(md_lowering *lowering, const md_raster *input, md_rect rect) {
  md_pass *pass = start_pass(lowering, MD_HEAD_PICK, input, rect, rect);
  pass->params.pick.matrix[0] = pass->params.pick.matrix[4] = 1;
  pass->params.pick.planes_at = -1;
  return pass;
}

md_pass *md_joinable_pass(md_lowering *lowering, const md_link *link) {
  bool has_room = lowering->is_open && lowering->pass.point_count < MD_PASS_POINTS;
  return has_room ? &lowering->pass : start_copy(lowering, &link->run.input, link->run.need);
}

void md_add_pass_point(md_lowering *lowering, const md_link *link, md_pass_point point) {
  md_pass *pass = md_joinable_pass(lowering, link);
  point.dtype = lowering->raster.dtype;
  pass->points[pass->point_count++] = point;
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
  md_lowering lowering = {program};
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
  if (!lowering.is_open) start_copy(&lowering, &plan->raster, whole);
  close_pass(&lowering, MD_AREA_RESULT);
}
