// The sandbox's string.find, match, gmatch and gsub. Lua's matcher runs no hook, and backtracks without
// bound. So each of these first walks the search as Lua would, only to count its steps, and refuses one that
// takes too many. The results come from Lua's own function, which is the upvalue.
#ifndef MD_INTERPRETER_PATTERNS_H
#define MD_INTERPRETER_PATTERNS_H

#include <lua.h>

int md_guard_find(lua_State *L);
int md_guard_match(lua_State *L);
int md_guard_gmatch(lua_State *L);
int md_guard_gsub(lua_State *L);

#endif
