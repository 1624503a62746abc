#include "bindings/engine/interpreter/reads.h"

#include <lualib.h>
#include <string.h>

static void add_path(void *paths, const char *path) { md_string_add_n(paths, path, strlen(path) + 1); }

static void note(lua_State *L, int index) {
  if (lua_type(L, index) == LUA_TSTRING) md_note_read(md_lua_context(L), lua_tostring(L, index));
}

// The upvalue is a function of Lua's library that takes a path first. It runs in this very frame, so its
// errors name the caller's line as they always do.
static int read_path(lua_State *L) {
  note(L, 1);
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static int open_path(lua_State *L) {
  if (*luaL_optstring(L, 2, "r") == 'r') note(L, 1);
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

// The upvalue is one of package.searchers, which gives a loader and its file, or else a message.
static int search(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 2);
  note(L, 2);
  return 2;
}

// The searcher of Lua files raises an error if the one that it finds does not compile, so the file is looked
// up beforehand. The upvalues are that searcher, `package` and package.searchpath.
static int search_lua_file(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(3));
  lua_pushvalue(L, 1);
  lua_getfield(L, lua_upvalueindex(2), "path");
  if (lua_pcall(L, 2, 1, 0) == LUA_OK) note(L, -1);
  lua_pop(L, 1);
  return search(L);
}

static int wrap_libraries(lua_State *L) {
  md_lua_wrap_library(L, LUA_GNAME, (const luaL_Reg[]){{"dofile", read_path}, {"loadfile", read_path}, {0}});
  md_lua_wrap_library(
      L, LUA_IOLIBNAME,
      (const luaL_Reg[]){{"input", read_path}, {"lines", read_path}, {"open", open_path}, {0}});
  md_lua_wrap_library(L, LUA_LOADLIBNAME, (const luaL_Reg[]){{"loadlib", read_path}, {0}});
  lua_getglobal(L, LUA_LOADLIBNAME);
  lua_getfield(L, -1, "searchers");
  for (int i = 2; i <= 4; i++) { // those for Lua files, C libraries and libraries of several modules
    lua_rawgeti(L, -1, i);
    lua_pushvalue(L, -3);
    lua_getfield(L, -1, "searchpath");
    lua_pushcclosure(L, i == 2 ? search_lua_file : search, 3);
    lua_rawseti(L, -2, i);
  }
  return 0;
}

md_status md_note_reads(md_interpreter *interpreter, md_string *paths) {
  if (interpreter->context->sandboxed) return MD_OK; // it reads nothing
  interpreter->context->on_read = add_path;
  interpreter->context->on_read_user = paths;
  return md_interpreter_run(interpreter, wrap_libraries, NULL);
}
