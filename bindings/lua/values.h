// Converts between Lua values and md_value. Both directions may raise.
#ifndef MD_LUA_VALUES_H
#define MD_LUA_VALUES_H

#include "bindings/lua/base/errors.h"
#include "runtime/core/value.h"

// Pushes a userdata that owns a nil md_value and releases it when it is collected. Acquire into it before
// anything that may raise; to keep the contents, move them out and leave nil.
md_value *md_lua_new_value(lua_State *L);

// Tensors are pushed as copy-on-write clones.
void md_lua_push_value(lua_State *L, const md_value *value);
// Pushes the values of the list `call`, and returns their number.
int md_lua_push_call(lua_State *L, const md_value *call);
// The same, and releases `call`, so that writing to a tensor need not copy it.
int md_lua_take_call(lua_State *L, md_value *call);

// Fills `out`, which must be nil, and which the caller must release even if this raises. Keys come in a fixed
// order: the list part, then booleans, numbers and strings, each ascending. Tensors become copy-on-write
// clones, and pending plans are not run. A function, or a table that contains itself, is an error.
void md_lua_to_value(lua_State *L, int index, md_value *out);
// The same for the `count` values from the index `first` on, as a list.
void md_lua_to_call(lua_State *L, int first, int count, md_value *out);

#endif
