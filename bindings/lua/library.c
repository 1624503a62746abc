// Opens the library: the C functions, and then the Lua modules that are built on them.
#include "bindings/lua/binding.h"
#include "bindings/lua/parts.h"
#include "bindings/lua/tensor/families.h"
#include "runtime/core/names.h"

// clang-format off
static void (*const parts[])(lua_State *L) = {
    md_lua_open_handles,
    md_lua_open_errors,
    md_lua_open_arguments,
    md_lua_open_tracing,
    md_lua_open_methods,
    md_lua_open_tensor_fields,
    md_lua_open_tensor_arithmetic,
    md_lua_open_tensor_convert,
    md_lua_open_tensor_create,
    md_lua_open_tensor_effects,
    md_lua_open_tensor_index,
    md_lua_open_tensor_reduce,
    md_lua_open_tensor_shape,
    md_lua_open_tensor_files,
    md_lua_open_polygons,
    md_lua_open_types,
    md_lua_open_calls,
    md_lua_open_nans,
    md_lua_open_placements,
    md_lua_open_sample_fields,
    md_lua_open_images,
    md_lua_open_operations,
    md_lua_open_random,
    md_lua_open_dataset,
    md_lua_open_cuda,
    md_lua_open_limits,
    md_lua_open_json,
    md_lua_open_records,
    md_lua_open_explain,
    md_lua_open_draw,
    NULL,
};
// clang-format on

void md_lua_open_core(lua_State *L) {
  luaL_checkstack(L, 8, NULL);
  md_lua *state = md_lua_attach(L, NULL);
  if (!state->has_core) {
    lua_newtable(L);
    md_lua_set_text(L, "version", MD_VERSION);
    for (int i = 0; parts[i]; i++) parts[i](L);
    md_lua_open_modules(L);
    state->has_core = true;
  }
  md_lua_require(L, "moondog.core");
}

// The last is there for the Python package, which reaches Lua only through recipes.
const char *const md_lua_public_modules[] = {"moondog", "moondog.albumentations", "moondog.convert", NULL};

void md_lua_preload(lua_State *L, lua_CFunction open_module) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  for (int i = 0; md_lua_public_modules[i]; i++)
    md_lua_set_function(L, md_lua_public_modules[i], open_module);
  lua_pop(L, 1);
}

int md_lua_open_library(lua_State *L) {
  int wanted = lua_type(L, 1) == LUA_TSTRING ? md_name_index(md_lua_public_modules, lua_tostring(L, 1)) : 0;
  md_lua_open_core(L);
  lua_pop(L, 1);
  md_lua_require(L, "moondog");
  if (wanted > 0) md_lua_require(L, md_lua_public_modules[wanted]);
  // Not before now, since loading the modules makes little garbage.
  if (md_lua_state(L)->is_generational) lua_gc(L, LUA_GCGEN, 0, 0);
  return 1;
}
