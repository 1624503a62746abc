// The globals of a script that is not trusted. They are built up from lists of what is allowed.
#ifndef MD_INTERPRETER_SANDBOX_H
#define MD_INTERPRETER_SANDBOX_H

#include <lua.h>

// In place of luaL_openlibs. moondog's own modules get these globals too, so they cannot reach further than a
// script can, whatever they come to do.
void md_sandbox_open_libraries(lua_State *L);
// Call it once moondog's core is open. It gives the script globals of its own, apart from those of
// moondog's modules, and a `require` that knows only `open_module`.
void md_sandbox_seal(lua_State *L, lua_CFunction open_module);

#endif
