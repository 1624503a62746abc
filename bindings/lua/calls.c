// What the Lua layer needs to know about calls and functions, without the debug library.
#include "bindings/lua/parts.h"
#include "runtime/core/names.h"

static int finish_call(lua_State *L, int status, lua_KContext context) {
  (void)status, (void)context;
  return lua_gettop(L);
}

static int call_anchored(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, finish_call);
  return lua_gettop(L);
}

// Wraps a function in a C closure. A tail call to a Lua function drops the caller's frame, and one to a C
// function does not, so an error in `return T.Compose {...}` can still name that line.
static int anchor(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_pushcclosure(L, call_anchored, 1);
  return 1;
}

// Pops a variable's value, and tells whether it is the one at index 1.
static bool is_wanted(lua_State *L, const char *name) {
  bool found = name[0] && name[0] != '(' && lua_rawequal(L, 1, -1);
  lua_pop(L, 1);
  return found;
}

// The name of a caller's variable that holds the value at index 1, or NULL.
static const char *find_variable(lua_State *L) {
  lua_Debug frame;
  for (int level = 1; level < 16 && lua_getstack(L, level, &frame); level++) {
    lua_settop(L, 1);
    lua_getinfo(L, "Sf", &frame);
    if (md_lua_is_library_frame(&frame)) continue;
    const char *name;
    for (int slot = 1; (name = lua_getlocal(L, &frame, slot)); slot++)
      if (is_wanted(L, name)) return name;
    for (int slot = 1; (name = lua_getupvalue(L, 2, slot)); slot++)
      if (is_wanted(L, name)) return name;
  }
  return NULL;
}

// (function) -> its name, if a caller has it in a variable; and for a Lua function its "file:line", its
// number of parameters and whether it takes `...`.
static int inspect_function(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_pushstring(L, find_variable(L));
  lua_Debug function;
  lua_pushvalue(L, 1);
  lua_getinfo(L, ">Su", &function);
  if (function.linedefined < 0) return 1;
  lua_pushfstring(L, "%s:%d", function.short_src, function.linedefined);
  lua_pushinteger(L, function.nparams);
  lua_pushboolean(L, function.isvararg);
  return 4;
}

// Whether the value is a function or has `__call`, even in a protected metatable.
static int is_callable(lua_State *L) {
  lua_pushboolean(L, lua_isfunction(L, 1) || luaL_getmetafield(L, 1, "__call") != LUA_TNIL);
  return 1;
}

static int copy_metatable(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  if (luaL_getmetafield(L, 2, "__gc") != LUA_TNIL) // the sandbox's setmetatable would refuse it
    MD_LUA_TRY(L, NULL, md_check_access(md_lua_context(L), "a table with __gc"));
  if (lua_getmetatable(L, 2)) lua_setmetatable(L, 1);
  return 0;
}

static int is_named(lua_State *L) {
  lua_pushboolean(L, md_lua_is_named(L, 1));
  return 1;
}

// "Image" or "Video" if the first value is one, and no other is a tensor or a table.
static int lone_picture_type(lua_State *L) {
  const md_tensor *first = md_lua_to_tensor(L, 1);
  if (!first || !md_type_has(first->meta.type, MD_TRAIT_PICTURE)) return 0;
  for (int index = lua_gettop(L); index > 1; index--)
    if (lua_istable(L, index) || lua_isuserdata(L, index)) return 0;
  lua_pushstring(L, md_type_names[first->meta.type]);
  return 1;
}

static int name_distance(lua_State *L) {
  lua_pushinteger(L, md_name_distance(luaL_checkstring(L, 1), luaL_checkstring(L, 2)));
  return 1;
}

static int sample_depth(lua_State *L) {
  lua_pushinteger(L, md_lua_context(L)->limits.sample_depth);
  return 1;
}

void md_lua_open_calls(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"anchor", anchor},
      {"inspect_function", inspect_function},
      {"is_callable", is_callable},
      {"copy_metatable", copy_metatable},
      {"is_named", is_named},
      {"lone_picture_type", lone_picture_type},
      {"name_distance", name_distance},
      {"sample_depth", sample_depth},
      {0},
  };
  luaL_setfuncs(L, functions, 0);
}
