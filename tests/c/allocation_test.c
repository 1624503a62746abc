// Fails each allocation in turn, Lua's and ours, through the scenarios of allocation_scenarios.lua. A
// scenario then fails for want of memory or gives its usual result; nothing leaks; and the interpreter still
// works.
#include "bindings/engine/interpreter/interpreter.h"
#include "bindings/engine/module.h"

#include <lauxlib.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Workers allocate too, so all of it is atomic.
static struct {
  _Atomic long asked;
  _Atomic long first_refused; // 0 for none
  _Atomic long last_refused;
  _Atomic long outstanding;
  atomic_bool paused;
} ledger;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size) {
  (void)user;
  if (new_size == 0) {
    ledger.outstanding -= block != NULL;
    free(block);
    return NULL;
  }
  if (!ledger.paused && (!block || new_size > old_size)) {
    long number = ++ledger.asked;
    if (ledger.first_refused && number >= ledger.first_refused && number <= ledger.last_refused) return NULL;
  }
  ledger.outstanding += block == NULL;
  return realloc(block, new_size);
}

static void refuse(long first, long count) {
  ledger.first_refused = 0;
  ledger.asked = 0;
  ledger.last_refused = first + count - 1;
  ledger.first_refused = first;
}

// Gives whether any was refused.
static bool relent(void) {
  bool refused = ledger.asked >= ledger.first_refused;
  ledger.first_refused = 0;
  return refused;
}

// uncounted(fn) calls `fn` with every allocation granted.
static int uncounted(lua_State *L) {
  ledger.paused = true;
  lua_call(L, 0, LUA_MULTRET);
  ledger.paused = false;
  return lua_gettop(L);
}

static const md_interpreter_options options = {.memory = {allocate, .unpooled = true},
                                               .open_module = md_open_module};

// Lua and moondog try again after collecting, so one refusal tests that, two in a row fail one request and
// let the code go on, and refusing all the rest also fails the handling of the error.
static const long refusals[] = {1, 2, 1L << 40};

static _Noreturn void stop(const char *scenario, long number, const char *problem, const char *detail) {
  fprintf(stderr, "%s, refusing allocation %ld: %s%s\n", scenario, number, problem, detail ? detail : "");
  exit(1);
}

// Calls the function at `index`. Leaves its result, or its error, on the stack.
static md_status call(md_interpreter *interpreter, int index) {
  lua_pushvalue(interpreter->L, index);
  md_status status = md_interpreter_call(interpreter, 0, 1);
  if (status != MD_OK) lua_pop(interpreter->L, 1);
  return status;
}

static size_t live_bytes(md_interpreter *interpreter) {
  for (int i = 0; i < 3; i++) lua_gc(interpreter->L, LUA_GCCOLLECT); // finalizers free more each time
  return md_heap_live(interpreter->heap);
}

// The stack ends with the scenario's function.
static long run_scenario(md_interpreter *interpreter, const char *name, long stride) {
  lua_State *L = interpreter->L;
  int function = lua_gettop(L), expected = function + 1;
  if (call(interpreter, function) != MD_OK) stop(name, 0, "it fails by itself: ", lua_tostring(L, -1));
  size_t baseline = live_bytes(interpreter);
  long failures = 0, number = 1;
  for (bool refused = true; refused; number += stride) {
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
      refuse(number, refusals[i]);
      md_status status = call(interpreter, function);
      refused = relent();
      failures += status != MD_OK;
      if (status == MD_OK && !lua_rawequal(L, -1, expected)) stop(name, number, "another result", NULL);
      if (status != MD_OK && !strstr(lua_tostring(L, -1), "memory"))
        stop(name, number, "the error does not name the cause: ", lua_tostring(L, -1));
      lua_pop(L, 1);
    }
    if (number / stride % 32 > 0 && refused) continue;
    if (call(interpreter, function) != MD_OK || !lua_rawequal(L, -1, expected))
      stop(name, number, "afterwards it gives ", lua_tostring(L, -1));
    lua_pop(L, 1);
    if (live_bytes(interpreter) != baseline) stop(name, number, "a leak, here or just before", NULL);
  }
  if (failures == 0) stop(name, number, "it never failed", NULL);
  lua_settop(L, function - 1);
  return number - stride;
}

static void run_scenarios(const char *only, bool all) {
  md_interpreter interpreter;
  if (md_interpreter_open(&interpreter, &options) != MD_OK) stop("opening", 0, "no interpreter", NULL);
  lua_State *L = interpreter.L;
  luaL_loadfile(L, "tests/c/allocation_scenarios.lua");
  lua_pushcfunction(L, uncounted);
  if (lua_pcall(L, 1, 1, 0)) stop("loading", 0, lua_tostring(L, -1), NULL);
  for (int i = 1; lua_rawgeti(L, -1, i) == LUA_TTABLE; i++, lua_pop(L, 3)) {
    lua_getfield(L, -1, "name");
    lua_getfield(L, -2, "stride");
    const char *name = lua_tostring(L, -2);
    long stride = all || lua_isnil(L, -1) ? 1 : (long)lua_tointeger(L, -1);
    if (!strstr(name, only)) continue;
    lua_getfield(L, -3, "run");
    printf("%s: %ld allocations, every %ld refused\n", name, run_scenario(&interpreter, name, stride),
           stride);
    fflush(stdout);
  }
  md_interpreter_close(&interpreter);
  if (ledger.outstanding != 0) stop("closing", 0, "blocks are left", NULL);
}

static int require_moondog(lua_State *L) {
  luaL_loadstring(L, "return require('moondog').transforms.Resize(8)");
  lua_call(L, 0, 0);
  return 0;
}

static void run_start(long stride) {
  long number = 1;
  for (bool refused = true; refused; number += stride) {
    md_interpreter interpreter;
    refuse(number, refusals[1 + number % 2]);
    bool opened = md_interpreter_open(&interpreter, &options) == MD_OK;
    if (opened) {
      lua_pushcfunction(interpreter.L, require_moondog);
      call(&interpreter, 1);
    }
    refused = relent();
    if (opened && call(&interpreter, 1) != MD_OK)
      stop("starting", number, "afterwards it gives ", lua_tostring(interpreter.L, -1));
    if (opened) md_interpreter_close(&interpreter);
    if (ledger.outstanding != 0) stop("starting", number, "blocks are left", NULL);
  }
  printf("starting: %ld allocations, every %ld refused\n", number - stride, stride);
}

// allocation_test [--all] [SCENARIO]. Without --all, those that start interpreters take a stride.
int main(int count, char **words) {
  bool all = count > 1 && strcmp(words[1], "--all") == 0;
  const char *only = count > 1 + all ? words[1 + all] : "";
  run_scenarios(only, all);
  if (strstr("starting", only)) run_start(all ? 1 : 61);
  return 0;
}
