// The userdata that holds a tensor, and its fields.
#include "bindings/lua/parts.h"
#include "bindings/lua/tensor/methods.h"
#include "runtime/core/names.h"
#include "runtime/core/typed.h"

#include <string.h>

static const char class_key = 0;
static const char methods_key = 0;
static const char *const metadata_names[] = {"canvas_size", "format",     "clamping_mode",
                                             "semantic",    "flip_pairs", NULL};

static void release(void *tensor) { md_tensor_release(tensor); }

md_tensor *md_lua_new_tensor(lua_State *L) {
  md_lua_pace_collector(L);
  md_tensor *tensor = md_lua_new_owner(L, sizeof *tensor, release);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &class_key);
  lua_setmetatable(L, -2);
  return tensor;
}

md_tensor *md_lua_to_tensor(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return NULL;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &class_key);
  bool is_tensor = lua_rawequal(L, -1, -2);
  lua_pop(L, 2);
  md_tensor *tensor = lua_touserdata(L, index);
  return is_tensor && tensor->storage ? tensor : NULL; // another finalizer can revive a collected one
}

md_tensor *md_lua_check_any_tensor(lua_State *L, int index, const char *who) {
  md_tensor *tensor = md_lua_to_tensor(L, index);
  if (!tensor) md_lua_error(L, "%s: expected a tensor, got %s", who, md_lua_describe(L, index).text);
  return tensor;
}

md_tensor *md_lua_check_tensor(lua_State *L, int index, const char *who) {
  md_tensor *tensor = md_lua_check_any_tensor(L, index, who);
  MD_LUA_TRY(L, who, md_tensor_check_type(md_lua_context(L), tensor));
  return tensor;
}

void md_lua_push_tensor_class(lua_State *L) { lua_rawgetp(L, LUA_REGISTRYINDEX, &class_key); }

void md_lua_add_tensor_methods(lua_State *L, const luaL_Reg *methods) {
  for (; methods->name; methods++) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, strncmp(methods->name, "__", 2) == 0 ? &class_key : &methods_key);
    lua_pushcfunction(L, methods->func);
    lua_setfield(L, -2, methods->name);
    lua_pop(L, 1);
  }
}

static void push_list(lua_State *L, int count, const int64_t *values) {
  lua_createtable(L, count, 0);
  for (int i = 0; i < count; i++) {
    lua_pushinteger(L, values[i]);
    lua_rawseti(L, -2, i + 1);
  }
}

static void push_flip_pairs(lua_State *L, const md_buffer *pairs) {
  const int32_t *joints = (const int32_t *)pairs->data;
  lua_newtable(L);
  for (size_t i = 0; i < pairs->size / (2 * sizeof *joints); i++) {
    push_list(L, 2, (int64_t[]){joints[2 * i] + 1, joints[2 * i + 1] + 1});
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static void push_field(lua_State *L, const md_tensor *tensor, const char *name) {
  const md_meta *meta = &tensor->meta;
  if (strcmp(name, "shape") == 0) push_list(L, tensor->ndim, tensor->shape);
  else if (strcmp(name, "ndim") == 0) lua_pushinteger(L, tensor->ndim);
  else if (strcmp(name, "dtype") == 0) lua_pushstring(L, md_dtype_names[tensor->dtype]);
  else if (strcmp(name, "device") == 0) lua_pushstring(L, md_location_name(tensor->location));
  else if (md_type_is_coordinates(meta->type) && strcmp(name, "canvas_size") == 0)
    push_list(L, 2, (int64_t[]){meta->canvas.height, meta->canvas.width});
  else if (meta->type == MD_BOXES && strcmp(name, "format") == 0)
    lua_pushstring(L, md_box_format_names[meta->format]);
  else if (meta->type == MD_BOXES && strcmp(name, "clamping_mode") == 0)
    lua_pushstring(L, md_clamping_names[meta->clamping]);
  else if (meta->type == MD_BOXES && strcmp(name, "rotate_method") == 0)
    lua_pushstring(L, md_box_outline_names[meta->outline]);
  else if (meta->type == MD_MASK && meta->partly_mirrored && strcmp(name, "mirrored") == 0)
    lua_pushliteral(L, "partly");
  else if (meta->type == MD_MASK && strcmp(name, "mirrored") == 0) lua_pushboolean(L, meta->mirrored);
  else if (meta->type == MD_MASK && strcmp(name, "semantic") == 0)
    lua_pushboolean(L, meta->semantic || tensor->ndim == 2);
  else if (meta->type == MD_KEYPOINTS && meta->detail && strcmp(name, "flip_pairs") == 0)
    push_flip_pairs(L, meta->detail);
  else lua_pushnil(L);
}

// Code may probe a tensor for a field, so an unknown name is nil, unless it is a slip for a method's.
static void refuse_misspelling(lua_State *L, int methods, const char *name) {
  size_t length = strlen(name);
  const char *nearest = NULL;
  int least = length >= 7 ? 3 : length >= 4 ? 2 : 0;
  for (lua_pushnil(L); lua_next(L, methods); lua_pop(L, 1)) {
    const char *method = lua_tostring(L, -2);
    if (method[0] != name[0]) continue;
    int distance = md_name_distance(method, name);
    if (distance > least || (distance == least && (!nearest || strcmp(method, nearest) > 0))) continue;
    least = distance;
    nearest = method;
  }
  if (nearest) md_lua_error(L, "tensors have no \"%.60s\". Did you mean \"%s\"?", name, nearest);
}

static int index_tensor(lua_State *L) {
  if (lua_type(L, 2) != LUA_TSTRING) return md_lua_index_tensor(L);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) return 1;
  const char *name = lua_tostring(L, 2);
  push_field(L, md_lua_check_any_tensor(L, 1, "indexing"), name);
  if (lua_isnil(L, -1) && md_name_index(metadata_names, name) < 0)
    refuse_misspelling(L, lua_upvalueindex(1), name);
  return 1;
}

void md_lua_open_tensor(lua_State *L) {
  lua_newtable(L);
  lua_pushliteral(L, "moondog.Tensor");
  lua_setfield(L, -2, "__name");
  lua_pushliteral(L, "moondog.Tensor"); // or a script could call __gc itself
  lua_setfield(L, -2, "__metatable");
  lua_newtable(L);
  lua_pushvalue(L, -1);
  lua_setfield(L, -4, "tensor_methods");
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &methods_key);
  lua_pushcclosure(L, index_tensor, 1);
  lua_setfield(L, -2, "__index");
  md_lua_set_finalizer(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &class_key);
}
