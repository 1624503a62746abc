#include "bindings/lua/tensor/families.h"

#include "runtime/geometry/polygons.h"
#include "runtime/plan/step.h"

#include <math.h>

#define WHO "Polygons"

// Pushes the ring on top of the stack as a dense float64 tensor: x, y, x, y ...
static void push_ring(lua_State *L, lua_Integer object) {
  const md_tensor *given = md_lua_to_tensor(L, -1);
  if (!given && !lua_istable(L, -1))
    md_lua_error(L, WHO ": object %lld must be a list of rings, and holds %s", object,
                 md_lua_describe(L, -1).text);
  md_tensor *ring = given ? md_lua_new_tensor(L) : md_lua_tensor_from_lists(L, WHO, -1, MD_FLOAT64);
  if (given) MD_LUA_TRY(L, WHO, md_tensor_dense(md_lua_context(L), given, MD_FLOAT64, ring));
  int64_t count = md_tensor_count(ring);
  if (!(ring->ndim == 2 ? ring->shape[1] == 2 : ring->ndim == 1 && count % 2 == 0) || count < 6)
    md_lua_error(L,
                 WHO ": object %lld must be a list of rings, each K x 2 (or x, y, x, y ...) with 3 or more "
                     "vertices, and holds one of the shape %s",
                 object, md_shape_text(ring->ndim, ring->shape).text);
  for (int64_t i = 0; i < count; i++)
    if (!isfinite(((const double *)md_tensor_bytes(ring))[i]))
      md_lua_error(L, WHO ": object %lld has a coordinate that is not finite", object);
}

// Validates the objects at index 1, and pushes them as a flat list: `true` where an object begins, then its
// rings. All errors are raised here, since `build` holds memory that a longjmp would leak.
static void push_checked(lua_State *L) {
  if (!lua_istable(L, 1))
    md_lua_error(L, WHO ": expected a list of objects, got %s", md_lua_describe(L, 1).text);
  lua_newtable(L);
  int list = lua_gettop(L);
  lua_Integer length = 0;
  for (lua_Integer object = 1; object <= (lua_Integer)lua_rawlen(L, 1); object++) {
    if (lua_rawgeti(L, 1, object) != LUA_TTABLE)
      md_lua_error(L, WHO ": object %lld must be a list of rings, got %s", object,
                   md_lua_describe(L, -1).text);
    lua_pushboolean(L, true);
    lua_rawseti(L, list, ++length);
    for (lua_Integer ring = 1; lua_rawgeti(L, list + 1, ring) != LUA_TNIL; ring++) {
      push_ring(L, object);
      lua_rawseti(L, list, ++length);
      lua_settop(L, list + 1);
      MD_LUA_TRY(L, WHO, md_poll(md_lua_context(L)));
    }
    lua_settop(L, list);
  }
}

static md_status build(lua_State *L, int list, md_dtype dtype, md_size canvas, md_tensor *out) {
  md_polygons_builder builder = {md_lua_context(L)};
  for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, list); i++) {
    lua_rawgeti(L, list, i);
    const md_tensor *ring = md_lua_to_tensor(L, -1);
    if (ring) md_polygons_add_ring(&builder, md_tensor_bytes(ring), (size_t)md_tensor_count(ring) / 2);
    else md_polygons_add_object(&builder);
    lua_pop(L, 1);
  }
  return md_polygons_finish(&builder, dtype, canvas, out);
}

static int new_polygons(lua_State *L) {
  static const md_parameter parameters[] = {
      MD_CANVAS_SIZE_PARAMETER,
      {"dtype", MD_ARG_CHOICE, "that of the vertices", MD_DEFAULTED, MD_FLOAT64, md_dtype_names},
      {0}};
  md_lua_arguments read;
  md_lua_read_arguments(L, WHO, 2, parameters, &read);
  md_size canvas = {(int)read.values[0].numbers[0], (int)read.values[0].numbers[1]};
  md_dtype dtype = (md_dtype)read.values[1].integer;
  if (dtype == MD_BOOL) md_lua_error(L, WHO ": vertices cannot be bool");
  push_checked(L);
  int list = lua_gettop(L);
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, WHO, build(L, list, dtype, canvas, out));
  return 1;
}

// Takes a list that is not empty.
static int concat_polygons(lua_State *L) {
  int count = (int)lua_rawlen(L, 1);
  const md_tensor **parts = (const md_tensor **)lua_newuserdatauv(L, (size_t)count * sizeof(void *), 0);
  for (int i = 0; i < count; i++) {
    lua_rawgeti(L, 1, i + 1);
    parts[i] = md_lua_check_tensor(L, -1, "concat_instances");
    lua_pop(L, 1);
  }
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "concat_instances", md_polygons_concat(md_lua_context(L), parts, count, out));
  return 1;
}

void md_lua_open_polygons(lua_State *L) {
  luaL_setfuncs(L, (const luaL_Reg[]){{"Polygons", new_polygons}, {"concat_polygons", concat_polygons}, {0}},
                0);
}
