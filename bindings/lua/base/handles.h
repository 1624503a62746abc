// Handles: the userdata that hold tensors. tensor/ fills their metatable.
#ifndef MD_LUA_HANDLES_H
#define MD_LUA_HANDLES_H

#include "bindings/lua/base/state.h"
#include "bindings/lua/base/tables.h"

void md_lua_open_handles(lua_State *L);
// Pushes the metatable of tensors.
void md_lua_push_tensor_class(lua_State *L);
// Pushes an empty tensor for the caller to fill. It must not reach Lua code while it is empty.
md_tensor *md_lua_new_tensor(lua_State *L);
// NULL if the value is not a tensor.
md_tensor *md_lua_to_tensor(lua_State *L, int index);

#endif
