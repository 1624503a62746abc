// The facts that md.explain prints.
#include "bindings/lua/parts.h"
#include "runtime/device/lowering.h"
#include "runtime/plan/needs.h"

static void set_result(lua_State *L, const md_raster *raster, md_rect region) {
  const int64_t shape[] = {raster->frames, raster->channels, raster->height, raster->width};
  int first = raster->frames == 1;
  lua_pushfstring(L, "%s %s", md_dtype_names[raster->dtype], md_shape_text(4 - first, shape + first).text);
  lua_setfield(L, -2, "result");
  md_lua_set_flag(L, "is_wanted", region.width > 0);
  if (region.width == 0 || (region.width == raster->width && region.height == raster->height)) return;
  lua_pushfstring(L, "%dx%d at top %d, left %d", region.height, region.width, region.y, region.x);
  lua_setfield(L, -2, "region");
}

// Appends to the list on the stack the position of a pending input among the steps, or a table about the
// pixels of a settled one.
static void add_input(lua_State *L, const md_graph *graph, const md_plan *input, md_rect need) {
  const md_node *node = md_graph_node(graph, input);
  if (node) lua_pushinteger(L, node - graph->nodes + 1);
  else {
    lua_newtable(L);
    set_result(L, &input->raster, need);
  }
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static void push_step(lua_State *L, const md_graph *graph, const md_node *node) {
  const md_plan *plan = node->plan;
  lua_newtable(L);
  set_result(L, &plan->raster, node->region);
  char details[MD_DESCRIPTION_SIZE];
  details[0] = '\0';
  if (plan->step->describe) plan->step->describe(plan->params, details, sizeof details);
  md_lua_set_text(L, "name", plan->step->name);
  md_lua_set_text(L, "details", details);
  md_lua_set_flag(L, "is_source", !plan->input);
  md_lua_set_flag(L, "is_free", node->region.width == 0 || md_passes_through(plan, node->region));
  md_lua_set_flag(L, "starts_stage", plan->step->reach == MD_REACH_AREA);
  md_lua_set_flag(L, "is_stored", node->sharing != MD_INLINED);
  md_lua_set_flag(L, "has_location", plan->location);
  md_lua_set_flag(L, "has_kernel", md_has_device_kernel(plan));
  lua_newtable(L);
  if (plan->input) add_input(L, graph, plan->input, md_input_need(plan, node->region));
  for (int i = 0; i < plan->operand_count; i++)
    add_input(L, graph, plan->operands[i], md_operand_need(plan, i, node->region));
  lua_setfield(L, -2, "inputs");
}

// Runs protected, since the graph has to be released.
static int push_steps(lua_State *L) {
  const md_graph *graph = lua_touserdata(L, 1);
  lua_newtable(L);
  for (size_t i = 0; i < graph->count; i++) {
    push_step(L, graph, &graph->nodes[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

// (tensor) -> the steps of its pending plan, each after those that it reads. The plan is not run.
static int plan_steps(lua_State *L) {
  md_plan *plan = md_pending_plan(md_lua_check_any_tensor(L, 1, "explain"));
  md_rect whole = plan ? md_whole_rect(&plan->raster) : (md_rect){0};
  md_graph graph;
  md_status status = md_graph_survey(md_lua_context(L), plan, whole, NULL, &graph);
  lua_pushcfunction(L, push_steps);
  lua_pushlightuserdata(L, &graph);
  int outcome = status == MD_OK ? lua_pcall(L, 1, 1, 0) : LUA_OK;
  md_graph_release(&graph);
  if (status != MD_OK) md_lua_raise(L, "explain", status);
  return outcome == LUA_OK ? 1 : lua_error(L);
}

void md_lua_open_explain(lua_State *L) { md_lua_set_function(L, "plan_steps", plan_steps); }
