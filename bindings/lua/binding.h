// What all of the Lua binding shares: the interpreter's state, errors, and tensors as Lua values.
//
// A Lua error is a longjmp. So a function makes its userdata first, acquires into it, and raises last.
#ifndef MD_LUA_BINDING_H
#define MD_LUA_BINDING_H

#include "runtime/core/tensor.h"

#include <lauxlib.h>
#include <lua.h>

// One for each interpreter, kept in its registry.
typedef struct md_lua {
  md_context context;
  bool typed_results;     // md.set_return_type("typed")
  bool is_generational;   // the collector, once the library is open; never set for a host's own state
  bool has_used_gpu;      // until then, calls need not look where their tensors are
  bool is_traced;         // by md.trace, just now
  uint32_t last_serial;   // that a trace gave to a storage
  md_status raised;       // the cause of the last error that the binding raised
  size_t live_when_paced; // md_heap_live when the collector was last stepped
  size_t live_when_swept; // the least that it has been since the last full collection of ours
} md_lua;

// Gives `L` its state, over `heap` (NULL for a heap of its own), unless it has one. May raise.
md_lua *md_lua_attach(lua_State *L, md_heap *heap);
md_lua *md_lua_state(lua_State *L);
static inline md_context *md_lua_context(lua_State *L) { return &md_lua_state(L)->context; }

// The collector sees a handle of 200 bytes where there may be megabytes. This steps it by the bytes of
// pixels.
void md_lua_pace_collector(lua_State *L);

// ---- Owners: userdata that hold memory outside Lua. They are released once, even if Lua has no memory or
// stack to call a finalizer.

void md_lua_open_owners(lua_State *L);
// Pushes `size` zero bytes. Give them a metatable with the finalizer before anything can raise.
void *md_lua_new_owner(lua_State *L, size_t size, void (*release)(void *owned));
// Puts the finalizer into the metatable on top of the stack.
void md_lua_set_finalizer(lua_State *L);
// Gives the owner on top of the stack a metatable with nothing else.
void md_lua_give_finalizer(lua_State *L);
// An interpreter of our own, with nothing opened, or NULL.
lua_State *md_lua_new_state(md_heap *heap);

// ---- Errors. They are placed at the nearest line outside moondog's own Lua: where the mistake was written.

_Noreturn void md_lua_error(lua_State *L, const char *format, ...) MD_PRINTF(2);
// Raises the context's message, after "`who`: " unless that is NULL.
_Noreturn void md_lua_raise(lua_State *L, const char *who, md_status status);
// `frame` was filled by lua_getinfo's "S".
bool md_lua_is_library_frame(const lua_Debug *frame);
// Pushes "file:line: ", or "".
void md_lua_push_position(lua_State *L);
// A message handler that leaves the message alone and keeps the traceback of the user's frames. When Compose
// raises an error again in more words, the traceback stays that of the first.
int md_lua_note_error(lua_State *L);
// Pushes the traceback that md_lua_note_error last kept, or nil.
void md_lua_push_traceback(lua_State *L);
// A value in a few words, for messages: `"bilinar"`, `0.5`, `{1, 2}`, `table {boxes, labels}`, `Image uint8
// 3x4x5`.
md_text md_lua_describe(lua_State *L, int index);

// Runs `call`, which gives an md_status, and raises its failure. The collector cannot see pixels, so when
// memory runs out it is run in full and `call` is made again: a failed `call` must have changed nothing.
#define MD_LUA_TRY(L, who, call)                                                                             \
  for (int attempt_ = 0; md_lua_should_retry(L, who, (call), attempt_); attempt_++) continue
bool md_lua_should_retry(lua_State *L, const char *who, md_status status, int attempt);

// ---- Tensors

// Pushes an empty tensor for the caller to fill. It must not reach Lua code while it is empty.
md_tensor *md_lua_new_tensor(lua_State *L);
// NULL for any other value.
md_tensor *md_lua_to_tensor(lua_State *L, int index);
// Also refuses one whose shape or dtype has ceased to suit its type.
md_tensor *md_lua_check_tensor(lua_State *L, int index, const char *who);
// Whether the string at `index` names a type: a built-in one, or one from md.define_type.
bool md_lua_is_type_name(lua_State *L, int index);
// Adds methods (`t:name()`) and metamethods (names that start with "__") to all tensors.
void md_lua_add_tensor_methods(lua_State *L, const luaL_Reg *methods);

// Pushes one of moondog's own Lua modules, such as "moondog.sample". The table of C functions is
// "moondog.core".
void md_lua_require(lua_State *L, const char *name);

// Pushes the table `md`. md_open_module is this, with the loader's functions added to the core first.
int md_lua_open_library(lua_State *L);

#endif
