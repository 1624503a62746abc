// Copies of a tensor: in another dtype, on another device, or through a Lua function.
#include "bindings/lua/base/modules.h"
#include "bindings/lua/tensor/families.h"
#include "runtime/core/names.h"
#include "runtime/device/location.h"
#include "runtime/geometry/follow.h"
#include "runtime/math/sort.h"

#include <string.h>

enum { LEVELS = 256, CALLS_BETWEEN_POLLS = 4096 };

static int clone(const md_call *call) {
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_tensor_clone(call->context, call->self, out));
  return 1;
}

static int item(const md_call *call) {
  if (md_tensor_count(call->self) != 1)
    md_lua_error(call->L, "item: takes a tensor of one element, got %s", md_tensor_text(call->self).text);
  md_call_push_item(call, call->self);
  return 1;
}

static int is_floating_point(const md_call *call) {
  lua_pushboolean(call->L, md_dtype_is_float(call->self->dtype));
  return 1;
}

// ---- dtypes and devices

static int push_cast(const md_call *call, md_dtype dtype) {
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_cast(call->context, call->self, dtype, out));
  md_follow_copy(out, call->self);
  return 1;
}

static int cast(const md_call *call) { return push_cast(call, (md_dtype)call->variant); }

static bool is_device_name(const char *name) {
  return md_same_name(name, "cpu") || md_name_starts_with(name, "cuda");
}

// Sets the device of the new tensor on top of the stack. Its values are transferred when they are needed.
static void move_to_device(const md_call *call, const char *device) {
  const md_location *location;
  MD_CALL_TRY(call, md_find_location(call->context, device, &location));
  if (location) md_lua_state(call->L)->has_used_gpu = true;
  md_lua_to_tensor(call->L, -1)->location = location;
}

static int to(const md_call *call) {
  static const md_parameter as_dtype = MD_DTYPE_PARAMETER("");
  lua_State *L = call->L;
  md_dtype dtype = call->self->dtype;
  const char *device = md_location_name(call->self->location);
  if (!call->given[0].present && !call->given[1].present)
    md_lua_error(L, "to: give a dtype, a device or both");
  for (int slot = 0; slot < 2; slot++) { // in either order: PyTorch puts the device first
    if (!call->given[slot].present) continue;
    int index = call->given[slot].integer;
    if (md_lua_to_tensor(L, index)) {
      dtype = md_lua_to_tensor(L, index)->dtype;
      device = md_location_name(md_lua_to_tensor(L, index)->location);
    } else if (lua_type(L, index) == LUA_TSTRING && is_device_name(lua_tostring(L, index))) {
      device = lua_tostring(L, index);
    } else {
      md_lua_arguments read;
      md_lua_read_argument(L, call->who, index, &as_dtype, &read, 0);
      dtype = (md_dtype)read.values[0].integer;
    }
  }
  push_cast(call, dtype);
  move_to_device(call, device);
  return 1;
}

// ---- map

// Stores the value on top of the stack, if it is a number or a boolean, and pops it.
static bool store_mapped(lua_State *L, md_dtype dtype, void *target) {
  bool usable = lua_type(L, -1) == LUA_TNUMBER || lua_isboolean(L, -1);
  int64_t integer = lua_isboolean(L, -1) ? lua_toboolean(L, -1) : lua_tointeger(L, -1);
  double real = lua_isboolean(L, -1) ? (double)integer : lua_tonumber(L, -1);
  if (dtype == MD_INT64 && lua_isinteger(L, -1)) memcpy(target, &integer, sizeof integer);
  else if (dtype == MD_BOOL) md_cast_row(dtype, target, MD_FLOAT64, &real, 1);
  else md_store_rounded(dtype, target, &real, 1);
  lua_pop(L, 1);
  return usable;
}

// Calls the function on one element, and leaves its result.
static void call_on(const md_call *call, md_dtype dtype, const void *element) {
  lua_pushvalue(call->L, call->given[0].integer);
  md_lua_push_element(call->L, dtype, element);
  lua_call(call->L, 1, 1);
}

static _Noreturn void refuse_result(const md_call *call, const void *element) {
  lua_State *L = call->L;
  call_on(call, call->self->dtype, element);
  md_lua_push_element(L, call->self->dtype, element);
  md_lua_error(L, "%s: the function must give a number, and gave %s for %s", call->who,
               md_lua_describe(L, -2).text, md_lua_describe(L, -1).text);
}

// The function may return nothing for levels that the tensor does not contain, as a lookup of class ids does.
// Raises if one of those levels does occur.
static void check_gaps(const md_call *call, const bool *gaps) {
  md_tensor *counts = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_bincount(call->context, call->self, LEVELS, counts));
  for (int level = 0; level < LEVELS; level++)
    if (gaps[level] && ((const int64_t *)md_tensor_bytes(counts))[level] > 0)
      refuse_result(call, &(uint8_t){(uint8_t)level});
}

static int map_levels(const md_call *call, md_dtype dtype) {
  md_tensor *table = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_tensor_new(call->context, dtype, 1, (int64_t[]){LEVELS}, table));
  bool gaps[LEVELS], has_gaps = false;
  for (int level = 0; level < LEVELS; level++) {
    call_on(call, MD_UINT8, &(uint8_t){(uint8_t)level});
    gaps[level] =
        !store_mapped(call->L, dtype, (char *)md_tensor_bytes(table) + level * md_dtype_size(dtype));
    has_gaps |= gaps[level];
  }
  if (has_gaps) check_gaps(call, gaps);
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_look_up(call->context, call->self, table, out));
  md_follow_elements(out, &call->self, 1, "map");
  return 1;
}

static int map(const md_call *call) {
  lua_State *L = call->L;
  int function = call->given[0].integer;
  if (!lua_isfunction(L, function) && luaL_getmetafield(L, function, "__call") == LUA_TNIL)
    md_lua_error(L, "%s: expected a function, got %s", call->who, md_lua_describe(L, function).text);
  md_dtype from = call->self->dtype, dtype = call->given[1].present ? (md_dtype)call->given[1].integer : from;
  if (from == MD_UINT8) return map_levels(call, dtype);

  const md_tensor *own = md_call_push_copy(call, call->self); // the function may write to the original
  MD_CALL_TRY(call, md_tensor_settle(call->context, own));
  md_tensor *out = md_lua_new_tensor(L);
  MD_CALL_TRY(call, md_tensor_new(call->context, dtype, own->ndim, own->shape, out));
  for (int64_t i = 0, count = md_tensor_count(own); i < count; i++) {
    const char *element = (const char *)md_tensor_bytes(own) + i * md_dtype_size(from);
    call_on(call, from, element);
    if (!store_mapped(L, dtype, (char *)md_tensor_bytes(out) + i * md_dtype_size(dtype)))
      refuse_result(call, element);
    if (i % CALLS_BETWEEN_POLLS == 0) MD_CALL_TRY(call, md_poll(call->context));
  }
  md_follow_elements(out, &own, 1, "map");
  return 1;
}

// ---- Printing

// (tensor) -> a plain copy of its values. A pending plan stays pending, so that printing a picture does not
// change how it is computed.
static int peek(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "tostring");
  md_tensor *out = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "tostring",
             md_tensor_new(md_lua_context(L), tensor->dtype, tensor->ndim, tensor->shape, out));
  MD_LUA_TRY(L, "tostring", md_tensor_store(md_lua_context(L), tensor, md_tensor_bytes(out)));
  return 1;
}

static int to_string(lua_State *L) {
  md_lua_require(L, "moondog.inspect");
  lua_getfield(L, -1, "tensor");
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  return 1;
}

#define CAST(name, dtype, dtype_name)                                                                        \
  { name, cast, dtype, NULL, "Short for `t:to(\"" dtype_name "\")`.", NULL, MD_METHOD_OWN_TYPE }

// clang-format off
static const md_method methods[] = {
    {"clone", clone, 0, NULL, "An independent tensor of the same type. Nothing is copied until one of the two is written to.",
     NULL, MD_METHOD_OWN_TYPE},
    {"to", to, 0,
     MD_PARAMETERS({"dtype", MD_ARG_VALUE, "a dtype, a device, or a tensor whose dtype and device to take", MD_OPTIONAL},
                   {"device", MD_ARG_VALUE, "\"cpu\", \"cuda\" or \"cuda:N\"", MD_OPTIONAL}),
     "Casts without scaling, and keeps the type: floats are truncated, and integers wrap around.",
     "image:to(\"float32\")", MD_METHOD_OWN_TYPE | MD_METHOD_OWN_DEVICE},
    CAST("bool", MD_BOOL, "bool"),
    CAST("byte", MD_UINT8, "uint8"),
    CAST("int", MD_INT32, "int32"),
    CAST("long", MD_INT64, "int64"),
    CAST("half", MD_FLOAT16, "float16"),
    CAST("bfloat16", MD_BFLOAT16, "bfloat16"),
    CAST("float", MD_FLOAT32, "float32"),
    CAST("double", MD_FLOAT64, "float64"),
    {"item", item, 0, NULL, "The one element of a tensor, as a Lua value.", "md.tensor { 7 }:item()", .returns = "number|boolean"},
    {"is_floating_point", is_floating_point, 0, NULL, "Whether the dtype is a float.", .returns = "boolean"},
    {"map", map, 0,
     MD_PARAMETERS({"fn", MD_ARG_VALUE, "a pure function from an element to a number"}, MD_DTYPE_PARAMETER("of the result, by default the same")),
     "Applies a function to each element; for uint8, to each of the 256 levels once. An integer dtype gets the nearest value in its range.",
     "image:map(function(level) return 255 * (level / 255) ^ 0.8 end)", MD_METHOD_IN_PLACE},
    {0},
};
// clang-format on

void md_lua_open_tensor_convert(lua_State *L) {
  md_lua_add_methods(L, methods);
  md_lua_add_tensor_methods(L,
                            (const luaL_Reg[]){{"tolist", md_lua_to_list}, {"__tostring", to_string}, {0}});
  luaL_setfuncs(L, (const luaL_Reg[]){{"peek", peek}, {0}}, 0);
}
