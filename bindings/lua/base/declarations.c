// Describes C parameters to the Lua layer, so that help() and transforms use the same checks and defaults.
#include "bindings/lua/base/arguments.h"

#include <math.h>

static void push_number(lua_State *L, double value) {
  if (fabs(value) <= INT32_MAX && value == floor(value)) lua_pushinteger(L, (lua_Integer)value);
  else lua_pushnumber(L, value);
}

static void push_numbers(lua_State *L, const md_argument *list) {
  if (!list->is_list) {
    push_number(L, list->number);
    return;
  }
  lua_createtable(L, list->count, 0);
  for (int i = 0; i < list->count; i++) {
    push_number(L, list->numbers[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

// check(value, who) -> the normalized value, or raises the error that the operation would. Upvalue: the
// parameter.
static int check_parameter(lua_State *L) {
  const md_parameter *parameter = lua_touserdata(L, lua_upvalueindex(1));
  md_lua_arguments read;
  read.pooled = 0;
  md_lua_read_argument(L, luaL_checkstring(L, 2), 1, parameter, &read, 0);
  if (!read.values[0].present) lua_pushboolean(L, false);
  else if (parameter->kind == MD_ARG_CHOICE) lua_pushstring(L, parameter->choices[read.values[0].integer]);
  else if (parameter->kind == MD_ARG_BOOLEAN) lua_pushboolean(L, read.values[0].integer);
  else if (parameter->kind == MD_ARG_INTEGER) lua_pushinteger(L, read.values[0].integer);
  else if (parameter->kind == MD_ARG_NUMBER) lua_pushnumber(L, read.values[0].number);
  else if (parameter->kind == MD_ARG_INTEGERS || parameter->kind == MD_ARG_NUMBERS)
    push_numbers(L, read.values);
  else lua_pushvalue(L, 1);
  return 1;
}

static void push_default(lua_State *L, const md_parameter *parameter) {
  double value = parameter->fallback;
  if (parameter->presence == MD_REQUIRED || parameter->presence == MD_OPTIONAL) lua_pushnil(L);
  else if (parameter->kind == MD_ARG_BOOLEAN) lua_pushboolean(L, value != 0);
  else if (parameter->kind == MD_ARG_CHOICE) lua_pushstring(L, parameter->choices[(int)value]);
  else push_number(L, value);
}

// The LuaCATS type.
static void push_type(lua_State *L, const md_parameter *parameter) {
  static const char *const types[] = {
      [MD_ARG_BOOLEAN] = "boolean",
      [MD_ARG_INTEGER] = "integer",
      [MD_ARG_NUMBER] = "number",
      [MD_ARG_INTEGERS] = "integer|integer[]",
      [MD_ARG_NUMBERS] = "number|number[]",
      [MD_ARG_POINTS] = "number[][]",
      [MD_ARG_TENSOR] = "moondog.Tensor",
      [MD_ARG_TEXT] = "string",
      [MD_ARG_VALUE] = "any",
  };
  lua_pushstring(L, parameter->kind == MD_ARG_CHOICE ? "" : types[parameter->kind]);
  for (int i = 0; parameter->kind == MD_ARG_CHOICE && parameter->choices[i]; i++) {
    lua_pushfstring(L, "%s\"%s\"", i ? "|" : "", parameter->choices[i]);
    lua_concat(L, 2);
  }
}

void md_lua_push_declaration(lua_State *L, const md_parameter *parameter) {
  lua_createtable(L, 2, 4);
  lua_pushstring(L, parameter->name);
  lua_rawseti(L, -2, 1);
  lua_createtable(L, 0, 2);
  push_type(L, parameter);
  lua_setfield(L, -2, "type");
  lua_pushlightuserdata(L, (void *)parameter);
  lua_pushcclosure(L, check_parameter, 1);
  lua_setfield(L, -2, "check");
  lua_rawseti(L, -2, 2);
  md_lua_set_text(L, "doc", parameter->doc);
  push_default(L, parameter);
  lua_setfield(L, -2, "default");
  md_lua_set_flag(L, "optional", parameter->presence == MD_OPTIONAL);
  md_lua_set_flag(L, "nullable", parameter->presence == MD_NULLABLE);
}

void md_lua_push_declarations(lua_State *L, const md_parameter *parameters) {
  lua_newtable(L);
  for (int i = 0; parameters && parameters[i].name; i++) {
    md_lua_push_declaration(L, &parameters[i]);
    lua_rawseti(L, -2, i + 1);
  }
}
