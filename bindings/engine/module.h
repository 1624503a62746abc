// What `require "moondog"` calls, in our own interpreters and in a host's: the Lua library with md.loader.
#ifndef MD_ENGINE_MODULE_H
#define MD_ENGINE_MODULE_H

#include <lua.h>

int md_open_module(lua_State *L);

#endif
