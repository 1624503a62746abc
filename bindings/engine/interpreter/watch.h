// Stops an interpreter that is cancelled or out of time: Lua code by a hook, and kernels by md_poll.
#ifndef MD_INTERPRETER_WATCH_H
#define MD_INTERPRETER_WATCH_H

#include "bindings/engine/interpreter/interpreter.h"

// Every interpreter has one, also where there is nothing to watch for. May raise.
void md_watch_open(lua_State *L, const md_interpreter_options *options);

// Put all that is done between them, such as a call and computing its results, under one time limit. They
// nest, and the clock starts at the outermost.
void md_watch_enter(lua_State *L);
void md_watch_leave(lua_State *L);

// Why the work in hand was stopped, or NULL. Once it is stopped it stays so, whatever catches the error.
const char *md_watch_stop(lua_State *L);
// Looks at the clock, and raises if the work is stopped.
void md_watch_check(lua_State *L);
// As luaL_loadbuffer, for text only, and within the time limit. Use it for all code that may be sandboxed.
int md_watch_compile(lua_State *L, const char *source, size_t size, const char *chunk_name);

#endif
