// Loads moondog's own Lua modules: the files under lua/, compiled to bytecode by cmake/embed.c. Parsing them
// would take most of the start-up time.
#ifndef MD_LUA_MODULES_H
#define MD_LUA_MODULES_H

#include "bindings/lua/base/errors.h"

typedef struct md_embedded {
  const char *name; // as given to `require`: "moondog.sample", "recipes.yolo"
  const unsigned char *code;
  size_t size;
} md_embedded;

// Ends with an entry whose name is NULL.
extern const md_embedded md_embedded_files[];
const md_embedded *md_find_embedded(const char *name);

// Pops a table, and registers it as the first module, "moondog.core".
void md_lua_open_modules(lua_State *L);
// Pushes a module, such as "moondog.sample", and loads it if this is its first use.
void md_lua_require(lua_State *L, const char *name);

#endif
