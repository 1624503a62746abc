// Data sets as Lua values. Only builds with data sets have these functions.
#ifndef MD_LUA_DATASET_H
#define MD_LUA_DATASET_H

#include "bindings/lua/base/errors.h"
#include "runtime/data/dataset.h"

// Pushes a table with the fields of md.dataset's result: `kind`, `classes`, `skeleton` ... May raise.
void md_lua_push_dataset_facts(lua_State *L, const md_dataset_facts *facts);
// Pushes what md.dataset gives, for one that is open already, and retains it. May raise.
void md_lua_push_dataset(lua_State *L, md_dataset *dataset);

#endif
