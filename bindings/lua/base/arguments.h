// Checks and reads the arguments of a call: positional ones, then named ones from a trailing table.
#ifndef MD_LUA_ARGUMENTS_H
#define MD_LUA_ARGUMENTS_H

#include "bindings/lua/base/errors.h"
#include "runtime/ops/parameter.h"

// Creates `core.type_names`, which md.define_type extends and md_lua_is_named reads.
void md_lua_open_arguments(lua_State *L);

// Raises unless the value is a tensor whose shape and dtype are valid for its type.
md_tensor *md_lua_check_tensor(lua_State *L, int index, const char *who);
// Raises unless the value is a tensor.
md_tensor *md_lua_check_any_tensor(lua_State *L, int index, const char *who);

typedef struct md_lua_arguments {
  md_argument values[MD_MAX_PARAMETERS];
  int pooled;
  double pool[64]; // short lists; longer ones are left on the Lua stack
} md_lua_arguments;

// Reads the stack from index `first` to the top. `parameters` is NULL, or ends with an entry whose name is
// NULL. It may push values, which must stay on the stack for as long as `out` is used.
void md_lua_read_arguments(lua_State *L, const char *who, int first, const md_parameter *parameters,
                           md_lua_arguments *out);
// Reads the one value at `index` into `out->values[slot]`. Set `out->pooled` to 0 before the first call.
void md_lua_read_argument(lua_State *L, const char *who, int index, const md_parameter *parameter,
                          md_lua_arguments *out, int slot);

// Whether the value is a table of named arguments: one with no metatable and a string key. Type names and
// `others` do not count, since they are the keys of a per-type value such as `fill`.
bool md_lua_is_named(lua_State *L, int index);

// These push static parameters as the declarations that lua/moondog/args/init.lua uses: one, or a list.
void md_lua_push_declaration(lua_State *L, const md_parameter *parameter);
void md_lua_push_declarations(lua_State *L, const md_parameter *parameters);

#endif
