#include "bindings/engine/module.h"

#include "bindings/engine/interpreter/foreign.h"
#include "bindings/engine/loader/lua_loader.h"
#include "bindings/engine/loader/scripts.h"
#include "bindings/lua/binding.h"

int md_open_module(lua_State *L) {
  luaL_checkversion(L);
  md_lua_open_core(L);
  md_foreign_open(L);
#ifdef MD_DATASETS
  md_lua_state(L)->run_script = md_run_script;
  md_lua_open_loader(L, md_open_module);
#endif
  lua_pop(L, 1);
  return md_lua_open_library(L);
}
