#include "bindings/lua/base/tables.h"

void md_lua_set_text(lua_State *L, const char *field, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, field);
}

void md_lua_set_flag(lua_State *L, const char *field, bool flag) {
  lua_pushboolean(L, flag);
  lua_setfield(L, -2, field);
}

void md_lua_set_integer(lua_State *L, const char *field, int64_t value) {
  lua_pushinteger(L, value);
  lua_setfield(L, -2, field);
}

void md_lua_set_function(lua_State *L, const char *field, lua_CFunction function) {
  lua_pushcfunction(L, function);
  lua_setfield(L, -2, field);
}

void md_lua_push_integers(lua_State *L, int count, const int64_t *values) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushinteger(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

void md_lua_push_joint_pairs(lua_State *L, int count, const int32_t *joints) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++, joints += 2) {
    md_lua_push_integers(L, 2, (int64_t[]){joints[0] + 1, joints[1] + 1});
    lua_rawseti(L, -2, i + 1);
  }
}

void md_lua_wrap_library(lua_State *L, const char *library_name, const luaL_Reg *wrappers) {
  lua_getglobal(L, library_name);
  for (; wrappers->name; wrappers++) {
    lua_getfield(L, -1, wrappers->name);
    lua_pushcclosure(L, wrappers->func, 1);
    lua_setfield(L, -2, wrappers->name);
  }
  lua_pop(L, 1);
}
