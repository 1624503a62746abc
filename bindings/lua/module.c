// Opens the library: the C functions, and the Lua modules that are compiled in.
#include "bindings/lua/embedded.h"
#include "bindings/lua/parts.h"

#include <string.h>

// clang-format off
static void (*const parts[])(lua_State *L) = {
    md_lua_open_errors,
    md_lua_open_calls,
    md_lua_open_tensor,
    md_lua_open_methods,
    md_lua_open_lists,
    md_lua_open_polygons,
    md_lua_open_types,
    md_lua_open_images,
    md_lua_open_tensor_files,
    md_lua_open_operations,
    md_lua_open_random,
    md_lua_open_dataset,
    md_lua_open_cuda,
    md_lua_open_limits,
    md_lua_open_tracing,
    md_lua_open_json,
    md_lua_open_explain,
    md_lua_open_draw,
    NULL,
};
// clang-format on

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
  lua_pushcfunction(L, require_own);
  lua_setfield(L, -2, "require");
}

static void open_core(lua_State *L) {
  md_lua_attach(L, NULL);
  push_environment(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &environment_key);
  lua_newtable(L);
  lua_newtable(L);
  lua_pushliteral(L, MD_VERSION);
  lua_setfield(L, -2, "version");
  for (int i = 0; parts[i]; i++) parts[i](L);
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
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &modules_key) == LUA_TNIL) {
    lua_pop(L, 1);
    open_core(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &modules_key);
  }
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

int md_lua_open_library(lua_State *L) {
  md_lua_require(L, "moondog");
  if (md_lua_state(L)->is_generational)
    lua_gc(L, LUA_GCGEN, 0, 0); // only now, since loading makes little garbage
  return 1;
}
