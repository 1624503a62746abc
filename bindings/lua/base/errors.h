// Raising errors. A message starts with the position of the nearest caller outside moondog's own Lua, which
// is where the mistake was written.
#ifndef MD_LUA_ERRORS_H
#define MD_LUA_ERRORS_H

#include "bindings/lua/base/handles.h"

// The chunk names of the library's own modules start with this.
#define MD_LIBRARY_CHUNK "=moondog/"

// A value in a few words, for messages: `"bilinar"`, `0.5`, `{1, 2}`, `table {boxes, labels}`, `Image uint8
// 3x4x5`.
md_text md_lua_describe(lua_State *L, int index);

void md_lua_open_errors(lua_State *L);
_Noreturn void md_lua_error(lua_State *L, const char *format, ...) MD_PRINTF(2);
// Raises the context's message, after "`who`: " unless that is NULL.
_Noreturn void md_lua_raise(lua_State *L, const char *who, md_status status);
// Whether `frame`, filled by lua_getinfo's "S", runs moondog's own Lua.
bool md_lua_is_library_frame(const lua_Debug *frame);
// A message handler that leaves the message alone and saves a traceback of the user's frames. When Compose
// rethrows an error with more context, the original traceback is kept.
int md_lua_note_error(lua_State *L);
// Pushes the traceback that md_lua_note_error last saved, or nil.
void md_lua_push_traceback(lua_State *L);

// Runs `call`, which returns an md_status, and raises if it fails. If it ran out of memory, garbage tensors
// may hold that memory, so it is retried once after a full collection: a failed `call` must change nothing.
#define MD_LUA_TRY(L, who, call)                                                                             \
  for (int attempt_ = 0; md_lua_should_retry(L, who, (call), attempt_); attempt_++) continue
bool md_lua_should_retry(lua_State *L, const char *who, md_status status, int attempt);

#endif
