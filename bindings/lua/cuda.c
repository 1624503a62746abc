// The C side of md.cuda.
#include "bindings/lua/parts.h"
#include "runtime/device/location.h"

// () -> the number of usable GPUs, and the reason if there is none.
static int device_count(lua_State *L) {
  md_context *context = md_lua_context(L);
  int count;
  bool available = md_check_access(context, "cuda") == MD_OK && md_device_count(context, &count) == MD_OK;
  lua_pushinteger(L, available ? count : 0);
  lua_pushstring(L, available ? NULL : context->message);
  return 2;
}

void md_lua_open_cuda(lua_State *L) {
  luaL_setfuncs(L, (const luaL_Reg[]){{"device_count", device_count}, {0}}, 0);
}
