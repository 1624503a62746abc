#include "bindings/engine/interpreter/foreign.h"

#include "bindings/engine/interpreter/serials.h"
#include "bindings/engine/interpreter/sort.h"
#include "bindings/engine/interpreter/traversal.h"
#include "bindings/lua/binding.h"
#include "runtime/core/numbers.h"

#include <string.h>

enum { GENERATOR_SIZE = 32 };

// Lua's math.random and math.randomseed share the generator's state as their one upvalue. Going to it there
// also reaches a `local random = math.random` from earlier. Pushes nil if the host has replaced both.
static void push_generator(lua_State *L) {
  static const char *const names[] = {"random", "randomseed"};
  int top = lua_gettop(L);
  for (size_t i = 0; i < MD_COUNT(names); i++, lua_settop(L, top)) {
    if (lua_getglobal(L, "math") != LUA_TTABLE) continue;
    lua_getfield(L, -1, names[i]);
    if (!lua_iscfunction(L, -1) || !lua_getupvalue(L, -1, 1)) continue;
    if (lua_type(L, -1) != LUA_TUSERDATA || lua_rawlen(L, -1) != GENERATOR_SIZE) continue;
    lua_replace(L, top + 1);
    lua_settop(L, top + 1);
    return;
  }
  lua_pushnil(L);
}

// (new state or nil) -> the state before, as a string of bytes. The upvalue is the generator.
static int exchange_generator(lua_State *L) {
  char *generator = lua_touserdata(L, lua_upvalueindex(1));
  size_t size;
  const char *state = luaL_optlstring(L, 1, NULL, &size);
  luaL_argcheck(L, !state || size == GENERATOR_SIZE, 1, "no state of a generator");
  if (!generator) return 0;
  lua_pushlstring(L, generator, GENERATOR_SIZE);
  if (state) memcpy(generator, state, GENERATOR_SIZE);
  return 1;
}

static uint64_t hash_bytes(const char *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, bytes + at, MD_MIN(sizeof word, size - at));
    hash = md_random_mix(hash + word + 1);
  }
  return hash;
}

// (string or tensor) -> an integer that stands for its bytes
static int hash(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  size_t size;
  const char *bytes;
  if (tensor) {
    md_tensor *dense = md_lua_new_tensor(L);
    MD_LUA_TRY(L, "trace", md_tensor_dense(md_lua_context(L), tensor, tensor->dtype, dense));
    size = (size_t)(md_tensor_count(dense) * md_dtype_size(dense->dtype));
    bytes = size ? md_tensor_bytes(dense) : "";
  } else {
    bytes = luaL_checklstring(L, 1, &size);
  }
  lua_pushinteger(L, (lua_Integer)hash_bytes(bytes, size));
  return 1;
}

void md_foreign_open(lua_State *L) {
  if (md_has_serials(L)) return;
  luaL_checkstack(L, 8, NULL);
  luaL_getsubtable(L, -1, "foreign");
  md_traversal_open(L);
  luaL_setfuncs(L, (const luaL_Reg[]){{"sort", md_stable_sort}, {"hash", hash}, {0}}, 0);
  lua_pushglobaltable(L);
  lua_setfield(L, -2, "globals");
  push_generator(L);
  lua_pushcclosure(L, exchange_generator, 1);
  lua_setfield(L, -2, "exchange_generator");
  lua_pop(L, 1);
}
