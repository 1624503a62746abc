// Tells the trace that is being recorded how each tensor is made from others, so that it can follow a
// picture's geometry through any code. Call md_lua_trace_* only while md_lua.is_traced, with the result on
// top of the stack and the arguments at its bottom.
#ifndef MD_LUA_TRACING_H
#define MD_LUA_TRACING_H

#include "bindings/lua/base/arguments.h"
#include "runtime/ops/operation.h"

void md_lua_open_tracing(lua_State *L);
void md_lua_trace_operation(lua_State *L, const md_operation *operation, const md_argument *arguments);
void md_lua_trace_method(lua_State *L, const char *name);

#endif
