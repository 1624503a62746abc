// `next` takes one of three ways to the following key:
//
// - In a list, it is the next integer.
// - Where few keys are left, one pass over the table finds the least of them.
// - Otherwise the keys are sorted once into a *walk*, which is kept for as long as the table lives.
//
// Lua does not tell when a table gains a key, and looking takes a pass over it. `next(t) == nil` must not
// cost that. So a walk looks only when a traversal reaches its end, where it appends the new keys, and at the
// start that follows a complete traversal, where it is sorted afresh if there are any. Either way the order
// follows from what the program did, and from nothing else.
#include "bindings/engine/interpreter/traversal.h"

#include "bindings/engine/interpreter/serials.h"
#include "bindings/engine/interpreter/sort.h"
#include "bindings/lua/binding.h"
#include "runtime/core/numbers.h"

#include <string.h>

enum {
  FEW_KEYS = 8,
  // A table with more keys is a look-up table and no scratch space, and too large to sort for each sample.
  MOST_RESTARTED_KEYS = 1000,
};

// ---- The order of keys

enum { POSITIVE_INTEGER, OTHER_NUMBER, STRING, BOOLEAN, OBJECT };

static int rank(lua_State *L, int key) {
  switch (lua_type(L, key)) {
  case LUA_TSTRING: return STRING;
  case LUA_TBOOLEAN: return BOOLEAN;
  case LUA_TNUMBER: return lua_tointeger(L, key) > 0 ? POSITIVE_INTEGER : OTHER_NUMBER;
  default: return OBJECT;
  }
}

static bool key_precedes(lua_State *L, int a, int b) {
  int rank_a = rank(L, a), rank_b = rank(L, b);
  if (rank_a != rank_b) return rank_a < rank_b;
  if (rank_a == BOOLEAN) return lua_toboolean(L, a) < lua_toboolean(L, b);
  if (rank_a == OBJECT) return md_serial_of(L, a) < md_serial_of(L, b);
  if (rank_a != STRING) return lua_compare(L, a, b, LUA_OPLT);
  size_t length_a, length_b; // not by `<`, which follows the locale
  const char *text_a = lua_tolstring(L, a, &length_a), *text_b = lua_tolstring(L, b, &length_b);
  int order = memcmp(text_a, text_b, MD_MIN(length_a, length_b));
  return order ? order < 0 : length_a < length_b;
}

// ---- Walks

// The stack of `next`. KEYS and PLACES are the user values of the WALK: the keys by place from 1, and the
// place of each key. Both are weak, so that they keep nothing in a weak table alive.
enum { TABLE = 1, KEY, WALK, KEYS, PLACES };
// The upvalues of `next`: the walk of each table, and the metatable of weak tables.
#define WALKS lua_upvalueindex(1)
#define WEAK lua_upvalueindex(2)

static const char walks_key = 0;

typedef struct walk {
  lua_Integer count;
  lua_Integer
      head; // keys before this place were cleared, so emptying a table from the front passes each once
  bool was_completed;
} walk;

static lua_Integer place_of(lua_State *L, int key) {
  lua_pushvalue(L, key);
  lua_rawget(L, PLACES);
  lua_Integer place = lua_tointeger(L, -1); // 0 for none
  lua_pop(L, 1);
  return place;
}

// Pushes the key at `place` and its value; or nothing, if it has been cleared.
static bool push_entry(lua_State *L, lua_Integer place) {
  lua_rawgeti(L, KEYS, place);
  lua_pushvalue(L, -1);
  if (lua_rawget(L, TABLE) != LUA_TNIL) return true;
  lua_pop(L, 2);
  return false;
}

static bool will_visit(lua_State *L, const walk *self, int key) {
  lua_Integer place = place_of(L, key);
  if (place < self->head) return false;
  lua_rawgeti(L, KEYS, place);
  bool is_there = lua_rawequal(L, -1, key);
  lua_pop(L, 1);
  return is_there;
}

static bool has_new_keys(lua_State *L, const walk *self) {
  for (lua_pushnil(L); lua_next(L, TABLE); lua_pop(L, 1)) {
    if (will_visit(L, self, lua_gettop(L) - 1)) continue;
    lua_pop(L, 2);
    return true;
  }
  return false;
}

// Pushes a sorted list of the keys that the walk would miss, and gives their number.
static lua_Integer push_new_keys(lua_State *L, const walk *self) {
  lua_Integer count = 0;
  lua_createtable(L, 2 * FEW_KEYS, 0);
  int list = lua_gettop(L);
  for (lua_pushnil(L); lua_next(L, TABLE); lua_pop(L, 1)) {
    if (self->count > 0 && will_visit(L, self, list + 1)) continue;
    lua_pushvalue(L, list + 1);
    lua_rawseti(L, list, ++count);
  }
  md_sort_list(L, list, count, key_precedes);
  return count;
}

static int push_weak_table(lua_State *L, lua_Integer elements, lua_Integer fields) {
  lua_createtable(L, (int)elements, (int)fields);
  lua_pushvalue(L, WEAK);
  lua_setmetatable(L, -2);
  return lua_gettop(L);
}

// Appends the new keys, and drops the cleared ones. A traversal may stand at one of those, so each keeps the
// place of the last key before it that stays. Gives the place of the first new key. The walk changes only
// after all that can raise.
static lua_Integer add_new_keys(lua_State *L, walk *self) {
  lua_Integer added = push_new_keys(L, self), count = 0;
  int list = lua_gettop(L), keys = push_weak_table(L, added, 0), places = push_weak_table(L, 0, added);
  for (lua_Integer place = 1; place <= self->count; place++) {
    if (place >= self->head && push_entry(L, place)) {
      lua_pop(L, 1);
      lua_rawseti(L, keys, ++count);
    }
    if (lua_rawgeti(L, KEYS, place) != LUA_TNIL) {
      lua_pushinteger(L, count);
      lua_rawset(L, places);
    }
    lua_settop(L, places);
  }
  for (lua_Integer i = 1; i <= added; i++) {
    lua_rawgeti(L, list, i);
    lua_pushvalue(L, -1);
    lua_rawseti(L, keys, count + i);
    lua_pushinteger(L, count + i);
    lua_rawset(L, places);
  }
  lua_copy(L, keys, KEYS);
  lua_copy(L, places, PLACES);
  lua_setiuservalue(L, WALK, PLACES - WALK);
  lua_setiuservalue(L, WALK, KEYS - WALK);
  lua_pop(L, 1);
  *self = (walk){.count = count + added, .head = 1};
  return count + 1;
}

static walk *make_walk(lua_State *L) {
  lua_settop(L, KEY);
  walk *self = lua_newuserdatauv(L, sizeof *self, 2);
  *self = (walk){.head = 1};
  lua_settop(L, PLACES);
  add_new_keys(L, self);
  lua_pushvalue(L, TABLE);
  lua_pushvalue(L, WALK);
  lua_rawset(L, WALKS);
  return self;
}

// The place at which to go on after KEY.
static lua_Integer place_after_key(lua_State *L, walk *self) {
  if (lua_isnil(L, KEY)) return self->head;
  lua_pushvalue(L, KEY);
  bool is_in_table = lua_rawget(L, TABLE) != LUA_TNIL;
  lua_pushvalue(L, KEY);
  bool has_place = lua_rawget(L, PLACES) != LUA_TNIL;
  lua_Integer place = lua_tointeger(L, -1);
  lua_pop(L, 2);
  if (is_in_table && !will_visit(L, self, KEY)) { // the caller starts from a key that it has just added
    add_new_keys(L, self);
    return place_of(L, KEY) + 1;
  }
  if (has_place) return MD_MAX(place + 1, self->head);
  // The key was cleared before the walk was made, in the middle of the caller's traversal.
  for (place = self->head; place <= self->count; place++) {
    bool is_after = lua_rawgeti(L, KEYS, place) != LUA_TNIL && key_precedes(L, KEY, PLACES + 1);
    lua_pop(L, 1);
    if (is_after) break;
  }
  return place;
}

static int next_in_walk(lua_State *L, walk *self) {
  bool starts = lua_isnil(L, KEY);
  if (starts && self->was_completed) {
    if (has_new_keys(L, self)) self = make_walk(L);
    self->was_completed = false;
  }
  for (lua_Integer place = place_after_key(L, self);; place = add_new_keys(L, self)) {
    for (; place <= self->count; place++) {
      if (push_entry(L, place)) return 2;
      if (starts) self->head = place + 1;
    }
    if (!has_new_keys(L, self)) break;
  }
  self->was_completed = true;
  lua_pushnil(L);
  return 1;
}

// ---- next and pairs

// Pushes the least key after KEY and its value, which are nil if there is none. Gives up if many keys follow.
static bool push_least_of_few(lua_State *L) {
  enum { LEAST = KEY + 1, LEAST_VALUE, CANDIDATE };
  bool starts = lua_isnil(L, KEY);
  int count = 0;
  lua_settop(L, KEY);
  for (lua_settop(L, CANDIDATE); lua_next(L, TABLE); lua_pop(L, 1)) {
    if (!starts && !key_precedes(L, KEY, CANDIDATE)) continue;
    if (++count > FEW_KEYS) return false;
    if (count > 1 && !key_precedes(L, CANDIDATE, LEAST)) continue;
    lua_copy(L, CANDIDATE, LEAST);
    lua_copy(L, CANDIDATE + 1, LEAST_VALUE);
  }
  return true;
}

static bool push_next_element(lua_State *L) {
  lua_Integer position = lua_isinteger(L, KEY) ? lua_tointeger(L, KEY) : 0;
  if (!lua_isnil(L, KEY) && (position < 1 || position == LUA_MAXINTEGER)) return false;
  lua_pushinteger(L, position + 1);
  return lua_rawgeti(L, TABLE, position + 1) != LUA_TNIL;
}

static int ordered_next(lua_State *L) {
  luaL_checktype(L, TABLE, LUA_TTABLE);
  lua_settop(L, KEY);
  lua_pushvalue(L, TABLE);
  if (lua_rawget(L, WALKS) != LUA_TNIL) {
    lua_getiuservalue(L, WALK, KEYS - WALK);
    lua_getiuservalue(L, WALK, PLACES - WALK);
    return next_in_walk(L, lua_touserdata(L, WALK));
  }
  if (push_next_element(L)) return 2;
  if (!push_least_of_few(L)) return next_in_walk(L, make_walk(L));
  return lua_isnil(L, -1) ? 1 : 2;
}

// The upvalues of `pairs`.
#define ORDERED_NEXT lua_upvalueindex(1)
#define LUAS_NEXT lua_upvalueindex(2)

// moondog's own modules keep Lua's `next`, which is faster, and their __pairs give that.
static int finish_pairs(lua_State *L, int status, lua_KContext context) {
  (void)status, (void)context;
  if (lua_rawequal(L, -3, LUAS_NEXT)) lua_copy(L, ORDERED_NEXT, -3);
  return 3;
}

static int ordered_pairs(lua_State *L) {
  luaL_checkany(L, 1);
  if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
    lua_pushvalue(L, 1);
    lua_callk(L, 1, 3, 0, finish_pairs);
    return finish_pairs(L, LUA_OK, 0);
  }
  lua_pushvalue(L, ORDERED_NEXT);
  lua_pushvalue(L, 1);
  lua_pushnil(L);
  return 3;
}

static void push_weak_metatable(lua_State *L, const char *mode) {
  lua_createtable(L, 0, 1);
  md_lua_set_text(L, "__mode", mode);
}

void md_traversal_open(lua_State *L) {
  lua_newtable(L);
  push_weak_metatable(L, "k");
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &walks_key);
  push_weak_metatable(L, "kv");
  lua_pushcclosure(L, ordered_next, 2);
  lua_pushvalue(L, -1);
  lua_getglobal(L, "next");
  lua_pushcclosure(L, ordered_pairs, 2);
  lua_setfield(L, -3, "pairs");
  lua_setfield(L, -2, "next");
}

void md_traversal_restart(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &walks_key);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    if (((const walk *)lua_touserdata(L, -1))->count > MOST_RESTARTED_KEYS) continue;
    lua_pushvalue(L, -2);
    lua_pushnil(L);
    lua_rawset(L, -5);
  }
  lua_pop(L, 1);
}
