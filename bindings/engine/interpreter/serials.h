// Numbers a Lua state's objects in the order in which they are made. Addresses differ from run to run, and
// these serial numbers put tables, functions and userdata into an order that does not.
//
// It is an allocator, which keeps the number in 8 bytes before each block.
#ifndef MD_INTERPRETER_SERIALS_H
#define MD_INTERPRETER_SERIALS_H

#include <lua.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct md_serials {
  lua_Alloc below; // gives the memory
  void *below_user;
  uint64_t count;
  char *newest_userdata;
  ptrdiff_t userdata_offsets[3]; // from a block's start to its user's bytes, with 0, 1 and 2 user values
} md_serials;

// A lua_Alloc, whose first argument is an md_serials.
void *md_serials_allocate(void *serials, void *block, size_t old_size, size_t new_size);
// Call it once, before any Lua code runs. May raise.
void md_serials_open(lua_State *L);

// Whether `L` has this allocator, as our own interpreters do and a host's state does not.
bool md_has_serials(lua_State *L);
// Of a table, function, userdata or coroutine. Where there is none, as for a bare C function or in a host's
// state, it gives the address, which is at least the same for as long as the process runs.
uint64_t md_serial_of(lua_State *L, int index);

#endif
