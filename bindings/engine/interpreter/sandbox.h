// The globals of a script that is not trusted. They are built up from lists of what is allowed.
#ifndef MD_INTERPRETER_SANDBOX_H
#define MD_INTERPRETER_SANDBOX_H

#include <lua.h>

// In place of luaL_openlibs. moondog's own modules get these globals too, so they cannot reach further than a
// script can, whatever they come to do.
void md_sandbox_open_libraries(lua_State *L);
// Call it once moondog's core is open. It parts the script's globals from those of moondog's modules.
void md_sandbox_seal(lua_State *L);

#endif
