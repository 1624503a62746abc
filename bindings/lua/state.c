#include "bindings/lua/binding.h"

static const char state_key = 0;

static int release_state(lua_State *L) {
  md_context_release(&((md_lua *)lua_touserdata(L, 1))->context);
  return 0;
}

md_lua *md_lua_state(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &state_key);
  md_lua *state = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return state;
}

md_lua *md_lua_attach(lua_State *L, md_heap *heap) {
  md_lua *state = md_lua_state(L);
  if (state) return state;
  state = lua_newuserdatauv(L, sizeof *state, 0);
  *state = (md_lua){0};
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, release_state);
  lua_setfield(L, -2, "__gc");
  lua_setmetatable(L, -2);
  if (heap) md_context_init_on(&state->context, heap);
  else if (md_context_init(&state->context, NULL) != MD_OK) luaL_error(L, "%s", state->context.message);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &state_key);
  return state;
}
