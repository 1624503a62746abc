// The binding's state: one for each interpreter, kept in its registry.
#ifndef MD_LUA_STATE_H
#define MD_LUA_STATE_H

#include "bindings/lua/base/owners.h"

struct md_builder;

typedef struct md_lua {
  md_context context;
  bool has_core;          // "moondog.core" has been built
  bool typed_results;     // md.set_return_type("typed")
  bool is_generational;   // switch to generational GC once the library is open; never in a host's own state
  bool has_used_gpu;      // until it is set, calls skip checking which device their tensors are on
  uint64_t last_origin;   // of placements
  md_status raised;       // the cause of the last error that the binding raised
  size_t live_when_paced; // md_heap_live when the collector was last stepped
  size_t live_when_swept; // the lowest live_when_paced since the binding last ran a full collection
  // For md.dataset: an md_script_runner, or NULL.
  void (*run_script)(struct md_builder *builder, const char *kind, const char *path);
  struct md_builder *builder; // of the data set that this interpreter is reading, or NULL
} md_lua;

// Gives `L` its state, over `heap` (NULL for a heap of its own), unless it has one. May raise.
md_lua *md_lua_attach(lua_State *L, md_heap *heap);
md_lua *md_lua_state(lua_State *L);
static inline md_context *md_lua_context(lua_State *L) { return &md_lua_state(L)->context; }

// Steps the garbage collector by the bytes allocated since its last step. Lua counts only a tensor's small
// handle, not the megabytes of pixels behind it, and would collect far too late.
void md_lua_pace_collector(lua_State *L);

#endif
