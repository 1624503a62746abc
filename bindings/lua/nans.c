// The search for NaN in a recipe's results, for lua/moondog/pipeline/results.lua.
#include "bindings/lua/parts.h"
#include "runtime/core/nan.h"

// (tensor) -> false if its dtype or the way that it was made rules that out. What is on a GPU is left there.
static int may_hold_new_nan(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "may_hold_new_nan");
  lua_pushboolean(L, md_may_hold_new_nan(tensor) && !tensor->location);
  return 1;
}

// (tensor) -> whether it holds floats. Any NaN among them counts as given from now on.
static int take_nan_as_given(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "take_nan_as_given");
  tensor->storage->nans = MD_NANS_NOT_NEW;
  lua_pushboolean(L, md_dtype_is_float(tensor->dtype));
  return 1;
}

static md_status search(md_context *context, const md_tensor *tensor, bool *found) {
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, tensor, tensor->dtype, &dense));
  *found = md_holds_nan(dense.dtype, md_tensor_bytes(&dense), md_tensor_count(&dense));
  md_tensor_release(&dense);
  return MD_OK;
}

// (tensor) -> whether it does. It computes pending values.
static int holds_nan(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "holds_nan");
  bool found = false;
  MD_LUA_TRY(L, NULL, search(md_lua_context(L), tensor, &found));
  lua_pushboolean(L, found);
  return 1;
}

// (tensor) -> if its values are pending, a copy that fails when they come out with a NaN; or else nothing.
static int refusing_nan(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "refusing_nan");
  if (!tensor->storage->deferred || !md_tensor_is_whole(tensor)) return 0;
  md_tensor *copy = md_lua_new_tensor(L);
  MD_LUA_TRY(L, NULL, md_tensor_clone(md_lua_context(L), tensor, copy));
  copy->storage->nans = MD_NANS_REFUSED;
  return 1;
}

void md_lua_open_nans(lua_State *L) {
  static const luaL_Reg functions[] = {{"may_hold_new_nan", may_hold_new_nan},
                                       {"take_nan_as_given", take_nan_as_given},
                                       {"holds_nan", holds_nan},
                                       {"refusing_nan", refusing_nan},
                                       {0}};
  luaL_setfuncs(L, functions, 0);
  md_lua_set_text(L, "nan_remedy", MD_NAN_REMEDY);
}
