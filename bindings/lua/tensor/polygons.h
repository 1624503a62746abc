// Polygons as Lua values.
#ifndef MD_LUA_POLYGONS_H
#define MD_LUA_POLYGONS_H

#include "bindings/lua/binding.h"

// Pushes a list of objects, each a list of rings, each a list of {x, y}.
void md_lua_push_polygon_lists(lua_State *L, const md_tensor *polygons);

#endif
