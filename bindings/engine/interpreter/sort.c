#include "bindings/engine/interpreter/sort.h"

#include "bindings/lua/binding.h"

#include <limits.h>

typedef struct sorter {
  lua_State *L;
  md_context *context;
  md_precedes precedes;
  int list, scratch; // on the stack
} sorter;

static bool goes_before(const sorter *self, int a, int b) {
  MD_LUA_TRY(self->L, NULL, md_poll(self->context));
  return self->precedes(self->L, a, b);
}

// Merges the sorted elements from `first` to `middle` with those after it, up to `last`. The list is written
// only after the last comparison, since one may raise.
static void merge(const sorter *self, lua_Integer first, lua_Integer middle, lua_Integer last) {
  lua_State *L = self->L;
  const int left_value = self->scratch + 1, right_value = self->scratch + 2;
  lua_Integer left = first, right = middle + 1, count = 0;
  lua_geti(L, self->list, middle);
  lua_geti(L, self->list, right);
  if (!goes_before(self, right_value, left_value)) { // the halves are in order already
    lua_pop(L, 2);
    return;
  }
  lua_geti(L, self->list, left);
  lua_replace(L, left_value);
  // Where the left half is one element, it has just been compared.
  for (bool takes_right = first == middle || goes_before(self, right_value, left_value);;
       takes_right = goes_before(self, right_value, left_value)) {
    int taken = takes_right ? right_value : left_value;
    lua_pushvalue(L, taken);
    lua_rawseti(L, self->scratch, ++count);
    if (takes_right ? ++right > last : ++left > middle) break;
    lua_geti(L, self->list, takes_right ? right : left);
    lua_replace(L, taken);
  }
  lua_pop(L, 2);
  // What remains of the right half is in its place, and what remains of the left goes to the end.
  for (lua_Integer from = middle; from >= left; from--) {
    lua_geti(L, self->list, from);
    lua_seti(L, self->list, from + last - middle);
  }
  for (lua_Integer i = 1; i <= count; i++) {
    lua_rawgeti(L, self->scratch, i);
    lua_seti(L, self->list, first + i - 1);
  }
}

static void sort_range(const sorter *self, lua_Integer first, lua_Integer last) {
  if (first >= last) return;
  lua_Integer middle = first + (last - first) / 2;
  sort_range(self, first, middle);
  sort_range(self, middle + 1, last);
  merge(self, first, middle, last);
}

void md_sort_list(lua_State *L, int list, lua_Integer count, md_precedes precedes) {
  enum { SHORT_LIST = 64 };
  if (count < 2) return;
  lua_createtable(L, count < SHORT_LIST ? (int)count : SHORT_LIST, 0);
  sort_range(&(sorter){L, md_lua_context(L), precedes, list, lua_gettop(L)}, 1, count);
  lua_pop(L, 1);
}

// ---- table.sort

enum { LIST = 1, COMPARE };

static bool is_less(lua_State *L, int a, int b) { return lua_compare(L, a, b, LUA_OPLT); }

static bool ask_function(lua_State *L, int a, int b) {
  lua_pushvalue(L, COMPARE);
  lua_pushvalue(L, a);
  lua_pushvalue(L, b);
  lua_call(L, 2, 1);
  bool answer = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return answer;
}

static bool has_metafield(lua_State *L, const char *name) {
  if (luaL_getmetafield(L, LIST, name) == LUA_TNIL) return false;
  lua_pop(L, 1);
  return true;
}

int md_stable_sort(lua_State *L) {
  if (!(has_metafield(L, "__index") && has_metafield(L, "__newindex") && has_metafield(L, "__len")))
    luaL_checktype(L, LIST, LUA_TTABLE);
  lua_Integer count = luaL_len(L, LIST);
  if (count < 2) return 0;
  luaL_argcheck(L, count < INT_MAX, LIST, "array too big");
  if (!lua_isnoneornil(L, COMPARE)) luaL_checktype(L, COMPARE, LUA_TFUNCTION);
  lua_settop(L, COMPARE);
  md_sort_list(L, LIST, count, lua_isnil(L, COMPARE) ? is_less : ask_function);
  return 0;
}
