#include "bindings/lua/base/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char traceback_key = 0;
static const char raised_again_key = 0;
static const char observer_key = 0;

bool md_lua_is_library_frame(const lua_Debug *frame) {
  return strncmp(frame->source, MD_LIBRARY_CHUNK, strlen(MD_LIBRARY_CHUNK)) == 0;
}

// Pushes "file:line: ", or "".
static int position(lua_State *L) {
  lua_Debug frame;
  for (int level = 0; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    if (frame.currentline > 0 && !md_lua_is_library_frame(&frame)) {
      lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
      return 1;
    }
  }
  lua_pushliteral(L, "");
  return 1;
}

static _Noreturn void raise_placed(lua_State *L, md_status status) {
  md_lua_state(L)->raised = status;
  position(L);
  lua_insert(L, -2);
  lua_concat(L, 2);
  lua_error(L);
  __builtin_unreachable();
}

void md_lua_error(lua_State *L, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  luaL_checkstack(L, 4, NULL);
  lua_pushstring(L, message);
  raise_placed(L, MD_ERROR_ARGUMENT);
}

void md_lua_raise(lua_State *L, const char *who, md_status status) {
  luaL_checkstack(L, 4, NULL);
  lua_pushfstring(L, "%s%s%s", who ? who : "", who ? ": " : "", md_lua_context(L)->message);
  raise_placed(L, status);
}

bool md_lua_should_retry(lua_State *L, const char *who, md_status status, int attempt) {
  if (status == MD_OK) return false;
  if (status != MD_ERROR_MEMORY || attempt > 0) md_lua_raise(L, who, status);
  lua_gc(L, LUA_GCCOLLECT);
  return true;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

// Pushes a traceback of the user's own frames, or nil if there are none.
static void push_own_frames(lua_State *L) {
  luaL_traceback(L, L, NULL, 1);
  const char *line = strchr(lua_tostring(L, -1), '\n');
  luaL_Buffer kept;
  luaL_buffinit(L, &kept);
  for (const char *next; line; line = next) {
    next = strchr(line + 1, '\n');
    const char *place = line + strspn(line, "\n\t");
    if (starts_with(place, &MD_LIBRARY_CHUNK[1]) || starts_with(place, "[C]") || starts_with(place, "(..."))
      continue;
    if (luaL_bufflen(&kept) == 0) luaL_addstring(&kept, "stack traceback:");
    luaL_addlstring(&kept, line, next ? (size_t)(next - line) : strlen(line));
  }
  luaL_pushresult(&kept);
  if (lua_rawlen(L, -1) == 0) lua_pushnil(L);
}

int md_lua_note_error(lua_State *L) {
  lua_settop(L, 1);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &raised_again_key);
  if (lua_isnil(L, 2) || !lua_rawequal(L, 1, 2)) {
    push_own_frames(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &traceback_key);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &observer_key) != LUA_TNIL) lua_pcall(L, 0, 0, 0);
  }
  lua_pushnil(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &raised_again_key);
  lua_settop(L, 1);
  return 1;
}

void md_lua_push_traceback(lua_State *L) { lua_rawgetp(L, LUA_REGISTRYINDEX, &traceback_key); }

static int raise_again(lua_State *L) {
  lua_settop(L, 1);
  lua_pushvalue(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &raised_again_key);
  return lua_error(L);
}

// (function): sets a callback that runs where an error is first raised, before the stack unwinds.
static int observe_errors(lua_State *L) {
  lua_settop(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &observer_key);
  return 0;
}

static int fail(lua_State *L) {
  luaL_checkstring(L, 1);
  lua_settop(L, 1);
  raise_placed(L, MD_ERROR_ARGUMENT);
}

static int describe(lua_State *L) {
  lua_settop(L, 1);
  lua_pushstring(L, md_lua_describe(L, 1).text);
  return 1;
}

void md_lua_open_errors(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"fail", fail},
      {"raise_again", raise_again},
      {"note_error", md_lua_note_error},
      {"position", position},
      {"describe", describe},
      {"observe_errors", observe_errors},
      {0},
  };
  luaL_setfuncs(L, functions, 0);
}
