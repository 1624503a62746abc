// The C side of md.trace. lua/moondog/trace/ has the rest.
#include "bindings/lua/base/tracing.h"

#include "runtime/core/file.h"
#include "runtime/geometry/projection.h"
#include "runtime/os/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char observer_key = 0;

// ---- Following tensors

// (observer or nil) -> the previous observer. It is called as observer(name, movement, result, arguments...).
static int observe(lua_State *L) {
  lua_settop(L, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &observer_key);
  lua_pushvalue(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &observer_key);
  md_lua_state(L)->is_traced = !lua_isnil(L, 1);
  return 1;
}

// Calls the observer. The stack holds the arguments, the result and the movement; the movement is popped.
static void tell_observer(lua_State *L, const char *name) {
  int movement = lua_gettop(L), result = movement - 1;
  luaL_checkstack(L, result + 4, NULL);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &observer_key);
  lua_pushstring(L, name);
  lua_pushvalue(L, movement);
  lua_pushvalue(L, result);
  for (int index = 1; index < result; index++) lua_pushvalue(L, index);
  lua_call(L, result + 2, 0);
  lua_pop(L, 1);
}

// Pushes how the operation moves pixels: a 3x3 matrix in row-major order, true if nothing moves, or a phrase
// that says why no matrix describes it.
static void push_movement(lua_State *L, const md_operation *operation, const md_argument *arguments) {
  md_context *context = md_lua_context(L);
  md_size size;
  md_mapping mapping;
  if (!operation->map) {
    lua_pushboolean(L, true);
  } else if (md_spatial_size(context, md_lua_to_tensor(L, 1), &size) != MD_OK ||
             operation->map(context, size, arguments, &mapping) != MD_OK) {
    lua_pushliteral(L, "shows parts of the picture more than once");
  } else if (mapping.bend) {
    lua_pushliteral(L, "bends the picture");
  } else {
    lua_createtable(L, 9, 0);
    for (int i = 0; i < 9; i++) {
      lua_pushnumber(L, mapping.matrix[i / 3][i % 3]);
      lua_rawseti(L, -2, i + 1);
    }
  }
}

void md_lua_trace_operation(lua_State *L, const md_operation *operation, const md_argument *arguments) {
  luaL_checkstack(L, 4, NULL);
  push_movement(L, operation, arguments);
  tell_observer(L, operation->name);
}

void md_lua_trace_method(lua_State *L, const char *name) {
  if (!md_lua_to_tensor(L, -1)) return;
  luaL_checkstack(L, 4, NULL);
  lua_pushnil(L);
  tell_observer(L, name);
}

// (tensor) -> a key that is equal for tensors with the same storage, offset, shape and strides, whatever
// their types. Leading dimensions of size 1 are ignored.
static int identity(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  if (!tensor || !tensor->storage) return 0;
  if (!tensor->storage->serial) tensor->storage->serial = ++md_lua_state(L)->last_serial;
  int64_t facts[2 + 2 * MD_MAX_DIMS] = {tensor->storage->serial, tensor->offset};
  size_t count = 2;
  for (int dim = 0; dim < tensor->ndim; dim++) {
    if (tensor->shape[dim] == 1 && dim < tensor->ndim - 2) continue;
    facts[count++] = tensor->shape[dim];
    facts[count++] = tensor->strides[dim];
  }
  lua_pushlstring(L, (const char *)facts, count * sizeof *facts);
  return 1;
}

// (labels, matrix, height, width) -> the labels moved by the inverse of the matrix, onto a canvas of that
// size; nothing if the matrix is singular.
static int map_back(lua_State *L) {
  const md_tensor *labels = md_lua_check_tensor(L, 1, "to_source");
  md_projection forward, backward;
  for (int i = 0; i < 9; i++) {
    lua_geti(L, 2, i + 1);
    forward.at[i / 3][i % 3] = luaL_checknumber(L, -1);
    lua_pop(L, 1);
  }
  if (!md_projection_invert(forward, &backward)) return 0;
  md_mapping mapping = {.canvas = {(int)luaL_checkinteger(L, 3), (int)luaL_checkinteger(L, 4)},
                        .clamps = true};
  memcpy(mapping.matrix, backward.at, sizeof mapping.matrix);
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "to_source", md_map_labels(md_lua_context(L), &mapping, labels, out));
  out->location = labels->location;
  return 1;
}

// ---- Recording

static int settle(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  if (tensor) MD_LUA_TRY(L, NULL, md_tensor_settle(md_lua_context(L), tensor));
  return 0;
}

static int seconds(lua_State *L) {
  lua_pushnumber(L, md_seconds());
  return 1;
}

// The state of the random stream, as text, since JSON's numbers do not hold 64 bits.
static int stream(lua_State *L) {
  const md_random *random = &md_lua_context(L)->random;
  char text[40];
  snprintf(text, sizeof text, "%" PRIx64 ":%" PRIx64, random->key, random->counter);
  lua_pushstring(L, text);
  return 1;
}

static int set_stream(lua_State *L) {
  char *rest;
  uint64_t key = strtoull(luaL_checkstring(L, 1), &rest, 16);
  luaL_argcheck(L, *rest == ':', 1, "no state of a stream");
  md_lua_context(L)->random = (md_random){key, strtoull(rest + 1, NULL, 16)};
  return 0;
}

// (path, text)
static int write_trace(lua_State *L) {
  size_t size;
  const char *path = luaL_checkstring(L, 1), *text = luaL_checklstring(L, 2, &size);
  MD_LUA_TRY(L, "save", md_file_write(md_lua_context(L), path, text, size));
  return 0;
}

void md_lua_open_tracing(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"observe", observe},       {"identity", identity},       {"map_back", map_back},
      {"settle", settle},         {"seconds", seconds},         {"stream", stream},
      {"set_stream", set_stream}, {"write_trace", write_trace}, {0},
  };
  luaL_setfuncs(L, functions, 0);
}
