// Makes a Lua function of each operation, and hands their declarations to the Lua layer.
#include "bindings/lua/parts.h"
#include "runtime/ops/operation.h"

#include <string.h>

static int call_registered_kernel(lua_State *L, const md_operation *operation) {
  md_lua_require(L, "moondog.tensor.custom_types");
  lua_getfield(L, -1, "dispatch");
  lua_pushstring(L, operation->name);
  lua_rotate(L, 1, 2);
  lua_pop(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  return lua_gettop(L);
}

static int call_operation(lua_State *L) {
  const md_operation *operation = lua_touserdata(L, lua_upvalueindex(1));
  const md_tensor *input = md_lua_check_tensor(L, 1, operation->name);
  if (input->meta.type == MD_CUSTOM && !(operation->types & MD_TYPE_BIT(MD_CUSTOM)))
    return call_registered_kernel(L, operation);
  md_lua_arguments arguments;
  md_lua_read_arguments(L, operation->name, 2, operation->parameters, &arguments);
  md_tensor *out = md_lua_new_tensor(L);
  md_context *context = md_lua_context(L);
  md_random before = context->random; // a second attempt must draw what the first did
  MD_LUA_TRY(L, operation->name,
             (context->random = before, md_apply(context, operation, input, arguments.values, out)));
  return 1;
}

// The operation of the function at index 1, or NULL.
static const md_operation *operation_of(lua_State *L) {
  if (lua_tocfunction(L, 1) != call_operation) return NULL;
  lua_getupvalue(L, 1, 1);
  return lua_touserdata(L, -1);
}

// (function, name): the declaration of one parameter of an operation, or nothing.
static int parameter_declaration(lua_State *L) {
  const char *name = luaL_checkstring(L, 2);
  const md_operation *operation = operation_of(L);
  const md_parameter *parameter = operation ? operation->parameters : NULL;
  while (parameter && parameter->name && strcmp(parameter->name, name) != 0) parameter++;
  if (!parameter || !parameter->name) return 0;
  md_lua_push_declaration(L, parameter);
  return 1;
}

// (function) -> the declaration of the operation, or nothing for any other value.
static int declaration(lua_State *L) {
  const md_operation *operation = operation_of(L);
  if (!operation) return 0;
  lua_newtable(L);
  lua_pushfstring(L, "F.%s", operation->name);
  lua_setfield(L, -2, "name");
  md_lua_set_text(L, "summary", operation->summary);
  md_lua_set_text(L, "example", operation->example);
  md_lua_set_flag(L, "geometric", operation->map != NULL);
  md_lua_push_declarations(L, operation->parameters);
  lua_setfield(L, -2, "args");
  lua_newtable(L);
  for (int type = 0; type < MD_CUSTOM; type++) {
    if (!(operation->types & MD_TYPE_BIT(type))) continue;
    lua_pushstring(L, md_type_names[type]);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
  lua_setfield(L, -2, "takes");
  return 1;
}

static int spatial_size(lua_State *L) {
  md_size size;
  MD_LUA_TRY(L, NULL, md_spatial_size(md_lua_context(L), md_lua_check_tensor(L, 1, "get_size"), &size));
  lua_pushinteger(L, size.height);
  lua_pushinteger(L, size.width);
  return 2;
}

void md_lua_open_operations(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"declaration", declaration},
      {"parameter_declaration", parameter_declaration},
      {"spatial_size", spatial_size},
      {0},
  };
  luaL_setfuncs(L, functions, 0);
  lua_newtable(L);
  lua_newtable(L);
  for (const md_operation *const *family = md_operation_families; *family; family++) {
    for (const md_operation *operation = *family; operation->name; operation++) {
      lua_pushlightuserdata(L, (void *)operation);
      lua_pushcclosure(L, call_operation, 1);
      lua_setfield(L, operation->internal ? -2 : -3, operation->name);
    }
  }
  lua_setfield(L, -3, "internal");
  lua_setfield(L, -2, "operations");
}
