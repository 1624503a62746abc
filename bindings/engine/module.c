#include "bindings/engine/module.h"

#include "bindings/engine/loader/lua_loader.h"
#include "bindings/lua/binding.h"

int md_open_module(lua_State *L) {
  luaL_checkversion(L);
#ifdef MD_DATASETS
  md_lua_open_core(L);
  md_lua_open_loader(L, md_open_module);
  lua_pop(L, 1);
#endif
  return md_lua_open_library(L);
}
