// Converts between tensors and nested Lua lists.
#ifndef MD_LUA_LISTS_H
#define MD_LUA_LISTS_H

#include "bindings/lua/base/arguments.h"

// Pushes a plain tensor made from the number, boolean or nested lists at `index`. A `dtype` of MD_DTYPE_COUNT
// infers it: float32 if there is a float or no element at all, else int64 if there is an integer, else bool.
md_tensor *md_lua_tensor_from_lists(lua_State *L, const char *who, int index, md_dtype dtype);
// Pushes one element as a number or a boolean.
void md_lua_push_element(lua_State *L, md_dtype dtype, const void *element);
// The method t:tolist().
int md_lua_to_list(lua_State *L);

#endif
