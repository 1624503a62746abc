// Data sets as Lua values. Only builds with data sets have these functions.
#ifndef MD_LUA_DATASET_H
#define MD_LUA_DATASET_H

#include "bindings/lua/base/errors.h"
#include "runtime/data/dataset.h"

// Pushes a table with the fields of md.dataset's result: `kind`, `classes`, `skeleton` ... May raise.
void md_lua_push_dataset_facts(lua_State *L, const md_dataset_facts *facts);
// Pushes the owner of a data set, which is still NULL.
md_dataset **md_lua_new_dataset_handle(lua_State *L);
// Replaces the owner on top of the stack, which holds `dataset`, by an md.dataset. Returns 1.
int md_lua_adopt_dataset(lua_State *L, const md_dataset *dataset);

#endif
