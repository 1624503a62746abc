#include "bindings/lua/base/handles.h"

#include "runtime/core/range.h"

static const char class_key = 0;

static void release(void *tensor) { md_tensor_release(tensor); }

md_tensor *md_lua_new_tensor(lua_State *L) {
  md_lua_pace_collector(L);
  md_tensor *tensor = md_lua_new_owner(L, sizeof *tensor, release);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &class_key);
  lua_setmetatable(L, -2);
  return tensor;
}

md_tensor *md_lua_to_tensor(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &class_key);
  bool is_tensor = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  md_tensor *tensor = lua_touserdata(L, index);
  if (!is_tensor || !tensor->storage) return NULL; // no storage: finalized, then resurrected
  md_tensor_catch_up(tensor);
  return tensor;
}

void md_lua_push_tensor_class(lua_State *L) { lua_rawgetp(L, LUA_REGISTRYINDEX, &class_key); }

void md_lua_open_handles(lua_State *L) {
  lua_newtable(L);
  md_lua_set_text(L, "__name", "moondog.Tensor");
  md_lua_set_text(L, "__metatable", "moondog.Tensor"); // or a script could call __gc itself
  md_lua_set_finalizer(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &class_key);
}
