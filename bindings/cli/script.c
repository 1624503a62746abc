// Runs Lua as the `lua` program does.
#include "bindings/cli/commands.h"
#include "bindings/cli/console.h"
#include "bindings/engine/interpreter/watch.h"
#include "bindings/engine/module.h"
#include "runtime/core/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct invocation {
  int count;
  char **words;
  int script; // the position of its name, or `count` if there is none
  md_interpreter_options options;
  md_console console;
  bool has_code;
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
  for (int i = 1; i + 1 < call->script; i++) {
    if (strcmp(call->words[i], "-e") != 0) continue;
    const char *code = call->words[++i];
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
  // A recipe that is run as a script does nothing, and would say nothing.
  bool is_recipe = lua_isfunction(L, -1) || luaL_getmetafield(L, -1, "__call") != LUA_TNIL;
  if (is_recipe && path && call->script + 1 < call->count)
    fprintf(stderr, "moondog: %s returned a transform. To apply it: moondog run %s INPUT -o DIR\n", path,
            path);
  return 0;
}

static bool read_amount(const char *word, double *amount) {
  char *end;
  *amount = strtod(word, &end);
  return *end == '\0' && *amount > 0 && *amount < 1e9;
}

// Gives what is wrong with the option at `call->script`, or NULL. It moves on to the option's value.
static const char *read_option(invocation *call) {
  const char *name = call->words[call->script];
  bool *flag = strcmp(name, "--sandbox") == 0 ? &call->options.sandbox
               : strcmp(name, "--debug") == 0 ? &call->console.debug
               : strcmp(name, "-i") == 0      ? &call->is_interactive
                                              : NULL;
  if (flag) {
    *flag = true;
    return NULL;
  }
  const char *value = call->words[++call->script];
  call->has_code |= strcmp(name, "-e") == 0;
  if (strcmp(name, "-e") == 0) return value ? NULL : "needs code";
  double amount;
  bool is_time = strcmp(name, "--time-limit") == 0;
  if (!is_time && strcmp(name, "--memory") != 0) return "is no option";
  if (!value || !read_amount(value, &amount))
    return is_time ? "needs a positive number of seconds" : "needs a positive number of MiB";
  if (is_time) call->options.time_limit = amount;
  else call->options.memory.budget = (size_t)(amount * (1 << 20)) + 1;
  return NULL;
}

int md_script_command(int count, char **words) {
  invocation call = {count, words, 1, .options.open_module = md_open_module};
  for (; call.script < count && words[call.script][0] == '-' && words[call.script][1]; call.script++) {
    const char *word = words[call.script];
    if (strcmp(word, "--") == 0) {
      call.script++;
      break;
    }
    const char *fault = read_option(&call);
    if (fault) {
      fprintf(stderr, "moondog: %s %s. See moondog --help.\n", word, fault);
      return MD_EXIT_USAGE;
    }
  }

  if (call.console.debug && call.options.sandbox) {
    fputs("moondog: --debug cannot look into the sandbox\n", stderr);
    return MD_EXIT_USAGE;
  }

  md_interpreter interpreter;
  call.console.interpreter = &interpreter;
  if (md_interpreter_open(&interpreter, &call.options) != MD_OK) {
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
    if (call.console.debug) md_console_run(&call.console, "after_error", NULL, NULL);
  }
  int exit_status = status == MD_OK ? MD_EXIT_OK : MD_EXIT_FAILED;
  if (status == MD_OK && (call.is_interactive || (call.script == count && !call.has_code)))
    exit_status = md_console_run(&call.console, "run", NULL, NULL);
  md_interpreter_close(&interpreter);
  md_console_close(&call.console);
  return exit_status;
}
