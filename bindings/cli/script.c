// Runs Lua as the `lua` program does.
#include "bindings/cli/commands.h"
#include "bindings/host/interpreter.h"

#include <stdio.h>
#include <string.h>

typedef struct invocation {
  int count;
  char **words;
  int script; // the position of its name, or `count` if there is none
} invocation;

static void set_arg(lua_State *L, const invocation *call) {
  int zero = call->script < call->count ? call->script : 0;
  lua_newtable(L);
  for (int i = 0; i < call->count; i++) {
    lua_pushstring(L, call->words[i]);
    lua_rawseti(L, -2, i - zero);
  }
  lua_setglobal(L, "arg");
}

static int run(lua_State *L) {
  const invocation *call = lua_touserdata(L, 1);
  set_arg(L, call);
  for (int i = 1; i + 1 < call->script; i += 2) {
    const char *code = call->words[i + 1];
    if (luaL_loadbuffer(L, code, strlen(code), "=(command line)") != LUA_OK) return lua_error(L);
    lua_call(L, 0, 0);
  }
  if (call->script == call->count) return 0;

  const char *path = call->words[call->script];
  if (luaL_loadfile(L, strcmp(path, "-") == 0 ? NULL : path) != LUA_OK) return lua_error(L);
  luaL_checkstack(L, call->count, "too many arguments");
  for (int i = call->script + 1; i < call->count; i++) lua_pushstring(L, call->words[i]);
  lua_call(L, call->count - call->script - 1, 0);
  return 0;
}

int md_script_command(int count, char **words) {
  invocation call = {count, words, 1};
  while (call.script + 1 < count && strcmp(words[call.script], "-e") == 0) call.script += 2;
  const char *word = call.script < count ? words[call.script] : "";
  if (strcmp(word, "--") == 0) {
    call.script++;
  } else if (word[0] == '-' && word[1]) {
    fprintf(stderr, "moondog: %s %s. See moondog --help.\n", word,
            strcmp(word, "-e") ? "is no option" : "needs code");
    return MD_EXIT_USAGE;
  }

  md_interpreter interpreter;
  if (md_interpreter_open(&interpreter, NULL) != MD_OK) {
    fputs("moondog: not enough memory\n", stderr);
    return MD_EXIT_FAILED;
  }
  lua_State *L = interpreter.L;
  lua_pushcfunction(L, run);
  lua_pushlightuserdata(L, &call);
  md_status status = md_interpreter_call(&interpreter, 1, 0);
  if (status != MD_OK) {
    fflush(stdout);
    fprintf(stderr, "moondog: %s\n", lua_tostring(L, -2));
    if (lua_isstring(L, -1)) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  }
  md_interpreter_close(&interpreter);
  return status == MD_OK ? MD_EXIT_OK : MD_EXIT_FAILED;
}
