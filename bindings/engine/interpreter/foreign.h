// A *foreign* Lua state is one that moondog did not make: a host's own, or that of stock lua5.4. It keeps its
// own math.random, `pairs` and table.sort, so md.trace needs help there to replay what they did.
#ifndef MD_INTERPRETER_FOREIGN_H
#define MD_INTERPRETER_FOREIGN_H

#include <lua.h>

// In a foreign state, adds the table `foreign` to "moondog.core", which is on top of the stack.
// lua/moondog/trace/foreign.lua uses it.
void md_foreign_open(lua_State *L);

#endif
