// A tensor's `__index`: its methods, and fields such as `shape`. Keys other than strings go to index.c.
#include "bindings/lua/tensor/families.h"
#include "runtime/core/names.h"
#include "runtime/core/range.h"

#include <math.h>
#include <string.h>

static const char *const metadata_names[] = {"canvas_size", "format", "clamping_mode", "semantic",
                                             "flip_pairs",  "range",  "alpha",         NULL};

// Pushes one number, or a list with one for each channel.
static void push_levels(lua_State *L, const float *levels, int count) {
  if (count > 1) lua_createtable(L, count, 0);
  for (int c = 0; c < count; c++) {
    lua_Integer whole;
    if (levels[c] == floorf(levels[c]) && lua_numbertointeger(levels[c], &whole)) lua_pushinteger(L, whole);
    else lua_pushnumber(L, levels[c]);
    if (count > 1) lua_rawseti(L, -2, c + 1);
  }
}

// Pushes { black, white }.
static void push_range(lua_State *L, const md_range *range, md_dtype dtype) {
  lua_createtable(L, 2, 0);
  push_levels(L, range->black, range->count);
  lua_rawseti(L, -2, 1);
  if (md_dtype_is_float(dtype) || range->white[0] != (float)md_dtypes[dtype].white)
    push_levels(L, range->white, range->count);
  else lua_pushinteger(L, INT64_MAX >> (63 - md_dtypes[dtype].value_bits)); // which a float cannot hold
  lua_rawseti(L, -2, 2);
}

static void push_known_range(lua_State *L, const md_tensor *picture) {
  md_range range = md_dtype_is_float(picture->dtype) ? picture->meta.range : md_range_at_hand(picture);
  if (md_range_is_stated(&range) && range.count > 0) push_range(L, &range, picture->dtype);
  else lua_pushnil(L);
}

// (who, picture) -> its range, by a look at the values if need be, and whether it is normalized.
static int require_range(lua_State *L) {
  const char *who = luaL_checkstring(L, 1);
  const md_tensor *picture = md_lua_check_any_tensor(L, 2, who);
  md_range range;
  MD_LUA_TRY(L, who, md_require_range(md_lua_context(L), picture, &range));
  push_range(L, &range, picture->dtype);
  lua_pushboolean(L, range.kind == MD_RANGE_NORMALIZED);
  return 2;
}

// (tensor, like) -> a view with the range and alpha of `like`, whose channels it has.
static int with_range(lua_State *L) {
  const md_tensor *given = md_lua_check_any_tensor(L, 1, "with_range");
  md_range range = md_lua_check_any_tensor(L, 2, "with_range")->meta.range;
  md_tensor *view = md_lua_new_tensor(L);
  md_tensor_view(given, view);
  if (!md_range_is_stated(&range)) md_range_forget(&range); // the bounds of other values say nothing
  if (md_range_is_stated(&range) || !md_range_is_stated(&view->meta.range)) view->meta.range = range;
  view->meta.range.alpha = range.alpha;
  return 1;
}

static void push_field(lua_State *L, const md_tensor *tensor, const char *name) {
  const md_meta *meta = &tensor->meta;
  if (strcmp(name, "shape") == 0) md_lua_push_integers(L, tensor->ndim, tensor->shape);
  else if (strcmp(name, "ndim") == 0) lua_pushinteger(L, tensor->ndim);
  else if (strcmp(name, "dtype") == 0) lua_pushstring(L, md_dtype_names[tensor->dtype]);
  else if (strcmp(name, "device") == 0) lua_pushstring(L, md_location_name(tensor->location));
  else if (md_type_has(meta->type, MD_TRAIT_COORDINATES) && strcmp(name, "canvas_size") == 0)
    md_lua_push_integers(L, 2, (int64_t[]){meta->canvas.height, meta->canvas.width});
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
  else if (md_type_has(meta->type, MD_TRAIT_QUANTITY) && strcmp(name, "sparse") == 0)
    lua_pushboolean(L, meta->sparse);
  else if (meta->type == MD_KEYPOINTS && meta->detail && strcmp(name, "flip_pairs") == 0)
    md_lua_push_joint_pairs(L, (int)(meta->detail->size / sizeof(int32_t[2])),
                            (const int32_t *)meta->detail->data);
  else if (md_type_has_range(meta->type) && strcmp(name, "range") == 0) push_known_range(L, tensor);
  else if (md_type_has_range(meta->type) && strcmp(name, "alpha") == 0) lua_pushboolean(L, meta->range.alpha);
  else lua_pushnil(L);
}

// Code may probe a tensor for a field, so an unknown name is nil, unless it looks like a misspelled method.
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

void md_lua_open_tensor_fields(lua_State *L) {
  md_lua_set_function(L, "require_range", require_range);
  md_lua_set_function(L, "with_range", with_range);
  md_lua_push_tensor_class(L);
  lua_getfield(L, -2, "tensor_methods");
  lua_pushcclosure(L, index_tensor, 1);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 1);
}
