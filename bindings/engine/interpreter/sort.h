// A stable merge sort of Lua lists. Lua's own table.sort picks pivots by the clock, so it orders equal
// elements differently from run to run.
#ifndef MD_INTERPRETER_SORT_H
#define MD_INTERPRETER_SORT_H

#include <lua.h>
#include <stdbool.h>

// Whether the value at the absolute index `a` goes before that at `b`. May raise.
typedef bool (*md_precedes)(lua_State *L, int a, int b);

// Sorts the elements 1 to `count` of the list at the absolute index `list`, within the time limit. If it
// raises, the list still has all of them.
void md_sort_list(lua_State *L, int list, lua_Integer count, md_precedes precedes);

// In place of table.sort.
int md_stable_sort(lua_State *L);

#endif
