// The families of tensor methods and constructors, one for each file. Each is opened with the table
// "moondog.core" on top of the stack, after md_lua_open_methods.
#ifndef MD_LUA_FAMILIES_H
#define MD_LUA_FAMILIES_H

#include "bindings/lua/tensor/methods.h"

void md_lua_open_tensor_fields(lua_State *L);
void md_lua_open_tensor_arithmetic(lua_State *L);
void md_lua_open_tensor_convert(lua_State *L);
void md_lua_open_tensor_create(lua_State *L);
void md_lua_open_tensor_effects(lua_State *L);
void md_lua_open_tensor_index(lua_State *L);
void md_lua_open_tensor_reduce(lua_State *L);
void md_lua_open_tensor_shape(lua_State *L);
void md_lua_open_tensor_files(lua_State *L);
void md_lua_open_polygons(lua_State *L);
void md_lua_open_types(lua_State *L);

// The __index of tensors, for keys other than strings.
int md_lua_index_tensor(lua_State *L);

#endif
