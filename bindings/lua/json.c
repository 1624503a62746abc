// Reads a file that holds a JSON object into Lua tables. The parser comes with the data set readers.
#include "runtime/text/json.h"
#include "bindings/lua/parts.h"

enum { DEEPEST = 64 };

static void push_json(lua_State *L, const md_json *value, int depth) {
  if (depth > DEEPEST) luaL_error(L, "values are nested more than %d deep", DEEPEST);
  luaL_checkstack(L, 4, NULL);
  lua_Integer length = 0;
  switch (value->kind) {
  case MD_JSON_NULL: lua_pushnil(L); break;
  case MD_JSON_BOOLEAN: lua_pushboolean(L, value->text[0] == 't'); break;
  case MD_JSON_STRING: lua_pushlstring(L, value->text, value->count); break;
  case MD_JSON_NUMBER:
    if (!lua_stringtonumber(L, value->text)) luaL_error(L, "%s is no number", value->text);
    break;
  case MD_JSON_LIST:
    lua_newtable(L);
    MD_JSON_EACH(element, value) {
      push_json(L, element, depth + 1);
      lua_rawseti(L, -2, ++length);
    }
    break;
  case MD_JSON_OBJECT:
    lua_newtable(L);
    MD_JSON_EACH_KEY(key, value) {
      push_json(L, key, depth + 1);
      push_json(L, key + 1, depth + 1);
      lua_rawset(L, -3);
    }
    break;
  }
}

// (table, name, value)
static int store_member(lua_State *L) {
  push_json(L, lua_touserdata(L, 3), 0);
  lua_setfield(L, 1, lua_touserdata(L, 2));
  return 0;
}

// Stores a member in the table on top of the stack. It uses pcall, since a Lua error must not longjmp over
// the parser's frames.
static md_status take_member(void *user, int list, const char *name, const md_json *value) {
  (void)list;
  lua_State *L = user;
  lua_pushcfunction(L, store_member);
  lua_pushvalue(L, -2);
  lua_pushlightuserdata(L, (void *)name);
  lua_pushlightuserdata(L, (void *)value);
  int result = lua_pcall(L, 3, 0, 0);
  if (result == LUA_OK) return MD_OK;
  md_set_message(md_lua_context(L), "%s: %s", lua_tostring(L, 2), lua_tostring(L, -1));
  lua_pop(L, 1);
  return result == LUA_ERRMEM ? MD_ERROR_MEMORY : MD_ERROR_FORMAT;
}

// (who, path)
static int read_json(lua_State *L) {
  const char *who = luaL_checkstring(L, 1), *path = luaL_checkstring(L, 2);
  md_json_handler handler = {(const char *const[]){NULL}, take_member, L};
  lua_newtable(L);
  MD_LUA_TRY(L, who, md_check_access(md_lua_context(L), path));
  MD_LUA_TRY(L, who, md_json_parse_file(md_lua_context(L), path, &handler));
  return 1;
}

void md_lua_open_json(lua_State *L) { md_lua_set_function(L, "read_json", read_json); }
