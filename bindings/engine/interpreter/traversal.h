// `next` and `pairs` in an order that is the same in every run. Lua's own follow the hashes of the keys,
// which it takes from addresses and the clock.
//
// The order is: positive integers, other numbers, strings by their bytes, false, true, and then objects in
// the order in which they were made (serials.h).
#ifndef MD_INTERPRETER_TRAVERSAL_H
#define MD_INTERPRETER_TRAVERSAL_H

#include <lua.h>

// Sets `next` and `pairs` in the table on top of the stack. Call it once for a state, while the global `next`
// is Lua's own.
void md_traversal_open(lua_State *L);

// Call it before each sample, so that the order in a scratch table does not depend on the samples that the
// same worker happened to make earlier.
void md_traversal_restart(lua_State *L);

#endif
