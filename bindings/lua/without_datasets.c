// Replaces dataset.c, json.c and records.c in a build without data sets.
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
  md_lua_set_function(L, "dataset_of_records", open_dataset);
  md_lua_set_function(L, "open_split", open_dataset); // where md.loader begins
}

void md_lua_open_json(lua_State *L) { md_lua_set_function(L, "read_json", read_json); }

// Every function of the table "moondog.core".records fails.
static int find_stand_in(lua_State *L) {
  lua_pushcfunction(L, open_dataset);
  return 1;
}

void md_lua_open_records(lua_State *L) {
  lua_newtable(L);
  lua_newtable(L);
  md_lua_set_function(L, "__index", find_stand_in);
  lua_setmetatable(L, -2);
  lua_setfield(L, -2, "records");
}
