#include "bindings/cli/console.h"

#include "bindings/cli/messages.h"
#include "runtime/os/files.h"
#include "runtime/os/terminal.h"

static md_console *console_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

// ---- Ctrl-C. A signal handler can reach only globals, and the one Lua call that is safe in it sets a hook.

enum { CALM, PRESSED, RAISED };

static volatile sig_atomic_t interruption = CALM;
static lua_State *volatile running;

static void stop(lua_State *L, lua_Debug *frame) {
  // The hook stays set and raises again, so that a pcall cannot swallow the interruption. After the first
  // time it spares moondog's own Lua code, which has to clean up.
  lua_getinfo(L, "S", frame);
  if (interruption == CALM || (interruption == RAISED && md_lua_is_library_frame(frame))) return;
  interruption = RAISED;
  md_lua_raise(L, NULL, md_fail(md_lua_context(L), MD_ERROR_INTERRUPTED, "interrupted"));
}

static void on_interrupt(int number) {
  (void)number;
  if (!running) return;
  interruption = PRESSED;
  lua_sethook(running, stop, LUA_MASKCOUNT, 1); // NOLINT(bugprone-signal-handler): Lua allows it
}

// The hook cannot stop C code, so kernels call this between strips of rows.
static md_status poll_for_interrupt(md_context *context, void *user) {
  const md_console *console = user;
  if (interruption == CALM)
    return console->earlier_poll ? console->earlier_poll(context, console->earlier_user) : MD_OK;
  interruption = RAISED;
  return md_fail(context, MD_ERROR_INTERRUPTED, "interrupted");
}

// (whether to catch Ctrl-C) -> whether it was caught before. Its usual effect is to end the program.
static int catch_interrupts(lua_State *L) {
  static md_os_signal_handler usual;
  md_console *console = console_of(L);
  md_context *context = md_lua_context(L);
  bool wanted = lua_toboolean(L, 1), was_caught = context->poll == poll_for_interrupt;
  if (wanted && !was_caught) {
    usual = md_os_catch_signal(SIGINT, on_interrupt, false);
    console->earlier_poll = context->poll;
    console->earlier_user = context->poll_user;
    context->poll = poll_for_interrupt;
    context->poll_user = console;
  } else if (was_caught && !wanted) {
    md_os_catch_signal(SIGINT, usual, false);
    context->poll = console->earlier_poll;
    context->poll_user = console->earlier_user;
  }
  lua_pushboolean(L, was_caught);
  return 1;
}

// (function) -> nothing, or the message, the traceback and whether it was stopped
static int protect(lua_State *L) {
  md_interpreter here = *console_of(L)->interpreter;
  here.L = L; // a breakpoint may be in a coroutine
  lua_Hook hook = lua_gethook(L);
  int mask = lua_gethookmask(L), count = lua_gethookcount(L);
  lua_State *outer = running;
  lua_settop(L, 1);
  running = L;
  md_status status = md_interpreter_call(&here, 0, 0);
  running = outer;
  bool was_pressed = interruption != CALM;
  interruption = CALM;
  if (was_pressed) lua_sethook(L, hook, mask, count);
  if (status == MD_OK) return 0;
  lua_pushboolean(L, was_pressed);
  return 3;
}

// ---- Reading and writing

typedef struct typed_text {
  const char *text;
  size_t length;
} typed_text;

static int call_completer(lua_State *L) {
  const typed_text *typed = lua_touserdata(L, 2);
  lua_pop(L, 1);
  lua_pushlstring(L, typed->text, typed->length);
  lua_call(L, 1, 2);
  return 2;
}

// The Lua function that completes is at index 2. It is called protected, since an error would jump over
// libedit's frames and leave the terminal in raw mode.
static md_completion complete(void *user, const char *before_cursor, size_t length) {
  lua_State *L = user;
  lua_settop(L, 2);
  lua_pushcfunction(L, call_completer);
  lua_pushvalue(L, 2);
  lua_pushlightuserdata(L, &(typed_text){before_cursor, length});
  if (lua_pcall(L, 2, 2, 0) != LUA_OK) return (md_completion){0};
  return (md_completion){lua_tostring(L, -2), lua_tostring(L, -1)};
}

// (prompt, completer) -> a line, false after Ctrl-C, or nil at the end of the input
static int read_line(lua_State *L) {
  md_console *console = console_of(L);
  if (!console->editor) console->editor = md_editor_open();
  if (!console->editor) md_lua_error(L, "not enough memory");
  md_question question = {luaL_checkstring(L, 1), complete, L};
  const char *line;
  size_t length;
  lua_State *outer = running;
  running = NULL;
  md_answer answer = md_editor_read(console->editor, &question, &line, &length);
  running = outer;
  if (answer == MD_ANSWER_LINE) lua_pushlstring(L, line, length);
  else if (answer == MD_ANSWER_INTERRUPTED) lua_pushboolean(L, false);
  else lua_pushnil(L);
  return 1;
}

static int complain(lua_State *L) {
  fflush(stdout);
  md_print_message("", luaL_checkstring(L, 1));
  return 0;
}

static int columns(lua_State *L) {
  lua_pushinteger(L, md_os_terminal_columns(stdout));
  return 1;
}

static void close_folder(void *owned) {
  md_os_listing *listing = owned;
  if (listing->folder) md_os_listing_close(listing);
  listing->folder = NULL;
}

// (path) -> the names in it, with a "/" after those of folders
static int list_folder(lua_State *L) {
  const char *path = luaL_checkstring(L, 1);
  md_os_listing *listing = md_lua_new_owner(L, sizeof *listing, close_folder);
  md_lua_give_finalizer(L);
  bool is_open = md_os_listing_open(path, listing);
  lua_newtable(L);
  for (lua_Integer count = 1; is_open && md_os_listing_next(listing); count++) {
    lua_pushfstring(L, "%s%s", listing->name, listing->kind == MD_PATH_FOLDER ? "/" : "");
    lua_rawseti(L, -2, count);
  }
  close_folder(listing);
  return 1;
}

// ---- The console as a Lua table

static int push_console(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"catch_interrupts", catch_interrupts},
      {"protect", protect},
      {"read", read_line},
      {"complain", complain},
      {"columns", columns},
      {"list_folder", list_folder},
      {0},
  };
  lua_newtable(L);
  lua_pushlightuserdata(L, console_of(L));
  luaL_setfuncs(L, functions, 1);
  md_lua_set_flag(L, "is_terminal", md_os_is_terminal(stdin));
  md_lua_set_flag(L, "sandboxed", md_lua_context(L)->sandboxed);
  md_lua_set_flag(L, "debug", console_of(L)->debug);
  return 1;
}

static void push_opener(lua_State *L, md_console *console) {
  lua_pushlightuserdata(L, console);
  lua_pushcclosure(L, push_console, 1);
}

void md_console_attach(lua_State *L, md_console *console) {
  if (md_lua_context(L)->sandboxed) return;
  md_lua_require(L, "moondog.core");
  push_opener(L, console);
  lua_setfield(L, -2, "open_console");
  lua_pop(L, 1);
  if (!console->debug) return;
  md_lua_require(L, "moondog.repl.frames");
  lua_getfield(L, -1, "watch_errors");
  lua_call(L, 0, 0);
  lua_pop(L, 1);
}

typedef struct entry {
  md_console *console;
  const char *name;
  lua_CFunction push;
  void *user;
} entry;

static int enter(lua_State *L) {
  const entry *wanted = lua_touserdata(L, 1);
  md_console_attach(L, wanted->console);
  md_lua_require(L, "moondog.repl");
  lua_getfield(L, -1, wanted->name);
  int function = lua_gettop(L);
  push_opener(L, wanted->console);
  lua_call(L, 0, 1);
  if (wanted->push) {
    lua_pushcfunction(L, wanted->push);
    lua_pushlightuserdata(L, wanted->user);
    lua_call(L, 1, LUA_MULTRET);
  }
  lua_call(L, lua_gettop(L) - function, 0);
  return 0;
}

int md_console_run(md_console *console, const char *name, lua_CFunction push, void *user) {
  lua_State *L = console->interpreter->L;
  lua_pushcfunction(L, enter);
  lua_pushlightuserdata(L, &(entry){console, name, push, user});
  if (lua_pcall(L, 1, 0, 0) == LUA_OK) return MD_EXIT_OK;
  fprintf(stderr, "moondog: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "the REPL failed");
  lua_pop(L, 1);
  return MD_EXIT_FAILED;
}

void md_console_close(md_console *console) { md_editor_close(console->editor); }
