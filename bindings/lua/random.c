// The interpreter's random stream.
#include "bindings/lua/parts.h"

#include <string.h>

static md_random *stream(lua_State *L) { return &md_lua_context(L)->random; }

static lua_Integer check_integer(lua_State *L, int index, const char *who) {
  int is_integer;
  lua_Integer value = lua_tointegerx(L, index, &is_integer);
  if (!is_integer) md_lua_error(L, "%s: expected an integer, got %s", who, md_lua_describe(L, index).text);
  return value;
}

static int seed(lua_State *L) {
  *stream(L) = md_random_seeded((uint64_t)check_integer(L, 1, "seed"));
  return 0;
}

// Has the arguments and results of math.random.
static int draw(lua_State *L) {
  int count = lua_gettop(L);
  if (count == 0) {
    lua_pushnumber(L, md_random_uniform(stream(L)));
    return 1;
  }
  if (count > 2) md_lua_error(L, "random: takes at most 2 arguments, got %d", count);
  lua_Integer low = count == 2 ? check_integer(L, 1, "random") : 1, high = check_integer(L, count, "random");
  bool any = count == 1 && high == 0;
  if (low > high && !any)
    md_lua_error(L, "random: the interval from " LUA_INTEGER_FMT " to " LUA_INTEGER_FMT " is empty", low,
                 high);
  uint64_t span = any ? UINT64_MAX : (uint64_t)high - (uint64_t)low;
  uint64_t drawn = md_random_up_to(stream(L), span) + (uint64_t)low;
  lua_pushinteger(L, (lua_Integer)drawn);
  return 1;
}

// Stands in for a draw whose outcome is certain, so that the draws after it do not depend on that.
static int pass_draw(lua_State *L) {
  stream(L)->counter++;
  stream(L)->passed++;
  return 0;
}

// Has the arguments of math.randomseed.
static int reseed(lua_State *L) {
  uint64_t value = (uint64_t)lua_tointeger(L, 1);
  if (lua_isnoneornil(L, 1)) value = md_random_bits(stream(L));
  else if (!lua_isinteger(L, 1)) memcpy(&value, &(double){luaL_checknumber(L, 1)}, sizeof value);
  lua_Integer second = luaL_optinteger(L, 2, 0);
  *stream(L) = md_random_seeded(value ^ md_random_mix((uint64_t)second));
  lua_pushinteger(L, (lua_Integer)value);
  lua_pushinteger(L, second);
  return 2;
}

static int normal(lua_State *L) {
  lua_pushnumber(L, md_random_normal(stream(L)));
  return 1;
}

void md_lua_open_random(lua_State *L) {
  static const luaL_Reg functions[] = {{"seed", seed},         {"random", draw},   {"pass_draw", pass_draw},
                                       {"randomseed", reseed}, {"normal", normal}, {0}};
  luaL_setfuncs(L, functions, 0);
}
