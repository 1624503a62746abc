#include "bindings/engine/interpreter/patterns.h"

#include "bindings/lua/binding.h"

#include <ctype.h>
#include <string.h>

enum {
  MOST_STEPS = 10 * 1000 * 1000,
  MOST_CAPTURES = 32, // Lua's own bounds: past them it raises an error
  DEEPEST = 200,
  OPEN = -1, // in place of a capture's length
  POSITION = -2,
};

typedef const unsigned char *cursor;

typedef struct search {
  lua_State *L;
  cursor start, end, pattern_end;
  int64_t steps;
  bool malformed; // Lua raises an error on getting here, so there is no more to count
  int capture_count;
  struct {
    cursor start;
    ptrdiff_t length;
  } captures[MOST_CAPTURES];
} search;

static void spend(search *self, int64_t steps) {
  self->steps += steps;
  if (self->steps <= MOST_STEPS) return;
  md_lua_raise(self->L, NULL,
               md_fail(md_lua_context(self->L), MD_ERROR_LIMIT,
                       "the pattern takes more than the sandbox's limit of %d steps on this string",
                       MOST_STEPS));
}

static cursor give_up(search *self) {
  self->malformed = true;
  return self->end;
}

static bool in_class(int byte, int letter) {
  static const char letters[] = "acdglpsuwx";
  static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                      ispunct, isspace, isupper, isalnum, isxdigit};
  const char *found = memchr(letters, tolower(letter), sizeof letters - 1);
  if (!found && tolower(letter) != 'z') return byte == letter;
  bool inside = found ? tests[found - letters](byte) != 0 : byte == 0; // %z is deprecated, and still works
  return inside != (isupper(letter) != 0);
}

// Where the single-character item at `item` ends, or NULL if it does not.
static cursor item_end(search *self, cursor item) {
  cursor at = item + (*item == '%' ? 2 : 1);
  if (*item == '[') {
    at += *at == '^';
    do at += *at == '%' ? 2 : 1;
    while (at < self->pattern_end && *at != ']');
    at++;
  }
  spend(self, at - item);
  return at <= self->pattern_end ? at : NULL;
}

static bool item_has(search *self, cursor item, cursor after, int byte) {
  spend(self, after - item);
  if (*item == '%') return in_class(byte, item[1]);
  if (*item != '[') return *item == '.' || *item == byte;
  bool negated = item[1] == '^';
  for (cursor at = item + 1 + negated, last = after - 1; at < last;) {
    int width = *at == '%' ? 2 : at[1] == '-' && at + 2 < last ? 3 : 1;
    if (width == 2 ? in_class(byte, at[1]) : at[0] <= byte && byte <= at[width - 1]) return !negated;
    at += width;
  }
  return negated;
}

static bool item_is_at(search *self, cursor item, cursor after, cursor text) {
  return text < self->end && item_has(self, item, after, *text);
}

// Each of these gives the end of what it matched, or NULL.
static cursor match(search *self, cursor text, cursor pattern, int depth);

static cursor match_repeated(search *self, cursor text, cursor item, cursor after, int depth) {
  cursor found = NULL;
  if (*after == '-') {
    while (!(found = match(self, text, after + 1, depth)) && item_is_at(self, item, after, text)) text++;
    return found;
  }
  ptrdiff_t count = 0;
  while (item_is_at(self, item, after, text + count)) count++;
  for (; !found && count >= (*after == '+'); count--) found = match(self, text + count, after + 1, depth);
  return found;
}

static cursor open_capture(search *self, cursor text, cursor pattern, int depth) {
  if (self->capture_count == MOST_CAPTURES) return give_up(self);
  bool is_position = pattern[1] == ')';
  self->captures[self->capture_count].start = text;
  self->captures[self->capture_count++].length = is_position ? POSITION : OPEN;
  cursor found = match(self, text, pattern + 1 + is_position, depth);
  if (!found) self->capture_count--;
  return found;
}

static cursor close_capture(search *self, cursor text, cursor pattern, int depth) {
  int last = self->capture_count - 1;
  while (last >= 0 && self->captures[last].length != OPEN) last--;
  if (last < 0) return give_up(self);
  self->captures[last].length = text - self->captures[last].start;
  cursor found = match(self, text, pattern + 1, depth);
  if (!found) self->captures[last].length = OPEN;
  return found;
}

static cursor match_balanced(search *self, cursor text, int opening, int closing) {
  if (text == self->end || *text != opening) return NULL;
  for (int64_t open = 1; ++text < self->end; spend(self, 1)) {
    open += *text == closing ? -1 : *text == opening;
    if (open == 0) return text + 1;
  }
  return NULL;
}

static cursor match_again(search *self, cursor text, int capture) {
  if (capture < 0 || capture >= self->capture_count || self->captures[capture].length == OPEN)
    return give_up(self);
  ptrdiff_t length = self->captures[capture].length;
  if (length == POSITION || length > self->end - text) return NULL;
  spend(self, 1 + length / 8);
  return memcmp(self->captures[capture].start, text, (size_t)length) == 0 ? text + length : NULL;
}

// %bxy, %f[set] and %1. Moves `*pattern` past it.
static cursor match_escape(search *self, cursor text, cursor *pattern) {
  cursor rest = *pattern + 2;
  int letter = rest[-1];
  *pattern = rest;
  spend(self, 1);
  if (isdigit(letter)) return match_again(self, text, letter - '1');
  cursor after = letter == 'b' ? rest + 2 : *rest == '[' ? item_end(self, rest) : NULL;
  if (!after || after > self->pattern_end) return give_up(self);
  *pattern = after;
  if (letter == 'b') return match_balanced(self, text, rest[0], rest[1]);
  bool was_inside = item_has(self, rest, after, text == self->start ? 0 : text[-1]);
  return !was_inside && item_has(self, rest, after, *text) ? text : NULL;
}

// Lua's strings end in a NUL, which may be read.
static cursor match(search *self, cursor text, cursor pattern, int depth) {
  if (++depth > DEEPEST + 1) return give_up(self);
  spend(self, 1);
  while (text && !self->malformed && pattern < self->pattern_end) {
    if (*pattern == '(') return open_capture(self, text, pattern, depth);
    if (*pattern == ')') return close_capture(self, text, pattern, depth);
    if (*pattern == '$' && pattern + 1 == self->pattern_end) return text == self->end ? text : NULL;
    if (*pattern == '%' && (pattern[1] == 'b' || pattern[1] == 'f' || isdigit(pattern[1]))) {
      text = match_escape(self, text, &pattern);
      continue;
    }
    cursor after = item_end(self, pattern);
    if (!after) return give_up(self);
    bool may_be_absent = *after == '*' || *after == '-' || *after == '?';
    if (!item_is_at(self, pattern, after, text)) {
      if (!may_be_absent) return NULL;
    } else if (*after == '?') {
      cursor found = match(self, text + 1, after + 1, depth);
      if (found) return found;
    } else if (may_be_absent || *after == '+') {
      return match_repeated(self, text, pattern, after, depth);
    } else {
      text++;
    }
    pattern = after + may_be_absent;
  }
  return text;
}

// The offset that the argument `init` at `index` stands for.
static size_t start_offset(lua_State *L, int index, size_t length) {
  lua_Integer init = luaL_optinteger(L, index, 1);
  if (init > 0) return (size_t)init - 1;
  return init == 0 || init < -(lua_Integer)length ? 0 : length - (size_t)-init;
}

// Counts the search for up to `wanted` matches, and then has Lua make it.
static int count_and_call(lua_State *L, int init_index, lua_Integer wanted, bool may_anchor) {
  size_t length, pattern_length;
  cursor start = (cursor)luaL_checklstring(L, 1, &length);
  cursor pattern = (cursor)luaL_checklstring(L, 2, &pattern_length);
  search self = {L, start, start + length, pattern + pattern_length};
  bool anchored = may_anchor && *pattern == '^';
  cursor previous = NULL;
  for (size_t at = init_index ? start_offset(L, init_index, length) : 0; at <= length && wanted > 0;) {
    self.capture_count = 0;
    cursor found = match(&self, start + at, pattern + anchored, 0);
    if (anchored || self.malformed) break;
    if (found && found != previous) {
      previous = found;
      at = (size_t)(found - start);
      wanted--;
    } else {
      at++;
    }
  }
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

// Lua's plain search takes the product of the two lengths, and memmem their sum.
static int find_plain(lua_State *L, const char *needle, size_t needle_length) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  size_t from = start_offset(L, 3, length);
  const char *found = from <= length ? memmem(text + from, length - from, needle, needle_length) : NULL;
  if (!found) {
    lua_pushnil(L);
    return 1;
  }
  lua_pushinteger(L, found - text + 1);
  lua_pushinteger(L, found - text + (lua_Integer)needle_length);
  return 2;
}

int md_guard_find(lua_State *L) {
  static const char specials[] = "^$*+?.([%-";
  size_t length;
  const char *pattern = luaL_checklstring(L, 2, &length);
  for (size_t i = 0; i < length && !lua_toboolean(L, 4); i++)
    if (memchr(specials, pattern[i], sizeof specials - 1)) return count_and_call(L, 3, 1, true);
  return find_plain(L, pattern, length);
}

int md_guard_match(lua_State *L) { return count_and_call(L, 3, 1, true); }
int md_guard_gmatch(lua_State *L) { return count_and_call(L, 3, LUA_MAXINTEGER, false); }

int md_guard_gsub(lua_State *L) {
  // Each match walks the replacement, even one such as "%0%0%0" that adds nothing for an empty match.
  if (lua_type(L, 1) == LUA_TSTRING && lua_type(L, 3) == LUA_TSTRING)
    spend(&(search){L}, (int64_t)((double)lua_rawlen(L, 1) * (double)lua_rawlen(L, 3) / 64));
  return count_and_call(L, 0, luaL_optinteger(L, 4, LUA_MAXINTEGER), true);
}
