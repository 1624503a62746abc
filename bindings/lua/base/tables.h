// Shorthands for building Lua tables.
#ifndef MD_LUA_TABLES_H
#define MD_LUA_TABLES_H

#include <lauxlib.h>
#include <stdbool.h>
#include <stdint.h>

// These set a field of the table on top of the stack. A NULL `text` is nil.
void md_lua_set_text(lua_State *L, const char *field, const char *text);
void md_lua_set_flag(lua_State *L, const char *field, bool flag);
void md_lua_set_integer(lua_State *L, const char *field, int64_t value);
void md_lua_set_function(lua_State *L, const char *field, lua_CFunction function);

void md_lua_push_integers(lua_State *L, int count, const int64_t *values);
// Pushes `count` pairs of 0-based keypoint indices as a list of 1-based pairs.
void md_lua_push_joint_pairs(lua_State *L, int count, const int32_t *joints);

// Replaces functions of a global library. Each wrapper gets the function that it replaces as its upvalue.
void md_lua_wrap_library(lua_State *L, const char *library_name, const luaL_Reg *wrappers);

#endif
