// Runs Lua as the `lua` program does.
#include "bindings/cli/commands.h"
#include "bindings/cli/console.h"
#include "bindings/cli/options.h"
#include "bindings/engine/interpreter/watch.h"
#include "bindings/engine/module.h"
#include "runtime/core/file.h"

#include <stdio.h>
#include <string.h>

typedef struct invocation {
  int count;
  char **words;
  int script; // the position of its name, or `count` if there is none
  md_interpreter_options options;
  md_console console;
  md_words code; // of each -e
  bool is_interactive;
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

// As luaL_loadfile, but within the sandbox's limits, and never bytecode.
static int load_untrusted(lua_State *L, const char *path) {
  const char *name = lua_pushfstring(L, "@%s", path ? path : "stdin");
  md_context outside;
  md_context_init_on(&outside, md_lua_context(L)->heap);
  md_buffer *text = NULL;
  md_status status = md_file_read(&outside, path ? path : "/dev/stdin", INT32_MAX, &text);
  md_context_release(&outside);
  if (status != MD_OK) return luaL_error(L, "%s", outside.message);
  int result = md_interpreter_compile_file(L, text->data, text->size, name);
  md_buffer_release(text);
  return result;
}

static int run(lua_State *L) {
  invocation *call = lua_touserdata(L, 1);
  md_console_attach(L, &call->console);
  set_arg(L, call);
  for (int i = 0; i < call->code.count; i++) {
    const char *code = call->code.words[i];
    if (md_watch_compile(L, code, strlen(code), "=(command line)") != LUA_OK) return lua_error(L);
    lua_call(L, 0, 0);
  }
  if (call->script == call->count) return 0;

  const char *path = call->words[call->script];
  if (strcmp(path, "-") == 0) path = NULL;
  if ((call->options.sandbox ? load_untrusted(L, path) : luaL_loadfile(L, path)) != LUA_OK)
    return lua_error(L);
  luaL_checkstack(L, call->count, "too many arguments");
  for (int i = call->script + 1; i < call->count; i++) lua_pushstring(L, call->words[i]);
  lua_call(L, call->count - call->script - 1, 1);
  // `moondog recipe.lua INPUT` lacks the word `run`, and would otherwise do nothing in silence.
  bool is_recipe = lua_isfunction(L, -1) || luaL_getmetafield(L, -1, "__call") != LUA_TNIL;
  if (is_recipe && path && call->script + 1 < call->count)
    fprintf(stderr, "moondog: %s returned a transform. To apply it: moondog run %s INPUT -o DIR\n", path,
            path);
  return 0;
}

int md_script_command(int count, char **words) {
  invocation call = {count, words, 1, .options.open_module = md_open_module};
  double memory = 0;
  const md_option options[] = {
      {"SCRIPT", MD_OPTION_WORDS, .doc = "a Lua file, or - for the standard input, and then its arguments"},
      {"-e", MD_OPTION_WORDS, &call.code, "CODE", "run this before the script; may be repeated"},
      {"-i", MD_OPTION_FLAG, &call.is_interactive, .doc = "open the REPL afterwards"},
      {"--debug", MD_OPTION_FLAG, &call.console.debug, .doc = "open the REPL in the function that fails"},
      {"--sandbox", MD_OPTION_FLAG, &call.options.sandbox, .doc = "for a script that is not trusted"},
      {"--memory", MD_OPTION_NUMBER, &memory, "MIB", "the most that it may use", .lowest = 0.0001,
       .highest = 1e9},
      {"--time-limit", MD_OPTION_NUMBER, &call.options.time_limit, "SECONDS", "the longest that it may take",
       .lowest = 0.0001, .highest = 1e9},
      {0},
  };
  int exit_status;
  if (!md_parse_leading_options(count, words, options, &call.script, &exit_status)) return exit_status;
  if (call.console.debug && call.options.sandbox)
    return md_usage_error("", "--debug cannot look into the sandbox");
  call.options.memory.budget = (size_t)(memory * (1 << 20));

  md_interpreter interpreter;
  call.console.interpreter = &interpreter;
  if (md_interpreter_open(&interpreter, &call.options) != MD_OK) return md_complain("", "not enough memory");
  lua_State *L = interpreter.L;
  md_status status = md_interpreter_run(&interpreter, run, &call);
  if (status != MD_OK) {
    fflush(stdout);
    fprintf(stderr, "moondog: %s\n", lua_tostring(L, -2));
    if (lua_isstring(L, -1)) fprintf(stderr, "%s\n", lua_tostring(L, -1));
    if (call.console.debug) md_console_run(&call.console, "after_error", NULL, NULL);
  }
  exit_status = status == MD_OK ? MD_EXIT_OK : MD_EXIT_FAILED;
  if (status == MD_OK && (call.is_interactive || (call.script == count && call.code.count == 0)))
    exit_status = md_console_run(&call.console, "run", NULL, NULL);
  exit_status = md_finish_output(exit_status); // Lua would close files without a word about errors
  md_interpreter_close(&interpreter);
  md_console_close(&call.console);
  return exit_status;
}
