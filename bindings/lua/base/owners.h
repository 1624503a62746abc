// Owners: userdata that hold memory outside Lua. Each is released exactly once, even if Lua has no memory or
// stack left to call its finalizer.
#ifndef MD_LUA_OWNERS_H
#define MD_LUA_OWNERS_H

#include "runtime/core/tensor.h"

#include <lauxlib.h>
#include <lua.h>

void md_lua_open_owners(lua_State *L);
// Pushes a userdata of `size` zero bytes. Give it a metatable with the finalizer before anything can raise.
void *md_lua_new_owner(lua_State *L, size_t size, void (*release)(void *owned));
// Sets `__gc` in the metatable on top of the stack.
void md_lua_set_finalizer(lua_State *L);
// Gives the owner on top of the stack a metatable that has only `__gc`.
void md_lua_give_finalizer(lua_State *L);
// A lua_Alloc over an md_heap. It releases the owners whose finalizers Lua has skipped.
void *md_lua_allocate(void *heap, void *block, size_t old_size, size_t new_size);
// A new Lua state with no libraries opened, or NULL if memory runs out. `allocate` must take its memory from
// md_lua_allocate on `heap`.
lua_State *md_lua_new_state(md_heap *heap, lua_Alloc allocate, void *user);

#endif
