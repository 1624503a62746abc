// The constructors of typed tensors, and `wrap` and `as_tensor`, which add and remove a type.
#include "bindings/lua/tensor/families.h"
#include "runtime/core/range.h"
#include "runtime/core/typed.h"
#include "runtime/plan/step.h"

#include <string.h>

#define DTYPE MD_DTYPE_PARAMETER("converts the data to this dtype")

static const md_parameter plain_parameters[] = {DTYPE, {0}};

// Pushes a plain tensor on the data at index 1: a view of a tensor, or a new one from lists.
static md_tensor *push_data(lua_State *L, const char *who, const md_argument *dtype, md_dtype of_lists) {
  const md_tensor *given = md_lua_to_tensor(L, 1);
  if (!given && !lua_istable(L, 1))
    md_lua_error(L, "%s: expected a tensor or nested lists, got %s", who, md_lua_describe(L, 1).text);
  if (!given)
    return md_lua_tensor_from_lists(L, who, 1, dtype->present ? (md_dtype)dtype->integer : of_lists);
  md_tensor *out = md_lua_new_tensor(L);
  if (!dtype->present || (md_dtype)dtype->integer == given->dtype) md_tensor_view(given, out);
  else MD_LUA_TRY(L, who, md_tensor_dense(md_lua_context(L), given, (md_dtype)dtype->integer, out));
  md_meta_assign(&out->meta, &(md_meta){MD_TENSOR, .range = md_range_after_cast(given, out->dtype)});
  return out;
}

static int finish(lua_State *L, const char *who, md_tensor *tensor, md_meta meta) {
  meta.range = md_type_has_range(meta.type) ? tensor->meta.range : (md_range){0};
  MD_LUA_TRY(L, who, md_tensor_set_type(md_lua_context(L), tensor, &meta));
  return 1;
}

static md_size size_of(const md_argument *canvas) {
  return (md_size){(int)canvas->numbers[0], (int)canvas->numbers[1]};
}

// Upvalues: the type's name and its number.
static int new_simple(lua_State *L) {
  const char *who = lua_tostring(L, lua_upvalueindex(1));
  md_lua_arguments read;
  md_lua_read_arguments(L, who, 2, plain_parameters, &read);
  md_meta meta = {(md_type)lua_tointeger(L, lua_upvalueindex(2))};
  md_tensor *tensor = push_data(L, who, &read.values[0], MD_DTYPE_COUNT);
  if (meta.type != MD_CUSTOM) return finish(L, who, tensor, meta);
  MD_LUA_TRY(L, who, md_tensor_set_custom_type(md_lua_context(L), tensor, who));
  return 1;
}

// Upvalues: as for new_simple.
static int new_picture(lua_State *L) {
  static const md_parameter parameters[] = {
      DTYPE,
      {"range", MD_ARG_NUMBERS, "the values of black and white", MD_OPTIONAL, .lengths = MD_LENGTH(2)},
      {"alpha", MD_ARG_BOOLEAN, "the last channel is opacity", MD_OPTIONAL},
      {0}};
  const char *who = lua_tostring(L, lua_upvalueindex(1));
  md_lua_arguments read;
  md_lua_read_arguments(L, who, 2, parameters, &read);
  const md_argument *range = &read.values[1], *alpha = &read.values[2];
  md_tensor *picture = push_data(L, who, &read.values[0], MD_DTYPE_COUNT);
  finish(L, who, picture, (md_meta){(md_type)lua_tointeger(L, lua_upvalueindex(2))});
  if (range->present)
    MD_LUA_TRY(L, who, md_declare_range(md_lua_context(L), picture, range->numbers[0], range->numbers[1]));
  if (alpha->integer) MD_LUA_TRY(L, who, md_declare_alpha(md_lua_context(L), picture));
  else if (alpha->present) picture->meta.range.alpha = false;
  return 1;
}

// Upvalues: as for new_simple.
static int new_map(lua_State *L) {
  static const md_parameter parameters[] = {
      DTYPE, {"sparse", MD_ARG_BOOLEAN, "its values are never blended", MD_DEFAULTED}, {0}};
  const char *who = lua_tostring(L, lua_upvalueindex(1));
  md_lua_arguments read;
  md_lua_read_arguments(L, who, 2, parameters, &read);
  md_meta meta = {(md_type)lua_tointeger(L, lua_upvalueindex(2)), .sparse = read.values[1].integer};
  return finish(L, who, push_data(L, who, &read.values[0], MD_FLOAT32), meta);
}

static int new_tensor(lua_State *L) {
  md_lua_arguments read;
  luaL_checkany(L, 1);
  md_lua_read_arguments(L, "tensor", 2, plain_parameters, &read);
  const md_argument *dtype = &read.values[0];
  if (lua_type(L, 1) == LUA_TNUMBER || lua_isboolean(L, 1)) {
    md_lua_tensor_from_lists(L, "tensor", 1, dtype->present ? (md_dtype)dtype->integer : MD_DTYPE_COUNT);
    return 1;
  }
  const md_tensor *data = push_data(L, "tensor", dtype, MD_DTYPE_COUNT);
  if (lua_istable(L, 1)) return 1;
  md_tensor *copy = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "tensor", md_tensor_clone(md_lua_context(L), data, copy));
  return 1;
}

static int new_mask(lua_State *L) {
  static const md_parameter parameters[] = {
      DTYPE, {"semantic", MD_ARG_BOOLEAN, "N x H x W is not one plane for each object", MD_DEFAULTED}, {0}};
  md_lua_arguments read;
  md_lua_read_arguments(L, "Mask", 2, parameters, &read);
  md_meta meta = {MD_MASK, .semantic = read.values[1].integer};
  return finish(L, "Mask", push_data(L, "Mask", &read.values[0], MD_DTYPE_COUNT), meta);
}

static int new_boxes(lua_State *L) {
  static const md_parameter parameters[] = {
      {"format", MD_ARG_CHOICE, "what the columns mean", .choices = md_box_format_names},
      MD_CANVAS_SIZE_PARAMETER,
      {"clamping_mode", MD_ARG_CHOICE, "how boxes are kept on the canvas", MD_NULLABLE,
       .choices = md_clamping_names},
      DTYPE,
      {0}};
  md_lua_arguments read;
  md_lua_read_arguments(L, "BoundingBoxes", 2, parameters, &read);
  const md_argument *given = read.values;
  md_meta meta = {MD_BOXES, size_of(&given[1]), (md_box_format)given[0].integer,
                  given[2].present ? (md_clamping)given[2].integer : MD_CLAMP_NONE};
  return finish(L, "BoundingBoxes", push_data(L, "BoundingBoxes", &given[3], MD_FLOAT32), meta);
}

static int new_keypoints(lua_State *L) {
  static const md_parameter parameters[] = {
      MD_CANVAS_SIZE_PARAMETER,
      DTYPE,
      {"flip_pairs", MD_ARG_POINTS, "the joints that swap in a mirror", MD_OPTIONAL},
      {0}};
  md_lua_arguments read;
  md_lua_read_arguments(L, "KeyPoints", 2, parameters, &read);
  md_tensor *points = push_data(L, "KeyPoints", &read.values[1], MD_FLOAT32);
  finish(L, "KeyPoints", points, (md_meta){MD_KEYPOINTS, size_of(&read.values[0])});
  const md_argument *pairs = &read.values[2];
  if (pairs->present)
    MD_LUA_TRY(L, "KeyPoints",
               md_tensor_set_flip_pairs(md_lua_context(L), points, pairs->numbers, pairs->count / 2));
  return 1;
}

static void push_simple_constructor(lua_State *L, const char *name, md_type type) {
  lua_pushstring(L, name);
  lua_pushinteger(L, type);
  lua_CFunction make = md_type_has(type, MD_TRAIT_QUANTITY) ? new_map : new_simple;
  lua_pushcclosure(L, md_type_has(type, MD_TRAIT_PICTURE) ? new_picture : make, 2);
}

static int custom_constructor(lua_State *L) {
  push_simple_constructor(L, luaL_checkstring(L, 1), MD_CUSTOM);
  return 1;
}

static int type_of(lua_State *L) {
  const md_tensor *tensor = md_lua_to_tensor(L, 1);
  lua_pushstring(L, tensor ? md_meta_type_name(&tensor->meta) : NULL);
  return 1;
}

static int wrap(lua_State *L) {
  md_lua_check_any_tensor(L, 1, "wrap");
  const md_tensor *like = md_lua_check_any_tensor(L, 2, "wrap");
  md_tensor *data = push_data(L, "wrap", &(md_argument){0}, MD_DTYPE_COUNT);
  md_range *range = &data->meta.range;
  // Floats may have been rescaled, as in md.wrap(image / 255, image), so their range is never taken over.
  if (!md_dtype_is_float(data->dtype) && data->dtype == like->dtype && !md_range_is_stated(range) &&
      md_range_is_stated(&like->meta.range))
    *range = md_range_between(MD_RANGE_KNOWN, like->meta.range.black[0], like->meta.range.white[0]);
  range->alpha |= like->meta.range.alpha && md_channel_count(data) == md_channel_count(like);
  return finish(L, "wrap", data, like->meta);
}

static int as_tensor(lua_State *L) {
  md_lua_check_any_tensor(L, 1, "as_tensor");
  push_data(L, "as_tensor", &(md_argument){0}, MD_DTYPE_COUNT);
  return 1;
}

// `core.traits`: for each trait, the set of the names of the types that have it.
static void add_traits(lua_State *L) {
  static const struct {
    const char *name;
    md_trait trait;
  } traits[] = {
      {"picture", MD_TRAIT_PICTURE},   {"map", MD_TRAIT_MAP},         {"coordinates", MD_TRAIT_COORDINATES},
      {"discrete", MD_TRAIT_DISCRETE}, {"ragged", MD_TRAIT_RAGGED},   {"per_object", MD_TRAIT_PER_OBJECT},
      {"raster", MD_TRAIT_RASTER},     {"label", MD_TRAIT_LABEL},     {"spatial", MD_TRAIT_SPATIAL},
      {"quantity", MD_TRAIT_QUANTITY}, {"vectors", MD_TRAIT_VECTORS},
  };
  lua_newtable(L);
  for (size_t i = 0; i < sizeof traits / sizeof *traits; i++) {
    lua_newtable(L);
    for (int type = 0; type < MD_CUSTOM; type++) {
      if (!md_type_has((md_type)type, traits[i].trait)) continue;
      lua_pushboolean(L, true);
      lua_setfield(L, -2, md_type_names[type]);
    }
    lua_setfield(L, -2, traits[i].name);
  }
  lua_setfield(L, -2, "traits");
}

void md_lua_open_types(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"tensor", new_tensor},
      {"Mask", new_mask},
      {"BoundingBoxes", new_boxes},
      {"KeyPoints", new_keypoints},
      {"type", type_of},
      {"wrap", wrap},
      {"custom_constructor", custom_constructor},
      {0},
  };
  luaL_setfuncs(L, functions, 0);
  add_traits(L);
  md_lua_add_tensor_methods(L, (const luaL_Reg[]){{"as_tensor", as_tensor}, {0}});
  static const md_type simple[] = {MD_IMAGE, MD_VIDEO, MD_PER_INSTANCE, MD_PER_IMAGE, MD_DENSE_MAP, MD_FLOW};
  for (size_t i = 0; i < sizeof simple / sizeof *simple; i++) {
    push_simple_constructor(L, md_type_names[simple[i]], simple[i]);
    lua_setfield(L, -2, md_type_names[simple[i]]);
  }
}
