// Replaces dataset.c and json.c in a build without data sets.
#include "bindings/lua/parts.h"

static int open_dataset(lua_State *L) {
  md_lua_error(L, "dataset: this moondog was built without data sets (the CMake option MOONDOG_DATASETS)");
}

static int read_json(lua_State *L) {
  md_lua_error(L, "%s: this moondog was built without its JSON reader (the CMake option MOONDOG_DATASETS)",
               luaL_checkstring(L, 1));
}

void md_lua_open_dataset(lua_State *L) {
  md_lua_set_function(L, "open_dataset", open_dataset);
  md_lua_set_function(L, "open_split", open_dataset); // where md.loader begins
}

void md_lua_open_json(lua_State *L) { md_lua_set_function(L, "read_json", read_json); }
