// The C side of md.loader. It is here and not in bindings/lua, since its workers are interpreters.
#ifndef MD_LOADER_LUA_LOADER_H
#define MD_LOADER_LUA_LOADER_H

#include <lua.h>

// Adds its functions to the table "moondog.core", which is on top of the stack.
// `open_module` is what `require "moondog"` calls in the workers.
void md_lua_open_loader(lua_State *L, lua_CFunction open_module);

#endif
