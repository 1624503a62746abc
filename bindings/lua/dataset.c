// The C side of md.dataset. lua/moondog/dataset.lua checks the arguments and makes the object.
#include "bindings/lua/dataset.h"
#include "bindings/lua/parts.h"
#include "bindings/lua/values.h"
#include "runtime/data/records/records.h"

static const char handle_name[] = "moondog.dataset";

static void release(void *owned) {
  md_dataset **handle = owned;
  md_dataset_release(*handle);
  *handle = NULL;
}

static md_dataset *check_dataset_at(lua_State *L, int index) {
  md_dataset *dataset = *(md_dataset **)luaL_checkudata(L, index, handle_name);
  if (!dataset) md_lua_error(L, "the data set is closed");
  return dataset;
}

static md_dataset *check_dataset(lua_State *L) { return check_dataset_at(L, 1); }

static int64_t check_index(lua_State *L, const md_dataset *dataset) {
  lua_Integer index = luaL_checkinteger(L, 2);
  luaL_argcheck(L, index >= 1 && index <= md_dataset_describe(dataset)->length, 2, "no such sample");
  return index - 1;
}

static void set_texts(lua_State *L, const char *field, const char *const *texts, int count) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushstring(L, texts[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, field);
}

void md_lua_push_dataset_facts(lua_State *L, const md_dataset_facts *facts) {
  lua_newtable(L);
  md_lua_set_text(L, "kind", facts->kind);
  md_lua_set_text(L, "reason", facts->reason);
  lua_newtable(L);
  bool has_splits = facts->split_count > 1 || *facts->splits[0].name;
  for (int i = 0; has_splits && i < facts->split_count; i++) {
    lua_pushstring(L, facts->splits[i].name);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, "splits");
  if (facts->dtype) {
    md_lua_set_text(L, "dtype", facts->dtype);
    md_lua_set_integer(L, "channels", facts->channels);
  }
  lua_newtable(L);
  for (int i = 0; i < facts->class_count; i++) {
    lua_pushstring(L, facts->classes[i].name);
    lua_rawseti(L, -2, facts->classes[i].label);
  }
  lua_setfield(L, -2, "classes");
  set_texts(L, "joints", facts->joint_names, facts->joint_names ? facts->joint_count : 0);
  md_lua_push_joint_pairs(L, facts->limb_count, facts->skeleton);
  lua_setfield(L, -2, "skeleton");
  md_lua_push_joint_pairs(L, facts->flip_pair_count, facts->flip_pairs);
  lua_setfield(L, -2, "flip_pairs");
}

md_dataset **md_lua_new_dataset_handle(lua_State *L) {
  md_dataset **handle = md_lua_new_owner(L, sizeof(md_dataset *), release);
  luaL_setmetatable(L, handle_name);
  return handle;
}

int md_lua_adopt_dataset(lua_State *L, const md_dataset *dataset) {
  md_lua_require(L, "moondog.dataset");
  lua_getfield(L, -1, "adopt");
  lua_replace(L, -2);
  lua_insert(L, -2);
  md_lua_push_dataset_facts(L, md_dataset_describe(dataset));
  lua_pushinteger(L, md_dataset_describe(dataset)->length);
  lua_call(L, 3, 1);
  return 1;
}

// (path, split, images, masks, kind, mode, range) -> an md.dataset
static int open_dataset(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  md_dataset_options options = {luaL_optstring(L, 2, NULL), luaL_optstring(L, 3, NULL),
                                luaL_optstring(L, 4, NULL), luaL_optstring(L, 5, NULL),
                                luaL_optstring(L, 6, NULL), luaL_optstring(L, 7, NULL)};
  options.run_script = md_lua_state(L)->run_script;
  md_dataset **handle = md_lua_new_dataset_handle(L);
  MD_LUA_TRY(L, "dataset", md_dataset_open(md_lua_context(L), path, &options, handle));
  return md_lua_adopt_dataset(L, *handle);
}

static void abandon(void *owned) {
  md_builder *builder = owned;
  if (builder->dataset) md_build_abandon(builder);
  builder->dataset = NULL;
}

// (description, the function that gives each record, root, split, mode, range) -> an md.dataset
static int take_records(lua_State *L) {
  const char *root = luaL_checkstring(L, 3);
  md_dataset_options options = {luaL_optstring(L, 4, NULL), .mode = luaL_optstring(L, 5, NULL),
                                .range = luaL_optstring(L, 6, NULL)};
  md_value *value = md_lua_new_value(L);
  md_lua_to_value(L, 1, value);
  md_builder *builder = md_lua_new_owner(L, sizeof *builder, abandon);
  md_lua_give_finalizer(L);
  md_dataset **handle = md_lua_new_dataset_handle(L);
  md_intake intake;
  MD_LUA_TRY(L, "dataset", md_intake_open(md_lua_context(L), &options, root, value, builder, &intake));
  for (; builder->status == MD_OK; lua_pop(L, 1)) {
    md_value_release(value);
    lua_pushvalue(L, 2);
    lua_call(L, 0, 1);
    if (lua_isnil(L, -1)) break;
    md_lua_to_value(L, -1, value);
    md_intake_add(&intake, value);
  }
  if (builder->status == MD_OK) lua_pop(L, 1);
  md_status status = md_intake_close(&intake, handle);
  builder->dataset = NULL;
  if (status != MD_OK) md_lua_raise(L, "dataset", status);
  return md_lua_adopt_dataset(L, *handle);
}

// (handle, a list of positions from 1) -> an md.dataset
static int take_subset(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t count = lua_rawlen(L, 2);
  int64_t *indices = lua_newuserdatauv(L, count * sizeof *indices, 0);
  for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, 2, (lua_Integer)i + 1);
    indices[i] = luaL_intop(-, lua_tointeger(L, -1), 1);
  }
  md_dataset **handle = md_lua_new_dataset_handle(L);
  MD_LUA_TRY(L, "subset",
             md_dataset_subset(md_lua_context(L), check_dataset(L), indices, (int64_t)count, handle));
  return md_lua_adopt_dataset(L, *handle);
}

// (handle ...) -> an md.dataset
static int join(lua_State *L) {
  int count = lua_gettop(L);
  md_dataset **datasets = (md_dataset **)lua_newuserdatauv(L, (size_t)count * sizeof(md_dataset *), 0);
  md_dataset **handle = md_lua_new_dataset_handle(L);
  for (int i = 0; i < count; i++) datasets[i] = check_dataset_at(L, i + 1);
  MD_LUA_TRY(L, "concat", md_dataset_join(md_lua_context(L), datasets, count, handle));
  return md_lua_adopt_dataset(L, *handle);
}

static int read_labels(lua_State *L) {
  md_value *labels = md_lua_new_value(L);
  MD_LUA_TRY(L, "labels", md_dataset_labels(md_lua_context(L), check_dataset(L), labels));
  md_lua_push_value(L, labels);
  return 1;
}

static int read_sample(lua_State *L) {
  const md_dataset *dataset = check_dataset(L);
  int64_t index = check_index(L, dataset);
  md_value *call = md_lua_new_value(L);
  MD_LUA_TRY(L, NULL, md_dataset_sample(md_lua_context(L), dataset, index, NULL, call));
  return md_lua_take_call(L, call);
}

static int read_item(lua_State *L) {
  const md_dataset *dataset = check_dataset(L);
  md_dataset_item item = md_dataset_item_at(dataset, check_index(L, dataset));
  lua_pushstring(L, item.path);
  lua_pushstring(L, *item.split->name ? item.split->name : NULL);
  return 2;
}

static int list_problems(lua_State *L) {
  const md_dataset_facts *facts = md_dataset_describe(check_dataset(L));
  const md_problem *problems = facts->problems;
  lua_newtable(L);
  for (int64_t i = 0; i < facts->problem_count; i++) {
    lua_createtable(L, 0, 4);
    md_lua_set_text(L, "severity", problems[i].severity == MD_ERROR ? "error" : "warning");
    md_lua_set_text(L, "kind", problems[i].kind);
    md_lua_set_text(L, "message", problems[i].message);
    if (problems[i].sample >= 0) md_lua_set_integer(L, "sample", problems[i].sample + 1);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

// Those that a loader passes on.
static int list_warnings(lua_State *L) {
  const md_dataset_facts *facts = md_dataset_describe(check_dataset(L));
  lua_newtable(L);
  for (int64_t i = 0, count = 0; i < facts->problem_count; i++) {
    if (!facts->problems[i].is_of_layout || facts->problems[i].severity != MD_WARNING) continue;
    lua_pushstring(L, facts->problems[i].message);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

void md_lua_open_dataset(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"open_dataset", open_dataset},      {"dataset_sample", read_sample},
      {"dataset_item", read_item},         {"dataset_problems", list_problems},
      {"dataset_warnings", list_warnings}, {"dataset_of_records", take_records},
      {"dataset_subset", take_subset},     {"dataset_join", join},
      {"dataset_labels", read_labels},     {0}};
  luaL_newmetatable(L, handle_name);
  md_lua_set_finalizer(L);
  lua_pop(L, 1);
  luaL_setfuncs(L, functions, 0);
}
