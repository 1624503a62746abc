// The parts of the binding, one for each file. Each adds its functions to the table "moondog.core", which is
// on top of the stack. Only library.c calls these.
#ifndef MD_LUA_PARTS_H
#define MD_LUA_PARTS_H

#include "bindings/lua/base/arguments.h"
#include "bindings/lua/base/modules.h"

void md_lua_open_calls(lua_State *L);
void md_lua_open_nans(lua_State *L);
void md_lua_open_placements(lua_State *L);
void md_lua_open_tracing(lua_State *L);
void md_lua_open_sample_fields(lua_State *L);
void md_lua_open_images(lua_State *L);
void md_lua_open_operations(lua_State *L);
void md_lua_open_random(lua_State *L);
void md_lua_open_dataset(lua_State *L);
void md_lua_open_cuda(lua_State *L);
void md_lua_open_limits(lua_State *L);
void md_lua_open_json(lua_State *L);
void md_lua_open_records(lua_State *L);
void md_lua_open_explain(lua_State *L);
void md_lua_open_draw(lua_State *L);

#endif
