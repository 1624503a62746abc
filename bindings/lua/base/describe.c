// Values in a few words, for messages.
#include "bindings/lua/base/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ITEMS = 8, MOST_DEPTH = 2 };

MD_PRINTF(2) static void append(md_text *out, const char *format, ...) {
  size_t length = strlen(out->text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(out->text + length, sizeof out->text - length, format, arguments);
  va_end(arguments);
}

// The first string key after `previous` in byte order, or NULL. The table keeps the strings alive.
static const char *next_key(lua_State *L, int table, const char *previous) {
  const char *least = NULL;
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : NULL;
    if (key && (!previous || strcmp(key, previous) > 0) && (!least || strcmp(key, least) < 0)) least = key;
  }
  return least;
}

static void append_value(md_text *out, lua_State *L, int index, int depth);

static void append_table(md_text *out, lua_State *L, int table, int depth) {
  const char *key = next_key(L, table, NULL);
  lua_Integer length = (lua_Integer)lua_rawlen(L, table);
  int shown = 0;
  append(out, key ? "table {" : "{");
  for (; shown < length && shown < MOST_ITEMS && depth < MOST_DEPTH; shown++) {
    if (shown) append(out, ", ");
    lua_rawgeti(L, table, shown + 1);
    append_value(out, L, lua_gettop(L), depth + 1);
    lua_pop(L, 1);
  }
  bool cut = shown < length;
  for (; key && shown < MOST_ITEMS; key = next_key(L, table, key))
    append(out, "%s%.40s", shown++ ? ", " : "", key);
  append(out, "%s}", !cut && !key ? "" : shown ? ", ..." : "...");
}

static void append_value(md_text *out, lua_State *L, int index, int depth) {
  const md_tensor *tensor = md_lua_to_tensor(L, index);
  switch (lua_type(L, index)) {
  case LUA_TBOOLEAN: append(out, lua_toboolean(L, index) ? "true" : "false"); break;
  case LUA_TNUMBER:
    if (lua_isinteger(L, index)) append(out, LUA_INTEGER_FMT, lua_tointeger(L, index));
    else append(out, "%.7g", lua_tonumber(L, index));
    break;
  case LUA_TSTRING:
    append(out, "\"%.60s%s\"", lua_tostring(L, index), lua_rawlen(L, index) > 60 ? "..." : "");
    break;
  case LUA_TTABLE: append_table(out, L, index, depth); break;
  case LUA_TFUNCTION: append(out, "a function"); break;
  case LUA_TNONE: append(out, "nothing"); break;
  default: append(out, "%s", tensor ? md_tensor_text(tensor).text : luaL_typename(L, index));
  }
}

md_text md_lua_describe(lua_State *L, int index) {
  md_text out = {""};
  luaL_checkstack(L, 8, NULL);
  append_value(&out, L, lua_absindex(L, index), 0);
  return out;
}
