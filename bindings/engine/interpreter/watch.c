#include "bindings/engine/interpreter/watch.h"

#include "runtime/core/numbers.h"
#include "runtime/os/clock.h"

#include <stdio.h>

enum {
  SANDBOX_SECONDS = 10,
  // Instructions between looks at the clock. One can copy a string as large as the budget, so a script that
  // is not trusted gets few.
  INTERVAL = 1000,
  SANDBOX_INTERVAL = 16,
  COMPILE_PIECE = 256,
};

typedef struct watch {
  double time_limit;
  double deadline;
  const atomic_bool *cancelled;
  int hook_mask;
  int interval;
  int depth;
  char stop[64];
} watch;

// Coroutines copy the extra space of the main thread.
static watch **slot(lua_State *L) { return lua_getextraspace(L); }

static bool must_stop(watch *self) {
  if (self->stop[0]) return true;
  if (self->cancelled && atomic_load_explicit(self->cancelled, memory_order_relaxed))
    snprintf(self->stop, sizeof self->stop, "cancelled");
  else if (self->time_limit > 0 && self->depth > 0 && md_coarse_seconds() > self->deadline)
    snprintf(self->stop, sizeof self->stop, "past the time limit of %g s", self->time_limit);
  return self->stop[0];
}

static md_status poll(md_context *context, void *user) {
  watch *self = user;
  if (!must_stop(self)) return MD_OK;
  md_status status = md_fail(context, MD_ERROR_INTERRUPTED, "%s", self->stop);
  if (self->depth == 0) self->stop[0] = '\0';
  return status;
}

static void hook(lua_State *L, lua_Debug *frame) {
  (void)frame;
  md_watch_check(L);
}

void md_watch_check(lua_State *L) {
  watch *self = *slot(L);
  if (!must_stop(self)) return;
  // From here on every instruction raises, so a pcall gets no further than its own end.
  lua_sethook(L, hook, LUA_MASKCOUNT, 1);
  md_lua_raise(L, NULL, poll(md_lua_context(L), self));
}

void md_watch_open(lua_State *L, const md_interpreter_options *options) {
  watch *self = lua_newuserdatauv(L, sizeof *self, 0);
  *self = (watch){.time_limit = options->time_limit, .cancelled = options->cancelled, .interval = INTERVAL};
  lua_rawsetp(L, LUA_REGISTRYINDEX, self);
  *slot(L) = self;
  if (options->sandbox && self->time_limit == 0) self->time_limit = SANDBOX_SECONDS;
  if (self->time_limit == 0 && !self->cancelled) return;

  md_lua_context(L)->poll = poll;
  md_lua_context(L)->poll_user = self;
  if (self->time_limit > 0 || !options->unwatched) self->hook_mask = LUA_MASKCOUNT;
  if (options->sandbox) { // table.sort and string.gsub can call C functions without a Lua instruction between
    self->hook_mask |= LUA_MASKCALL;
    self->interval = SANDBOX_INTERVAL;
  }
}

void md_watch_enter(lua_State *L) {
  watch *self = *slot(L);
  if (self->depth++ > 0) return;
  if (self->time_limit > 0) self->deadline = md_coarse_seconds() + self->time_limit;
  if (self->hook_mask) lua_sethook(L, hook, self->hook_mask, self->interval);
}

void md_watch_leave(lua_State *L) {
  watch *self = *slot(L);
  if (--self->depth > 0) return;
  if (lua_gethook(L) == hook) lua_sethook(L, NULL, 0, 0);
  self->stop[0] = '\0';
}

const char *md_watch_stop(lua_State *L) {
  const watch *self = *slot(L);
  return self->stop[0] ? self->stop : NULL;
}

typedef struct text {
  const char *next;
  size_t left;
} text;

// The compiler runs no hook, and takes quadratic time over a long `a and b and ...`.
static const char *read_piece(lua_State *L, void *user, size_t *size) {
  text *source = user;
  md_watch_check(L);
  *size = MD_MIN(source->left, (size_t)COMPILE_PIECE);
  source->left -= *size;
  source->next += *size;
  return source->next - *size;
}

int md_watch_compile(lua_State *L, const char *source, size_t size, const char *chunk_name) {
  return lua_load(L, read_piece, &(text){source, size}, chunk_name, "t");
}
