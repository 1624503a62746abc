// The host's steps: registering them, and calling them from Lua as `host.NAME`.
#include "bindings/host/runtime.h"
#include "bindings/lua/values.h"

static md_host_step *find_step(const mdog_runtime *runtime, const char *name) {
  for (size_t i = 0; i < runtime->step_count; i++)
    if (strcmp(runtime->steps[i].name, name) == 0) return &runtime->steps[i];
  return NULL;
}

static md_host_step *add_step(mdog_runtime *runtime, const char *name) {
  md_host_step *steps = md_grow(&runtime->own, runtime->steps, runtime->step_count + 1, sizeof *steps);
  if (!steps) return NULL;
  runtime->steps = steps;
  steps[runtime->step_count].name = md_copy_text(&runtime->own, name, strlen(name));
  return steps[runtime->step_count].name ? &steps[runtime->step_count++] : NULL;
}

mdog_status mdog_register_step(mdog_runtime *runtime, const char *name, mdog_step step, void *user,
                               mdog_error *error) {
  if (!name || !*name || !step)
    return md_report(error, MD_ERROR_ARGUMENT, "mdog_register_step: a step needs a name and a function",
                     NULL);
  mdog_status status = md_runtime_lock(runtime, error);
  if (status != MDOG_OK) return status;
  md_host_step *entry = find_step(runtime, name);
  if (!entry) entry = add_step(runtime, name);
  if (entry) *entry = (md_host_step){entry->name, step, user};
  else status = md_report(error, MD_ERROR_MEMORY, runtime->own.message, NULL);
  md_runtime_unlock(runtime);
  return status;
}

// Free of Lua, so that no error can jump over the samples. It replaces `values` by the step's results.
static md_status run_step(md_context *context, const md_host_step *step, md_value *values) {
  mdog_sample arguments, results;
  md_sample_init(&arguments, context);
  md_sample_init(&results, context);
  arguments.values = *values;
  arguments.copies = results.copies = true; // a step may lend memory that is gone when it returns

  mdog_error error;
  error.message[0] = '\0';
  mdog_status status = step->run(step->user, &arguments, &results, &error);
  mdog_sample *given = results.values.length > 0 || results.status != MD_OK ? &results : &arguments;
  if (status == MDOG_OK) status = mdog_sample_check(given, &error);
  if (status == MDOG_OK && !md_value_is_list(&given->values))
    status = md_report(&error, MD_ERROR_ARGUMENT, "results have no keys: add them with NULL", NULL);
  if (status != MDOG_OK)
    md_set_message(context, "%.900s",
                   error.message[0] ? error.message : "the step failed, and gave no message");

  *values = given->values;
  given->values = md_table();
  md_sample_release(&arguments);
  md_sample_release(&results);
  return (unsigned)status <= MDOG_ERROR_DEVICE ? (md_status)status : MD_ERROR_SCRIPT;
}

// The host may have moved anything in place, and no record shows it.
static void forget_placements(md_value *value) {
  if (value->kind == MD_VALUE_TENSOR) value->tensor->placement.origin = 0;
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    forget_placements(&value->entries[i].value);
}

// Upvalues: the runtime, the step's position, and "host.NAME".
static int call_step(lua_State *L) {
  const mdog_runtime *runtime = lua_touserdata(L, lua_upvalueindex(1));
  const md_host_step *step = &runtime->steps[lua_tointeger(L, lua_upvalueindex(2))];
  const char *who = lua_tostring(L, lua_upvalueindex(3));
  int count = lua_gettop(L);
  md_value *values = md_lua_new_value(L);
  md_lua_to_call(L, 1, count, values);
  MD_LUA_TRY(L, who, md_value_export(md_lua_context(L), values));
  md_status status = run_step(md_lua_context(L), step, values);
  if (status != MD_OK) md_lua_raise(L, who, status);
  forget_placements(values);
  return md_lua_take_call(L, values);
}

static _Noreturn void refuse_name(lua_State *L, const mdog_runtime *runtime, const char *name) {
  luaL_Buffer known;
  luaL_buffinit(L, &known);
  for (size_t i = 0; i < runtime->step_count; i++) {
    luaL_addstring(&known, i ? ", " : "");
    luaL_addstring(&known, runtime->steps[i].name);
  }
  luaL_pushresult(&known);
  md_lua_error(L, "host.%s does not exist. The host has registered: %s", name,
               runtime->step_count ? lua_tostring(L, -1) : "no steps");
}

static int index_host(lua_State *L) {
  mdog_runtime *runtime = lua_touserdata(L, lua_upvalueindex(1));
  const char *name = luaL_checkstring(L, 2);
  const md_host_step *step = find_step(runtime, name);
  if (!step) refuse_name(L, runtime, name);
  lua_pushlightuserdata(L, runtime);
  lua_pushinteger(L, step - runtime->steps);
  lua_pushfstring(L, "host.%s", name);
  lua_pushcclosure(L, call_step, 3);
  return 1;
}

int md_open_host_steps(lua_State *L) {
  lua_newtable(L);
  lua_newtable(L);
  lua_pushvalue(L, 1);
  lua_pushcclosure(L, index_host, 1);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
  lua_setglobal(L, "host");
  return 0;
}
