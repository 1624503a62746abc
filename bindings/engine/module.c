// What `require "moondog"` calls, in our own interpreters and in a host's.
#include "bindings/engine/interpreter/interpreter.h"
#include "bindings/engine/loader/lua_loader.h"

int luaopen_moondog(lua_State *L) {
  luaL_checkversion(L);
#ifdef MD_DATASETS
  md_lua_require(L, "moondog.core");
  md_lua_open_loader(L);
  lua_pop(L, 1);
#endif
  md_lua_open_library(L);
  return 1;
}
