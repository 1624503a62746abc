// The parts of the binding. Each adds its functions to the table "moondog.core", which is on top of the
// stack.
#ifndef MD_LUA_PARTS_H
#define MD_LUA_PARTS_H

#include "bindings/lua/binding.h"

void md_lua_open_errors(lua_State *L);
void md_lua_open_calls(lua_State *L);
void md_lua_open_tensor(lua_State *L);
void md_lua_open_methods(lua_State *L);
void md_lua_open_tensor_arithmetic(lua_State *L);
void md_lua_open_tensor_convert(lua_State *L);
void md_lua_open_tensor_create(lua_State *L);
void md_lua_open_tensor_index(lua_State *L);
void md_lua_open_tensor_reduce(lua_State *L);
void md_lua_open_tensor_shape(lua_State *L);
void md_lua_open_lists(lua_State *L);
void md_lua_open_polygons(lua_State *L);
void md_lua_open_types(lua_State *L);
void md_lua_open_images(lua_State *L);
void md_lua_open_tensor_files(lua_State *L);
void md_lua_open_operations(lua_State *L);
void md_lua_open_random(lua_State *L);
void md_lua_open_dataset(lua_State *L);
void md_lua_open_cuda(lua_State *L);
void md_lua_open_limits(lua_State *L);
void md_lua_open_tracing(lua_State *L);
void md_lua_open_json(lua_State *L);
void md_lua_open_explain(lua_State *L);
void md_lua_open_draw(lua_State *L);

#endif
