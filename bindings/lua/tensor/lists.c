#include "bindings/lua/tensor/lists.h"

#include "runtime/geometry/polygons.h"

#include <inttypes.h>

typedef struct reader {
  lua_State *L;
  const char *who;
  int ndim;
  int64_t shape[MD_MAX_DIMS];
  md_dtype widest;
  md_dtype dtype;
  char *next; // where the next element goes; NULL in the pass that infers the dtype
  int64_t visited;
} reader;

static void find_shape(reader *r, int index) {
  lua_State *L = r->L;
  lua_pushvalue(L, index);
  while (lua_istable(L, -1)) {
    if (r->ndim == MD_MAX_DIMS)
      md_lua_error(L, "%s: the lists are nested more than %d deep", r->who, MD_MAX_DIMS);
    r->shape[r->ndim++] = (int64_t)lua_rawlen(L, -1);
    lua_rawgeti(L, -1, 1);
    lua_remove(L, -2);
  }
  lua_pop(L, 1);
}

static void read_element(reader *r) {
  lua_State *L = r->L;
  if (!lua_isboolean(L, -1) && lua_type(L, -1) != LUA_TNUMBER)
    md_lua_error(L, "%s: expected a number or a boolean, got %s", r->who, md_lua_describe(L, -1).text);
  md_dtype own = lua_isboolean(L, -1) ? MD_BOOL : lua_isinteger(L, -1) ? MD_INT64 : MD_FLOAT32;
  if (own > r->widest) r->widest = own;
  if (!r->next) return;

  int64_t integer = own == MD_BOOL ? lua_toboolean(L, -1) : lua_tointeger(L, -1);
  double real = own == MD_FLOAT32 ? lua_tonumber(L, -1) : (double)integer;
  const md_dtype_facts *facts = &md_dtypes[r->dtype];
  if (!facts->is_float && r->dtype != MD_BOOL && !(real >= facts->lowest && real <= facts->highest))
    md_lua_error(L, "%s: %s does not fit %s", r->who, md_lua_describe(L, -1).text, md_dtype_names[r->dtype]);
  if (own == MD_FLOAT32) md_cast_row(r->dtype, r->next, MD_FLOAT64, &real, 1);
  else md_cast_row(r->dtype, r->next, MD_INT64, &integer, 1);
  r->next += facts->size;
}

// Reads the value on top of the stack.
static void read_level(reader *r, int level) {
  lua_State *L = r->L;
  if (++r->visited % 65536 == 0) MD_LUA_TRY(L, r->who, md_poll(md_lua_context(L)));
  if (level == r->ndim) {
    read_element(r);
    return;
  }
  if (!lua_istable(L, -1) || (int64_t)lua_rawlen(L, -1) != r->shape[level])
    md_lua_error(L, "%s: the lists are ragged: expected a list of %" PRId64 " in dimension %d, got %s",
                 r->who, r->shape[level], level + 1, md_lua_describe(L, -1).text);
  lua_pushnil(L);
  if (r->shape[level] == 0 && lua_next(L, -2))
    md_lua_error(L, "%s: expected a list, got %s", r->who, md_lua_describe(L, -3).text);
  if (r->shape[level] > 0) lua_pop(L, 1);
  for (int64_t i = 1; i <= r->shape[level]; i++) {
    lua_rawgeti(L, -1, i);
    read_level(r, level + 1);
    lua_pop(L, 1);
  }
}

md_tensor *md_lua_tensor_from_lists(lua_State *L, const char *who, int index, md_dtype dtype) {
  index = lua_absindex(L, index);
  luaL_checkstack(L, MD_MAX_DIMS + 8, NULL);
  md_tensor *out = md_lua_new_tensor(L);
  reader r = {L, who, .dtype = dtype};
  find_shape(&r, index);
  size_t size;
  MD_LUA_TRY(L, who, md_dense_size(md_lua_context(L), MD_UINT8, r.ndim, r.shape, &size));
  lua_pushvalue(L, index);
  if (dtype == MD_DTYPE_COUNT) {
    read_level(&r, 0);
    r.dtype = size ? r.widest : MD_FLOAT32;
  }
  MD_LUA_TRY(L, who, md_tensor_new(md_lua_context(L), r.dtype, r.ndim, r.shape, out));
  r.next = md_tensor_bytes(out);
  read_level(&r, 0);
  lua_pop(L, 1);
  return out;
}

void md_lua_push_element(lua_State *L, md_dtype dtype, const void *element) {
  if (md_dtype_is_float(dtype)) {
    double real;
    md_cast_row(MD_FLOAT64, &real, dtype, element, 1);
    lua_pushnumber(L, real);
    return;
  }
  int64_t integer;
  md_cast_row(MD_INT64, &integer, dtype, element, 1);
  if (dtype == MD_BOOL) lua_pushboolean(L, integer != 0);
  else lua_pushinteger(L, integer);
}

static void push_level(lua_State *L, const md_tensor *tensor, int level, const char *data) {
  if (level == tensor->ndim) {
    md_lua_push_element(L, tensor->dtype, data);
    return;
  }
  MD_LUA_TRY(L, "tolist", md_poll(md_lua_context(L)));
  lua_createtable(L, tensor->shape[level] < 1 << 24 ? (int)tensor->shape[level] : 1 << 24, 0);
  for (int64_t i = 0; i < tensor->shape[level]; i++) {
    push_level(L, tensor, level + 1, data + i * tensor->strides[level]);
    lua_rawseti(L, -2, i + 1);
  }
}

// Pushes a list of objects, each a list of rings, each a list of {x, y}.
static void push_polygons(lua_State *L, const md_tensor *polygons) {
  md_tensor *owner = md_lua_new_tensor(L);
  md_polygons p;
  MD_LUA_TRY(L, "tolist", md_polygons_open(md_lua_context(L), polygons, &p));
  *owner = p.held;
  lua_createtable(L, p.objects, 0);
  for (int object = 0; object < p.objects; object++) {
    lua_newtable(L);
    for (int r = p.first_ring[object]; r < p.first_ring[object + 1]; r++) {
      md_ring ring = md_polygons_ring(&p, r);
      lua_createtable(L, ring.count, 0);
      for (int i = 0; i < ring.count; i++) {
        lua_createtable(L, 2, 0);
        lua_pushnumber(L, ring.vertices[i].x);
        lua_rawseti(L, -2, 1);
        lua_pushnumber(L, ring.vertices[i].y);
        lua_rawseti(L, -2, 2);
        lua_rawseti(L, -2, i + 1);
      }
      lua_rawseti(L, -2, r - p.first_ring[object] + 1);
    }
    lua_rawseti(L, -2, object + 1);
  }
  md_tensor_release(owner);
  lua_remove(L, -2);
}

int md_lua_to_list(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "tolist");
  if (tensor->meta.type == MD_POLYGONS) {
    push_polygons(L, tensor);
    return 1;
  }
  // A copy of our own: finalizers may run while the lists are made, and write to the original.
  md_tensor *own = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "tolist", md_tensor_dense(md_lua_context(L), tensor, tensor->dtype, own));
  push_level(L, own, 0, md_tensor_bytes(own));
  md_tensor_release(own);
  return 1;
}
