// The Lua binding: tensors, operations and data sets as Lua values. This header is for the rooms above it.
//
// The C functions are collected in one table, the module "moondog.core". The modules in lua/moondog/, which
// are compiled in, build the public library `md` from it. There are four layers, and each file calls only
// those listed before it:
//
//   base/      owners (userdata that free C memory), state (one per interpreter), tables, handles (tensors as
//              userdata), describe, errors, modules (our `require`), arguments, declarations, tracing
//   tensor/    lists (to and from nested tables), methods (the steps common to every method call), then a
//              file for each family of methods and constructors, and last fields (`__index`)
//   parts      values (samples that enter or leave Lua), then the other files of this folder. Each adds its
//              functions to "moondog.core", and none calls another
//   library.c  opens all of the above
//
// A Lua error is a longjmp, which skips any cleanup in C. So a function first creates the userdata that will
// own a resource, then acquires the resource into it, and raises only after that.
#ifndef MD_LUA_BINDING_H
#define MD_LUA_BINDING_H

#include "bindings/lua/base/arguments.h"
#include "bindings/lua/base/modules.h"

// Pushes "moondog.core". The first call builds it, and must come before any use of tensors or
// md_lua_require in this interpreter.
void md_lua_open_core(lua_State *L);
// The names that users may require. The list ends with NULL.
extern const char *const md_lua_public_modules[];
// Has `require` call `open_module` for each of them.
void md_lua_preload(lua_State *L, lua_CFunction open_module);
// Pushes the public module that its first argument names, or else the table `md`. md_open_module is this,
// with the loader's functions added to the core first.
int md_lua_open_library(lua_State *L);

#endif
