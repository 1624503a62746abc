#include "bindings/engine/interpreter/interpreter.h"

#include "bindings/engine/interpreter/sandbox.h"
#include "bindings/engine/interpreter/sort.h"
#include "bindings/engine/interpreter/traversal.h"
#include "bindings/engine/interpreter/watch.h"

#include <lualib.h>
#include <string.h>

enum { SANDBOX_BUDGET = 1 << 30 };

// Recipes draw from the sample's stream, also when they call math.random.
static void replace_math_random(lua_State *L) {
  md_lua_open_core(L);
  lua_getglobal(L, "math");
  lua_getfield(L, -2, "random");
  lua_setfield(L, -2, "random");
  lua_getfield(L, -2, "randomseed");
  lua_setfield(L, -2, "randomseed");
  lua_pop(L, 2);
}

// moondog's modules have taken their globals by now, and so keep Lua's `next`.
static void replace_table_order(lua_State *L) {
  lua_pushglobaltable(L);
  md_traversal_open(L);
  lua_getfield(L, -1, "table");
  md_lua_set_function(L, "sort", md_stable_sort);
  lua_pop(L, 2);
}

// Upvalue: a copy of the options.
static int log_values(lua_State *L) {
  const md_interpreter_options *options = lua_touserdata(L, lua_upvalueindex(1));
  int count = lua_gettop(L);
  luaL_Buffer line;
  luaL_buffinit(L, &line);
  for (int i = 1; i <= count; i++) {
    if (i > 1) luaL_addchar(&line, '\t');
    luaL_tolstring(L, i, NULL);
    luaL_addvalue(&line);
  }
  luaL_pushresult(&line);
  options->log(options->log_user, lua_tostring(L, -1));
  return 0;
}

static void replace_print(lua_State *L, const md_interpreter_options *options) {
  *(md_interpreter_options *)lua_newuserdatauv(L, sizeof *options, 0) = *options;
  lua_pushcclosure(L, log_values, 1);
  lua_pushvalue(L, -1);
  lua_setglobal(L, "print");
  lua_setglobal(L, "warn");
}

static int refuse_exit(lua_State *L) {
  md_lua_error(L, "os.exit: a recipe cannot end its host. Raise an error instead");
}

static void open_standard_libraries(lua_State *L, const md_interpreter_options *options) {
  luaL_openlibs(L);
  md_lua_preload(L, options->open_module);
  if (!options->guest) return;
  lua_getglobal(L, "os");
  md_lua_set_function(L, "exit", refuse_exit);
}

static int open_libraries(lua_State *L) {
  md_interpreter *interpreter = lua_touserdata(L, 1);
  const md_interpreter_options *options = lua_touserdata(L, 2);
  md_serials_open(L);
  interpreter->context = &md_lua_attach(L, interpreter->heap)->context;
  md_lua_state(L)->is_generational = true;
  interpreter->context->sandboxed = options->sandbox;
  md_context_set_limits(interpreter->context, &options->limits);
  md_watch_open(L, options);
  if (options->sandbox) md_sandbox_open_libraries(L);
  else open_standard_libraries(L, options);
  if (options->log) replace_print(L, options);
  replace_math_random(L);
  replace_table_order(L);
  if (options->sandbox) md_sandbox_seal(L, options->open_module);
  return 0;
}

md_heap *md_interpreter_heap(const md_interpreter_options *options) {
  if (options->heap) return md_heap_retain(options->heap);
  md_heap_options memory = options->memory;
  if (options->sandbox && !memory.budget) memory.budget = SANDBOX_BUDGET;
  return md_heap_new(&memory);
}

md_status md_interpreter_open(md_interpreter *interpreter, const md_interpreter_options *options) {
  md_interpreter_options chosen = options ? *options : (md_interpreter_options){0};
  if (!chosen.open_module) chosen.open_module = md_lua_open_library;
  *interpreter = (md_interpreter){.heap = md_interpreter_heap(&chosen)};
  if (interpreter->heap) interpreter->serials = md_heap_alloc(interpreter->heap, sizeof(md_serials));
  if (interpreter->serials) {
    *interpreter->serials = (md_serials){md_lua_allocate, interpreter->heap};
    interpreter->L = md_lua_new_state(interpreter->heap, md_serials_allocate, interpreter->serials);
  }
  if (interpreter->L) {
    lua_pushcfunction(interpreter->L, open_libraries);
    lua_pushlightuserdata(interpreter->L, interpreter);
    lua_pushlightuserdata(interpreter->L, &chosen);
    if (lua_pcall(interpreter->L, 2, 0, 0) == LUA_OK) return MD_OK;
  }
  md_interpreter_close(interpreter);
  return MD_ERROR_MEMORY;
}

void md_interpreter_close(md_interpreter *interpreter) {
  if (interpreter->L) lua_close(interpreter->L);
  md_free(interpreter->serials);
  md_heap_release(interpreter->heap);
  *interpreter = (md_interpreter){0};
}

static int handle_error(lua_State *L) {
  md_lua_note_error(L);
  if (lua_type(L, 1) == LUA_TSTRING) return 1;
  if (!luaL_callmeta(L, 1, "__tostring") || lua_type(L, -1) != LUA_TSTRING)
    lua_pushfstring(L, "error raised with %s", md_lua_describe(L, 1).text);
  return 1;
}

static md_status call(lua_State *L, int argument_count, int result_count) {
  md_lua *state = md_lua_state(L);
  state->raised = MD_OK;
  int handler = lua_gettop(L) - argument_count;
  lua_pushcfunction(L, handle_error);
  lua_insert(L, handler);
  int result = lua_pcall(L, argument_count, result_count, handler);
  lua_remove(L, handler);
  if (result == LUA_OK) return MD_OK;
  if (result == LUA_ERRRUN) md_lua_push_traceback(L);
  else lua_pushnil(L);
  if (result == LUA_ERRMEM) return MD_ERROR_MEMORY;
  return state->raised == MD_OK || state->raised == MD_ERROR_ARGUMENT ? MD_ERROR_SCRIPT : state->raised;
}

// A script may have caught the error of a stop and returned at once, or raised another in its place.
static int raise_stop(lua_State *L) {
  lua_pushstring(L, md_watch_stop(L));
  return lua_error(L);
}

md_status md_interpreter_call(md_interpreter *interpreter, int argument_count, int result_count) {
  lua_State *L = interpreter->L;
  int base = lua_gettop(L) - argument_count - 1;
  md_watch_enter(L);
  md_status status = call(L, argument_count, result_count);
  if (md_watch_stop(L) && status != MD_ERROR_INTERRUPTED) {
    lua_settop(L, base);
    lua_pushcfunction(L, raise_stop);
    call(L, 0, 0);
    status = MD_ERROR_INTERRUPTED;
  }
  md_watch_leave(L);
  return status;
}

md_status md_interpreter_run(md_interpreter *interpreter, lua_CFunction function, void *user) {
  lua_pushcfunction(interpreter->L, function);
  lua_pushlightuserdata(interpreter->L, user);
  return md_interpreter_call(interpreter, 1, 0);
}

md_status md_interpreter_run_apart(md_context *context, lua_CFunction function, void *user) {
  md_interpreter own;
  if (md_interpreter_open(&own, NULL) != MD_OK) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  md_status status = md_interpreter_run(&own, function, user);
  if (status != MD_OK) md_set_message(context, "%s", lua_tostring(own.L, -2));
  md_interpreter_close(&own);
  return status;
}

int md_interpreter_compile_file(lua_State *L, const char *source, size_t size, const char *chunk_name) {
  const char *end = source + size;
  if (size >= 3 && memcmp(source, "\xEF\xBB\xBF", 3) == 0) source += 3;
  if (source < end && *source == '#')
    while (source < end && *source != '\n') source++;
  return md_watch_compile(L, source, (size_t)(end - source), chunk_name);
}
