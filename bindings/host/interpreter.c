#include "bindings/host/interpreter.h"

#include <lualib.h>

// Recipes draw from the sample's stream, also when they call math.random.
static void replace_math_random(lua_State *L) {
  md_lua_require(L, "moondog.core");
  lua_getglobal(L, "math");
  lua_getfield(L, -2, "random");
  lua_setfield(L, -2, "random");
  lua_getfield(L, -2, "randomseed");
  lua_setfield(L, -2, "randomseed");
  lua_pop(L, 2);
}

static int open_libraries(lua_State *L) {
  md_interpreter *interpreter = lua_touserdata(L, 1);
  interpreter->context = &md_lua_attach(L, interpreter->heap)->context;
  luaL_openlibs(L);
  replace_math_random(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, luaopen_moondog);
  lua_setfield(L, -2, "moondog");
  return 0;
}

md_status md_interpreter_open(md_interpreter *interpreter, const md_heap_options *options) {
  *interpreter = (md_interpreter){.heap = md_heap_new(options)};
  if (interpreter->heap) interpreter->L = lua_newstate(md_heap_resize, interpreter->heap);
  if (interpreter->L) {
    lua_pushcfunction(interpreter->L, open_libraries);
    lua_pushlightuserdata(interpreter->L, interpreter);
    if (lua_pcall(interpreter->L, 1, 0, 0) == LUA_OK) return MD_OK;
  }
  md_interpreter_close(interpreter);
  return MD_ERROR_MEMORY;
}

void md_interpreter_close(md_interpreter *interpreter) {
  if (interpreter->L) lua_close(interpreter->L);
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

md_status md_interpreter_call(md_interpreter *interpreter, int argument_count, int result_count) {
  lua_State *L = interpreter->L;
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
