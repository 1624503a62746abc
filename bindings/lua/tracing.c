// The C side of md.trace. lua/moondog/trace/ has the rest.
#include "bindings/lua/parts.h"
#include "runtime/core/file.h"
#include "runtime/os/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int settle(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  if (tensor) MD_LUA_TRY(L, NULL, md_tensor_settle(md_lua_context(L), tensor));
  return 0;
}

static int seconds(lua_State *L) {
  lua_pushnumber(L, md_seconds());
  return 1;
}

// The state of the random stream, as text, since JSON's numbers do not hold 64 bits.
static int stream(lua_State *L) {
  const md_random *random = &md_lua_context(L)->random;
  char text[40];
  snprintf(text, sizeof text, "%" PRIx64 ":%" PRIx64, random->key, random->counter);
  lua_pushstring(L, text);
  return 1;
}

static int set_stream(lua_State *L) {
  char *rest;
  uint64_t key = strtoull(luaL_checkstring(L, 1), &rest, 16);
  luaL_argcheck(L, *rest == ':', 1, "no state of a stream");
  md_lua_context(L)->random = (md_random){key, strtoull(rest + 1, NULL, 16)};
  return 0;
}

// (path, text)
static int write_trace(lua_State *L) {
  size_t size;
  const char *path = luaL_checkstring(L, 1), *text = luaL_checklstring(L, 2, &size);
  MD_LUA_TRY(L, "save", md_file_write(md_lua_context(L), path, text, size));
  return 0;
}

void md_lua_open_tracing(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"settle", settle},         {"seconds", seconds},         {"stream", stream},
      {"set_stream", set_stream}, {"write_trace", write_trace}, {0},
  };
  luaL_setfuncs(L, functions, 0);
}
