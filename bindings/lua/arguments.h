// Reads the arguments of a call: by position, and then by name from a last table.
#ifndef MD_LUA_ARGUMENTS_H
#define MD_LUA_ARGUMENTS_H

#include "bindings/lua/binding.h"
#include "runtime/ops/parameter.h"

typedef struct md_lua_arguments {
  md_argument values[MD_MAX_PARAMETERS];
  int pooled;
  double pool[64]; // short lists; longer ones are left on the Lua stack
} md_lua_arguments;

// Reads from the stack's index `first` to its top. `parameters` ends with a nameless one, and may be NULL.
// It may push values, which must stay for as long as `out` is used.
void md_lua_read_arguments(lua_State *L, const char *who, int first, const md_parameter *parameters,
                           md_lua_arguments *out);
// The same for the one value at `index`, into `out->values[slot]`. `out->pooled` starts at 0.
void md_lua_read_argument(lua_State *L, const char *who, int index, const md_parameter *parameter,
                          md_lua_arguments *out, int slot);

// Pushes `parameters`, which are static, as the list of declarations that lua/moondog/args/init.lua uses.
void md_lua_push_declarations(lua_State *L, const md_parameter *parameters);

// A table without a metatable that has string keys other than type names and `others`.
bool md_lua_is_named(lua_State *L, int index);

#endif
