#include "bindings/engine/interpreter/sandbox.h"

#include "bindings/engine/interpreter/patterns.h"
#include "bindings/engine/interpreter/watch.h"
#include "bindings/lua/binding.h"
#include "runtime/core/names.h"

#include <lualib.h>
#include <string.h>

// The most elements that one call of a table function may shift, since it runs no hook meanwhile.
enum { LONGEST_SHIFT = 1 << 22 };

typedef struct library {
  const char *name;
  lua_CFunction open;
  const char *allowed; // names, each between spaces
} library;

static const library libraries[] = {
    {LUA_GNAME, luaopen_base,
     " _G _VERSION assert collectgarbage error getmetatable ipairs load next pairs pcall print rawequal "
     "rawget"
     " rawlen rawset select setmetatable tonumber tostring type warn xpcall "},
    {LUA_STRLIBNAME, luaopen_string,
     " byte char find format gmatch gsub len lower match pack packsize rep reverse sub unpack upper "},
    {LUA_TABLIBNAME, luaopen_table, " concat insert move pack remove sort unpack "},
    {LUA_MATHLIBNAME, luaopen_math,
     " abs acos asin atan ceil cos deg exp floor fmod huge log max maxinteger min mininteger modf pi rad "
     "random"
     " randomseed sin sqrt tan tointeger type ult "},
    {LUA_UTF8LIBNAME, luaopen_utf8, " char charpattern codepoint codes len offset "},
    {LUA_OSLIBNAME, luaopen_os, " clock difftime time "},
};
enum { LIBRARY_COUNT = sizeof libraries / sizeof *libraries };

// A coroutine that a hook has stopped runs its __close handlers with hooks off, so there are none.
static const char *const withheld[] = {LUA_IOLIBNAME, LUA_DBLIBNAME, LUA_LOADLIBNAME, LUA_COLIBNAME, NULL};

// ---- Guards. Each has the function that it stands in for as its upvalue.

static int call_original(lua_State *L) { return lua_tocfunction(L, lua_upvalueindex(1))(L); }

static _Noreturn void refuse(lua_State *L, const char *what) {
  md_lua_raise(L, NULL, md_check_access(md_lua_context(L), what));
}

// Finalizers run with hooks off. Lua looks for __gc only at this moment, so adding it later does nothing.
static int guard_setmetatable(lua_State *L) {
  if (lua_istable(L, 2)) {
    lua_pushliteral(L, "__gc");
    if (lua_rawget(L, 2) != LUA_TNIL) refuse(L, "setmetatable with __gc");
    lua_pop(L, 1);
  }
  return call_original(L);
}

// The metatables of strings and userdata are shared with moondog's own code.
static int guard_getmetatable(lua_State *L) {
  luaL_checkany(L, 1);
  if (lua_istable(L, 1)) return call_original(L);
  if (luaL_getmetafield(L, 1, "__metatable") == LUA_TNIL) lua_pushnil(L);
  return 1;
}

// The handler of an error that a hook raised would run with hooks off.
static int handle_unless_stopped(lua_State *L) {
  if (md_watch_stop(L)) return md_lua_note_error(L);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 1);
  return 1;
}

static int guard_xpcall(lua_State *L) {
  luaL_checktype(L, 2, LUA_TFUNCTION);
  if (lua_tocfunction(L, 2) != md_lua_note_error) {
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, handle_unless_stopped, 1);
    lua_replace(L, 2);
  }
  return call_original(L);
}

static int guard_load(lua_State *L) {
  size_t size;
  const char *source = luaL_checklstring(L, 1, &size);
  bool has_environment = !lua_isnone(L, 4);
  if (md_watch_compile(L, source, size, luaL_optstring(L, 2, source)) != LUA_OK) {
    lua_pushnil(L);
    lua_insert(L, -2);
    return 2;
  }
  if (has_environment) {
    lua_pushvalue(L, 4);
    lua_setupvalue(L, -2, 1);
  }
  return 1;
}

static int guard_collectgarbage(lua_State *L) {
  luaL_checkoption(L, 1, "collect", (const char *const[]){"collect", "count", "step", NULL});
  return call_original(L);
}

// Any other string.rep is bounded by the memory that it fills.
static int guard_rep(lua_State *L) {
  size_t length, separator_length;
  luaL_checklstring(L, 1, &length);
  luaL_checkinteger(L, 2);
  luaL_optlstring(L, 3, "", &separator_length);
  if (length + separator_length > 0) return call_original(L);
  lua_pushliteral(L, "");
  return 1;
}

static int guard_move(lua_State *L) {
  if ((double)luaL_checkinteger(L, 3) - (double)luaL_checkinteger(L, 2) >= LONGEST_SHIFT)
    refuse(L, "table.move of so many elements");
  return call_original(L);
}

// A table with a few entries can have any length, and __len can give another each time that it is asked.
static int guard_shift(lua_State *L, int count_at_end) {
  luaL_checktype(L, 1, LUA_TTABLE);
  if (lua_gettop(L) > count_at_end) {
    if (luaL_getmetafield(L, 1, "__len") != LUA_TNIL) refuse(L, "shifting a list that has __len");
    if (lua_rawlen(L, 1) > LONGEST_SHIFT) refuse(L, "shifting so long a list");
  }
  return call_original(L);
}

static int guard_insert(lua_State *L) { return guard_shift(L, 2); }
static int guard_remove(lua_State *L) { return guard_shift(L, 1); }

// ---- What is left out

static int guard_require(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  if (md_name_index(md_lua_public_modules, name) < 0) refuse(L, lua_pushfstring(L, "require \"%s\"", name));
  return call_original(L);
}

static int refuse_call(lua_State *L) { refuse(L, lua_tostring(L, lua_upvalueindex(1))); }

// moondog's modules may name io.open as they load, and should fail in plain words only when they call it.
static int index_withheld(lua_State *L) {
  lua_pushfstring(L, "%s.%s", lua_tostring(L, lua_upvalueindex(1)), luaL_checkstring(L, 2));
  lua_pushcclosure(L, refuse_call, 1);
  return 1;
}

static void refuse_missing_names(lua_State *L, const char *library_name) {
  lua_pushglobaltable(L);
  luaL_getsubtable(L, -1, library_name);
  lua_newtable(L);
  lua_pushstring(L, library_name);
  lua_pushcclosure(L, index_withheld, 1);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
  lua_pop(L, 2);
}

static void open_allowed(lua_State *L, const library *wanted) {
  luaL_requiref(L, wanted->name, wanted->open, true);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 2)) {
    if (strstr(wanted->allowed, lua_pushfstring(L, " %s ", lua_tostring(L, -2)))) continue;
    lua_pushnil(L);
    lua_setfield(L, -5, lua_tostring(L, -4));
  }
  lua_pop(L, 1);
}

void md_sandbox_open_libraries(lua_State *L) {
  for (int i = 0; i < LIBRARY_COUNT; i++) open_allowed(L, &libraries[i]);
  // clang-format off
  md_lua_wrap_library(L, LUA_GNAME, (const luaL_Reg[]){
      {"setmetatable", guard_setmetatable}, {"xpcall", guard_xpcall}, {"load", guard_load},
      {"collectgarbage", guard_collectgarbage}, {0}});
  md_lua_wrap_library(L, LUA_STRLIBNAME, (const luaL_Reg[]){
      {"rep", guard_rep}, {"find", md_guard_find}, {"match", md_guard_match}, {"gmatch", md_guard_gmatch},
      {"gsub", md_guard_gsub}, {0}});
  md_lua_wrap_library(L, LUA_TABLIBNAME, (const luaL_Reg[]){
      {"move", guard_move}, {"insert", guard_insert}, {"remove", guard_remove}, {0}});
  // clang-format on
  for (int i = 0; withheld[i]; i++) refuse_missing_names(L, withheld[i]);
  refuse_missing_names(L, LUA_OSLIBNAME);
}

static void replace_by_copy(lua_State *L, const char *library_name) {
  lua_newtable(L);
  lua_getglobal(L, library_name);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    lua_pushvalue(L, -1);
    lua_setfield(L, -5, lua_tostring(L, -3));
  }
  lua_pop(L, 1);
  lua_setglobal(L, library_name);
}

void md_sandbox_seal(lua_State *L, lua_CFunction open_module) {
  for (int i = 1; i < LIBRARY_COUNT; i++) replace_by_copy(L, libraries[i].name);
  for (int i = 0; withheld[i]; i++) {
    lua_pushnil(L);
    lua_setglobal(L, withheld[i]);
  }
  lua_register(L, "require", open_module);
  md_lua_wrap_library(
      L, LUA_GNAME,
      (const luaL_Reg[]){{"getmetatable", guard_getmetatable}, {"require", guard_require}, {0}});
}
