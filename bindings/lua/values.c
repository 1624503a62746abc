#include "bindings/lua/values.h"

#include "runtime/core/typed.h"

#include "runtime/core/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void release(void *value) { md_value_release(value); }

md_value *md_lua_new_value(lua_State *L) {
  md_value *value = md_lua_new_owner(L, sizeof *value, release);
  md_lua_give_finalizer(L);
  return value;
}

void md_lua_push_value(lua_State *L, const md_value *value) {
  luaL_checkstack(L, 6, "the sample is nested too deeply");
  switch (value->kind) {
  case MD_VALUE_NIL: lua_pushnil(L); break;
  case MD_VALUE_BOOLEAN: lua_pushboolean(L, value->boolean); break;
  case MD_VALUE_INTEGER: lua_pushinteger(L, value->integer); break;
  case MD_VALUE_NUMBER: lua_pushnumber(L, value->number); break;
  case MD_VALUE_STRING: lua_pushlstring(L, value->string, value->length); break;
  case MD_VALUE_TENSOR: {
    if (value->tensor->location) md_lua_state(L)->has_used_gpu = true;
    md_tensor *out = md_lua_new_tensor(L);
    MD_LUA_TRY(L, NULL, md_tensor_clone(md_lua_context(L), value->tensor, out));
    break;
  }
  case MD_VALUE_TABLE:
    lua_newtable(L);
    for (size_t i = 0; i < value->length; i++) {
      md_lua_push_value(L, &value->entries[i].key);
      md_lua_push_value(L, &value->entries[i].value);
      lua_rawset(L, -3);
    }
  }
}

int md_lua_push_call(lua_State *L, const md_value *call) {
  for (size_t i = 0; i < call->length; i++) md_lua_push_value(L, &call->entries[i].value);
  return (int)call->length;
}

int md_lua_take_call(lua_State *L, md_value *call) {
  int count = md_lua_push_call(L, call);
  md_value_release(call);
  return count;
}

static int rank(const md_value *key) {
  if (key->kind == MD_VALUE_INTEGER && key->integer > 0) return 0;
  return (int)key->kind;
}

static int compare_keys(const void *first, const void *second) {
  const md_value *a = &((const md_entry *)first)->key, *b = &((const md_entry *)second)->key;
  if (rank(a) != rank(b)) return rank(a) - rank(b);
  if (a->kind == MD_VALUE_BOOLEAN) return a->boolean - b->boolean;
  if (a->kind == MD_VALUE_INTEGER) return (a->integer > b->integer) - (a->integer < b->integer);
  if (a->kind == MD_VALUE_NUMBER) return (a->number > b->number) - (a->number < b->number);
  int order = memcmp(a->string, b->string, MD_MIN(a->length, b->length));
  return order ? order : (a->length > b->length) - (a->length < b->length);
}

static void convert(lua_State *L, md_context *context, int index, md_value *out, int64_t depth);

static void convert_table(lua_State *L, md_context *context, int table, md_value *out, int64_t depth) {
  if (depth >= context->limits.sample_depth)
    md_lua_error(
        L, "the sample contains itself, or has tables nested past the limit of %" PRId64 " (sample_depth)",
        context->limits.sample_depth);
  luaL_checkstack(L, 8, "the sample is nested too deeply");
  MD_LUA_TRY(L, NULL, md_poll(context));
  *out = md_table();
  for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
    int top = lua_gettop(L);
    if (!lua_isstring(L, top - 1) && !lua_isboolean(L, top - 1))
      md_lua_error(L, "a key that leaves Lua must be a string, number or boolean, got %s",
                   md_lua_describe(L, top - 1).text);
    md_entry *entry;
    MD_LUA_TRY(L, NULL, (entry = md_value_add_entry(context, out)) ? MD_OK : MD_ERROR_MEMORY);
    convert(L, context, top - 1, &entry->key, depth + 1);
    convert(L, context, top, &entry->value, depth + 1);
  }
  if (out->length > 1) qsort(out->entries, out->length, sizeof *out->entries, compare_keys);
}

static void convert(lua_State *L, md_context *context, int index, md_value *out, int64_t depth) {
  const md_tensor *tensor = md_lua_to_tensor(L, index);
  if (tensor) {
    MD_LUA_TRY(L, NULL, md_tensor_check_type(context, tensor));
    md_tensor *slot;
    MD_LUA_TRY(L, NULL, (slot = md_value_set_tensor(context, out)) ? MD_OK : MD_ERROR_MEMORY);
    MD_LUA_TRY(L, NULL, md_tensor_clone(context, tensor, slot));
    return;
  }
  switch (lua_type(L, index)) {
  case LUA_TNIL: break;
  case LUA_TBOOLEAN: *out = md_boolean(lua_toboolean(L, index)); break;
  case LUA_TNUMBER:
    *out = lua_isinteger(L, index) ? md_integer(lua_tointeger(L, index)) : md_number(lua_tonumber(L, index));
    break;
  case LUA_TSTRING:
    MD_LUA_TRY(L, NULL, md_value_set_string(context, out, lua_tostring(L, index), lua_rawlen(L, index)));
    break;
  case LUA_TTABLE: convert_table(L, context, index, out, depth); break;
  default:
    md_lua_error(L, "only tensors, tables, strings, numbers and booleans can leave Lua, got %s",
                 md_lua_describe(L, index).text);
  }
}

void md_lua_to_value(lua_State *L, int index, md_value *out) {
  luaL_checkstack(L, 4, NULL);
  convert(L, md_lua_context(L), lua_absindex(L, index), out, 0);
}

void md_lua_to_call(lua_State *L, int first, int count, md_value *out) {
  first = lua_absindex(L, first);
  *out = md_table();
  for (int i = 0; i < count; i++) {
    md_value *slot;
    MD_LUA_TRY(L, NULL, (slot = md_value_append(md_lua_context(L), out)) ? MD_OK : MD_ERROR_MEMORY);
    md_lua_to_value(L, first + i, slot);
  }
}
