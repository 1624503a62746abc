// The facts that md.explain prints.
#include "bindings/lua/parts.h"
#include "runtime/device/lowering.h"

static void set_result(lua_State *L, const md_raster *raster, const md_rect *region) {
  const int64_t shape[] = {raster->frames, raster->channels, raster->height, raster->width};
  int first = raster->frames == 1;
  lua_pushfstring(L, "%s %s", md_dtype_names[raster->dtype], md_shape_text(4 - first, shape + first).text);
  lua_setfield(L, -2, "result");
  if (!region || (region->width == raster->width && region->height == raster->height)) return;
  lua_pushfstring(L, "%dx%d at top %d, left %d", region->height, region->width, region->y, region->x);
  lua_setfield(L, -2, "region");
}

// The rectangle that a step will compute, or NULL if it computes nothing.
static const md_rect *region_of(const md_route *route, const md_plan *part) {
  if (part == route->start) return &route->start_region;
  for (int i = 0; i < route->count; i++)
    if (route->links[i].plan == part) return &route->links[i].run.region;
  return NULL;
}

static void push_step(lua_State *L, const md_plan *part, const md_route *route) {
  lua_newtable(L);
  set_result(L, &part->raster, region_of(route, part));
  if (!part->step) return;
  char details[MD_DESCRIPTION_SIZE] = "";
  if (part->step->describe) part->step->describe(part->params, details, sizeof details);
  md_lua_set_text(L, "name", part->step->name);
  md_lua_set_text(L, "details", details);
  md_lua_set_flag(L, "is_source", part->step->reach == MD_REACH_SOURCE);
  md_lua_set_flag(L, "is_free", part->step->reach == MD_REACH_WINDOW);
  md_lua_set_flag(L, "starts_stage", part->step->reach == MD_REACH_AREA);
  md_lua_set_flag(L, "has_kernel", md_has_device_kernel(part));
}

// (tensor) -> the steps of its pending plan from last to first, then their input pixels, if any. The plan is
// not run.
static int plan_steps(lua_State *L) {
  md_plan *plan = md_pending_plan(md_lua_check_any_tensor(L, 1, "explain"));
  lua_newtable(L);
  if (!plan || !plan->step) return 1;
  md_route route = {0};
  if (plan->raster.width > 0 && plan->raster.height > 0)
    md_route_plan(md_lua_context(L), plan, md_whole_rect(&plan->raster), &route);
  lua_Integer count = 0;
  const md_plan *uploaded = NULL; // the last step that was added on a GPU
  for (const md_plan *part = plan; part; part = part->step ? part->input : NULL) {
    push_step(L, part, &route);
    if (!uploaded && part->step && part->location) uploaded = part;
    md_lua_set_flag(L, "wants_device", uploaded);
    md_lua_set_flag(L, "on_device", uploaded && md_runs_on_device(uploaded, part));
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

void md_lua_open_explain(lua_State *L) { md_lua_set_function(L, "plan_steps", plan_steps); }
