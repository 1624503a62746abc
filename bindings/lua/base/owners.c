// Userdata that own memory outside Lua.
//
// Calling a finalizer needs memory and stack, and Lua skips one that it cannot call. So each owner ends with
// a note that holds its release function. Once memory or stack has run out, the allocator checks every block
// that Lua frees for such a note, and releases what it finds. A seal tells a real note from look-alike bytes.
#include "bindings/lua/base/owners.h"

#include "runtime/core/numbers.h"
#include "runtime/os/process.h"
#include "runtime/os/threads.h"

#include <string.h>

typedef struct note {
  void (*release)(void *owned);
  void *owned;
  uintptr_t seal; // `secret` XOR the note's address, so that a Lua string cannot forge a note
} note;

static uintptr_t secret;

// Odd, so that no seal is 0.
static void choose_secret(void) { secret = (uintptr_t)md_os_entropy() | 1; }

static void release_by_note(char *block, size_t size) {
  if (size < sizeof(note) || size % sizeof(void *) != 0) return;
  char *place = block + size - sizeof(note);
  note found;
  memcpy(&found, place, sizeof found);
  if (found.seal != (secret ^ (uintptr_t)place)) return;
  memset(place, 0, sizeof found);
  found.release(found.owned);
}

void *md_lua_new_owner(lua_State *L, size_t size, void (*release)(void *owned)) {
  size = md_round_up(size, sizeof(void *));
  char *owned = memset(lua_newuserdatauv(L, size + sizeof(note), 0), 0, size);
  *(note *)(owned + size) = (note){release, owned, secret ^ (uintptr_t)(owned + size)};
  return owned;
}

static int finalize(lua_State *L) {
  if (lua_type(L, 1) == LUA_TUSERDATA) release_by_note(lua_touserdata(L, 1), lua_rawlen(L, 1));
  return 0;
}

void md_lua_set_finalizer(lua_State *L) {
  lua_pushcfunction(L, finalize);
  lua_setfield(L, -2, "__gc");
}

void md_lua_give_finalizer(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &secret);
  lua_setmetatable(L, -2);
}

void md_lua_open_owners(lua_State *L) {
  static atomic_bool has_secret;
  md_once(&has_secret, choose_secret);
  lua_createtable(L, 0, 1);
  md_lua_set_finalizer(L);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &secret);
}

void *md_lua_allocate(void *heap, void *block, size_t old_size, size_t new_size) {
  if (block && new_size == 0 && md_heap_has_refused(heap)) release_by_note(block, old_size);
  return md_heap_resize(heap, block, old_size, new_size);
}

// Lua reports a skipped finalizer only through a warning.
static void note_warning(void *heap, const char *message, int continues) {
  (void)message, (void)continues;
  md_heap_note_refusal(heap);
}

lua_State *md_lua_new_state(md_heap *heap, lua_Alloc allocate, void *user) {
  lua_State *L = lua_newstate(allocate, user);
  if (L) lua_setwarnf(L, note_warning, heap);
  return L;
}
