// Placements (runtime/core/placement.h) as Lua values, for lua/moondog/sample/alignment.lua and the trace.
#include "bindings/lua/parts.h"
#include "runtime/geometry/alignment.h"
#include "runtime/geometry/follow.h"
#include "runtime/geometry/projection.h"

#include <string.h>

#define PLACEMENT "moondog.Placement"

static md_tensor *check_handle(lua_State *L, const char *who) {
  md_lua_check_any_tensor(L, 1, who);
  return md_lua_to_tensor(L, 1);
}

// (tensor, origin or nil, picture or nil) -> the origin. Makes the tensor a source, by default a new one.
// With a picture, it is plain coordinates on that picture.
static int start_placement(lua_State *L) {
  md_tensor *tensor = check_handle(L, "start_placement"), *picture = md_lua_to_tensor(L, 3);
  lua_Integer origin = luaL_opt(L, luaL_checkinteger, 2, (lua_Integer)++md_lua_state(L)->last_origin);
  md_tensor source = picture ? *picture : *tensor; // borrowed
  md_start_placement(&source, (uint64_t)origin);
  md_placement started = md_placement_of(&source);
  if (picture) started.row_dim = started.column_dim = 0;
  md_set_placement(tensor, &started);
  lua_pushinteger(L, origin);
  return 1;
}

// (tensor) -> a copy of its record, its origin, its height and its width; or nothing.
static int placement(lua_State *L) {
  md_placement own = md_placement_of(check_handle(L, "placement"));
  if (!own.origin) return 0;
  *(md_placement *)lua_newuserdatauv(L, sizeof own, 0) = own;
  luaL_setmetatable(L, PLACEMENT);
  lua_pushinteger(L, (lua_Integer)own.origin);
  lua_pushinteger(L, own.size.height);
  lua_pushinteger(L, own.size.width);
  return 4;
}

// (any value) -> how often md.on_purpose has marked it, or false.
static int is_excused(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  if (tensor && tensor->placement.doubts.excuses > 0) lua_pushinteger(L, tensor->placement.doubts.excuses);
  else lua_pushboolean(L, false);
  return 1;
}

static md_move move_at(lua_State *L, int index) {
  return (md_move){luaL_checkudata(L, index, PLACEMENT), luaL_checkudata(L, index + 1, PLACEMENT)};
}

// (the picture's record before and after, the labels' before and after, whether they have a canvas) -> nil if
// they moved alike.
static int compare_moves(lua_State *L) {
  static const char *const verdicts[] = {NULL, "labels stayed", "picture stayed", "moved apart"};
  lua_pushstring(L, verdicts[md_compare_moves(move_at(L, 1), move_at(L, 3), lua_toboolean(L, 5))]);
  return 1;
}

static void push_matrix(lua_State *L, double matrix[3][3]) {
  lua_createtable(L, 9, 0);
  for (int i = 0; i < 9; i++) {
    lua_pushnumber(L, matrix[i / 3][i % 3]);
    lua_rawseti(L, -2, i + 1);
  }
}

// (a tensor's record before and after) -> the matrix of the move, row by row, if that tells all of it.
static int move_matrix(lua_State *L) {
  md_projection move;
  if (!md_move_matrix(move_at(L, 1), &move)) return 0;
  push_matrix(L, move.at);
  return 1;
}

// (tensor) -> a view of it that md.on_purpose has marked.
static int excuse(lua_State *L) {
  const md_tensor *tensor = check_handle(L, "on_purpose");
  md_tensor *view = md_lua_new_tensor(L);
  md_tensor_view(tensor, view);
  if (!md_placement_of(view).origin) md_start_placement(view, ++md_lua_state(L)->last_origin);
  view->placement.doubts.excuses++;
  return 1;
}

// (tensor, like) -> a view that stands where `like` does. It is for effects that shuffle or smear pixels, and
// leave each object where it was.
static int with_placement(lua_State *L) {
  const md_tensor *tensor = check_handle(L, "with_placement");
  const md_tensor *like = md_lua_check_any_tensor(L, 2, "with_placement");
  md_tensor *view = md_lua_new_tensor(L);
  md_tensor_view(tensor, view);
  md_follow_copy(view, like);
  return 1;
}

static void set_size(lua_State *L, const char *name, md_size size) {
  md_lua_push_integers(L, 2, (int64_t[]){size.height, size.width});
  lua_setfield(L, -2, name);
}

// (tensor) -> its origin, and either { matrix, source_size, size } or why there is no such mapping; or
// nothing.
static int source_mapping(lua_State *L) {
  md_placement own = md_placement_of(check_handle(L, "source_mapping"));
  if (!own.origin) return 0;
  if (own.doubts.mixtures)
    md_placement_lose(&own, "assignment", "mixes pictures that were moved differently");
  lua_pushinteger(L, (lua_Integer)own.origin);
  if (own.lost_in) {
    lua_pushfstring(L, "%s %s", own.lost_in, own.lost_because);
    return 2;
  }
  lua_createtable(L, 0, 3);
  set_size(L, "source_size", own.source);
  set_size(L, "size", own.size);
  push_matrix(L, own.matrix);
  lua_setfield(L, -2, "matrix");
  return 2;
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

void md_lua_open_placements(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"start_placement", start_placement},
      {"placement", placement},
      {"compare_moves", compare_moves},
      {"move_matrix", move_matrix},
      {"excuse", excuse},
      {"is_excused", is_excused},
      {"source_mapping", source_mapping},
      {"map_back", map_back},
      {"with_placement", with_placement},
      {0},
  };
  luaL_newmetatable(L, PLACEMENT);
  lua_pop(L, 1);
  luaL_setfuncs(L, functions, 0);
}
