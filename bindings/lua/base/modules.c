#include "bindings/lua/base/modules.h"

#include <string.h>

static const char modules_key = 0;
static const char environment_key = 0;

static int require_own(lua_State *L) {
  md_lua_require(L, luaL_checkstring(L, 1));
  return 1;
}

// Our modules see the globals as they were when the library was opened, so a sandbox that takes names away
// afterwards does not break them, and their `require` finds only each other.
static void push_environment(lua_State *L) {
  lua_newtable(L);
  lua_pushglobaltable(L);
  for (lua_pushnil(L); lua_next(L, -2);) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, -5);
  }
  lua_pop(L, 1);
  md_lua_set_function(L, "require", require_own);
}

void md_lua_open_modules(lua_State *L) {
  push_environment(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &environment_key);
  lua_newtable(L);
  lua_insert(L, -2);
  lua_setfield(L, -2, "moondog.core");
  lua_rawsetp(L, LUA_REGISTRYINDEX, &modules_key);
}

const md_embedded *md_find_embedded(const char *name) {
  for (const md_embedded *file = md_embedded_files; file->name; file++)
    if (strcmp(file->name, name) == 0) return file;
  return NULL;
}

void md_lua_require(lua_State *L, const char *name) {
  luaL_checkstack(L, 8, NULL);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &modules_key);
  if (lua_getfield(L, -1, name) == LUA_TNIL) {
    lua_pop(L, 1);
    const md_embedded *module = md_find_embedded(name);
    if (!module) md_lua_error(L, "this build of moondog has no module %s", name);
    if (luaL_loadbufferx(L, (const char *)module->code, module->size, name, "b") != LUA_OK) lua_error(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &environment_key);
    lua_setupvalue(L, -2, 1);
    lua_call(L, 0, 1);
    if (lua_isnil(L, -1)) {
      lua_pushboolean(L, true);
      lua_replace(L, -2);
    }
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, name);
  }
  lua_remove(L, -2);
}
