#include "bindings/engine/interpreter/serials.h"

enum { HEADER = sizeof(uint64_t) };

void *md_serials_allocate(void *serials, void *block, size_t old_size, size_t new_size) {
  md_serials *self = serials;
  if (!block && new_size == 0) return NULL;
  if (new_size > SIZE_MAX - HEADER) return NULL;
  uint64_t *header = self->below(self->below_user, block ? (uint64_t *)block - 1 : NULL,
                                 block ? old_size + HEADER : 0, new_size ? new_size + HEADER : 0);
  if (!header) return NULL;
  if (!block) { // `old_size` is then the type of the new object
    *header = ++self->count;
    if (old_size == LUA_TUSERDATA) self->newest_userdata = (char *)(header + 1);
  }
  return header + 1;
}

static md_serials *serials_of(lua_State *L) {
  void *user;
  return lua_getallocf(L, &user) == md_serials_allocate ? user : NULL;
}

bool md_has_serials(lua_State *L) { return serials_of(L) != NULL; }

// Lua keeps the layout of a userdata private, so it is measured. From the second on, each user value adds
// the same.
void md_serials_open(lua_State *L) {
  md_serials *self = serials_of(L);
  for (int values = 0; values < 3; values++) {
    const char *bytes = lua_newuserdatauv(L, 1, values);
    self->userdata_offsets[values] = bytes - self->newest_userdata;
    lua_pop(L, 1);
  }
}

static ptrdiff_t userdata_offset(lua_State *L, int index, const ptrdiff_t *offsets) {
  int values = 0;
  for (; lua_getiuservalue(L, index, values + 1) != LUA_TNONE; values++) lua_pop(L, 1);
  lua_pop(L, 1);
  return values == 0 ? offsets[0] : offsets[1] + (values - 1) * (offsets[2] - offsets[1]);
}

static bool is_allocated(lua_State *L, int index) {
  if (!lua_iscfunction(L, index)) return !lua_islightuserdata(L, index);
  if (!lua_getupvalue(L, index, 1)) return false;
  lua_pop(L, 1);
  return true;
}

uint64_t md_serial_of(lua_State *L, int index) {
  const md_serials *self = serials_of(L);
  const char *block = lua_topointer(L, index);
  if (!self || !is_allocated(L, index)) return (uintptr_t)block | (uint64_t)1 << 63;
  if (lua_isthread(L, index)) block -= LUA_EXTRASPACE;
  if (lua_isuserdata(L, index)) block -= userdata_offset(L, index, self->userdata_offsets);
  return ((const uint64_t *)block)[-1];
}
