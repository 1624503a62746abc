#include "bindings/lua/base/arguments.h"

#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/core/typed.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_LIST = 1 << 24 };

static const char type_names_key = 0;

md_tensor *md_lua_check_any_tensor(lua_State *L, int index, const char *who) {
  md_tensor *tensor = md_lua_to_tensor(L, index);
  if (!tensor) md_lua_error(L, "%s: expected a tensor, got %s", who, md_lua_describe(L, index).text);
  return tensor;
}

md_tensor *md_lua_check_tensor(lua_State *L, int index, const char *who) {
  md_tensor *tensor = md_lua_check_any_tensor(L, index, who);
  MD_LUA_TRY(L, who, md_tensor_check_type(md_lua_context(L), tensor));
  return tensor;
}

// One value being read.
typedef struct reading {
  lua_State *L;
  const char *who;
  int index;
  const md_parameter *parameter;
  md_lua_arguments *all;
  md_argument *out;
} reading;

static _Noreturn void refuse(const reading *r, const char *wanted) {
  md_lua_error(r->L, "%s: %s must be %s, got %s", r->who, r->parameter->name, wanted,
               md_lua_describe(r->L, r->index).text);
}

static bool wants_integers(const md_parameter *parameter) {
  return parameter->kind == MD_ARG_INTEGER || parameter->kind == MD_ARG_INTEGERS;
}

static double check_number(const reading *r, double value) {
  const md_parameter *parameter = r->parameter;
  if (!isfinite(value)) refuse(r, "finite");
  if (wants_integers(parameter) && value != floor(value)) refuse(r, "whole");
  if (parameter->positive && value <= 0) refuse(r, "above 0");
  bool bounded = parameter->lowest != 0 || parameter->highest != 0;
  double lowest = bounded ? parameter->lowest : -INFINITY, highest = bounded ? parameter->highest : INFINITY;
  if (wants_integers(parameter) && fabs(value) > INT32_MAX) {
    lowest = MD_MAX(lowest, -INT32_MAX);
    highest = MD_MIN(highest, INT32_MAX);
  }
  if (value >= lowest && value <= highest) return value;
  char wanted[64];
  if (isinf(highest)) snprintf(wanted, sizeof wanted, "at least %.10g", lowest);
  else snprintf(wanted, sizeof wanted, "from %.10g to %.10g", lowest, highest);
  refuse(r, wanted);
}

static double number_at(const reading *r, int index, const char *wanted) {
  if (lua_type(r->L, index) != LUA_TNUMBER) refuse(r, wanted);
  return check_number(r, lua_tonumber(r->L, index));
}

static double *make_room(const reading *r, int64_t count) {
  if (count > LONGEST_LIST) refuse(r, "a shorter list");
  r->out->count = (int)count;
  if (r->all->pooled + count > (int)MD_COUNT(r->all->pool))
    return lua_newuserdatauv(r->L, (size_t)count * sizeof(double), 0);
  r->all->pooled += (int)count;
  return r->all->pool + r->all->pooled - count;
}

static void check_length(const reading *r, int length) {
  unsigned lengths = r->parameter->lengths;
  bool is_points = r->parameter->kind == MD_ARG_POINTS;
  if (lengths ? length < 32 && lengths & MD_LENGTH(length) : length > 0 || is_points) return;
  if (!lengths) refuse(r, "a list that is not empty");
  char wanted[160] = "a list of ";
  for (int count = 0; count < 32; count++)
    if (lengths & MD_LENGTH(count))
      snprintf(wanted + strlen(wanted), sizeof wanted - strlen(wanted), "%d%s", count,
               lengths >> count == 1                       ? (is_points ? " points" : " numbers")
               : __builtin_popcount(lengths >> count) == 2 ? " or "
                                                           : ", ");
  refuse(r, wanted);
}

static void read_tensor_list(const reading *r, const md_tensor *tensor) {
  double *numbers = make_room(r, md_tensor_count(tensor));
  md_tensor *dense = md_lua_new_tensor(r->L);
  MD_LUA_TRY(r->L, r->who, md_tensor_dense(md_lua_context(r->L), tensor, MD_FLOAT64, dense));
  for (int i = 0; i < r->out->count; i++)
    numbers[i] = check_number(r, ((const double *)md_tensor_bytes(dense))[i]);
  r->out->numbers = numbers;
}

static void read_list(const reading *r) {
  lua_State *L = r->L;
  int columns = r->parameter->kind == MD_ARG_POINTS ? 2 : 1;
  const char *wanted = columns == 2                   ? "a list of pairs of numbers"
                       : wants_integers(r->parameter) ? "an integer or a list of integers"
                                                      : "a number or a list of numbers";
  const md_tensor *tensor = md_lua_to_tensor(L, r->index);
  r->out->is_list = tensor || lua_istable(L, r->index);
  if (tensor) {
    if (columns == 2 && (tensor->ndim != 2 || tensor->shape[1] != 2)) refuse(r, wanted);
    read_tensor_list(r, tensor);
  } else if (r->out->is_list) {
    double *numbers = make_room(r, (int64_t)MD_MIN(lua_rawlen(L, r->index), LONGEST_LIST + 1U) * columns);
    for (int i = 0; i < r->out->count; i++) {
      lua_rawgeti(L, r->index, i / columns + 1);
      if (columns == 2 && (!lua_istable(L, -1) || lua_rawlen(L, -1) != 2)) refuse(r, wanted);
      if (columns == 2) lua_rawgeti(L, -1, i % 2 + 1);
      numbers[i] = number_at(r, -1, wanted);
      lua_pop(L, columns);
    }
    r->out->numbers = numbers;
  } else {
    if (columns == 2) refuse(r, wanted);
    r->out->numbers = &r->out->number;
    r->out->number = number_at(r, r->index, wanted);
    r->out->count = 1;
  }
  check_length(r, r->out->count / columns);
  if (r->out->count > 0) r->out->number = r->out->numbers[0];
}

static _Noreturn void refuse_name(lua_State *L, const char *who, const char *what, const char *name,
                                  const char *const *names) {
  if (!names[0]) md_lua_error(L, "%s: takes no named arguments, got \"%.60s\"", who, name);
  md_lua_error(L, "%s: unknown %s \"%.60s\". Did you mean \"%s\"? (one of: %s)", who, what, name,
               md_nearest_name(names, name), md_join_names(names, ", ").text);
}

static int read_choice(const reading *r) {
  if (lua_type(r->L, r->index) != LUA_TSTRING) {
    char wanted[96];
    snprintf(wanted, sizeof wanted, "a name such as \"%s\"", r->parameter->choices[0]);
    refuse(r, wanted);
  }
  const char *name = lua_tostring(r->L, r->index);
  int choice = md_name_index(r->parameter->choices, name);
  if (choice < 0) refuse_name(r->L, r->who, r->parameter->name, name, r->parameter->choices);
  return choice;
}

static void read_single(const reading *r) {
  lua_State *L = r->L;
  md_argument *out = r->out;
  switch (r->parameter->kind) {
  case MD_ARG_BOOLEAN:
    if (!lua_isboolean(L, r->index)) refuse(r, "true or false");
    out->number = lua_toboolean(L, r->index);
    break;
  case MD_ARG_CHOICE: out->number = read_choice(r); break;
  case MD_ARG_TENSOR:
    out->tensor = md_lua_to_tensor(L, r->index);
    if (!out->tensor) refuse(r, "a tensor");
    break;
  case MD_ARG_TEXT:
    if (lua_type(L, r->index) != LUA_TSTRING || lua_rawlen(L, r->index) > INT32_MAX) refuse(r, "a string");
    out->text = lua_tostring(L, r->index);
    out->count = (int)lua_rawlen(L, r->index);
    if (strlen(out->text) != (size_t)out->count) refuse(r, "a string without a zero byte");
    break;
  default: out->number = number_at(r, r->index, wants_integers(r->parameter) ? "an integer" : "a number");
  }
}

// Accepts {x} for x, and returns the stack index of the value to read. A parameter that is itself a list is
// unwrapped only if the value has one more level of nesting than it expects.
static int unwrap_list_of_one(lua_State *L, int index, md_parameter_kind kind) {
  if (!lua_istable(L, index) || lua_rawlen(L, index) != 1) return index;
  lua_rawgeti(L, index, 1);
  int element = lua_gettop(L);
  if (kind < MD_ARG_INTEGERS || kind > MD_ARG_POINTS || md_lua_to_tensor(L, element)) return element;
  if (!lua_istable(L, element)) return index;
  return kind != MD_ARG_POINTS || lua_rawgeti(L, element, 1) == LUA_TTABLE ? element : index;
}

// An `index` of 0 stands for a value that was not given.
void md_lua_read_argument(lua_State *L, const char *who, int index, const md_parameter *parameter,
                          md_lua_arguments *out, int slot) {
  md_argument *argument = &out->values[slot];
  *argument = (md_argument){0};
  int type = index ? lua_type(L, index) : LUA_TNIL;
  bool may_be_none = parameter->presence == MD_OPTIONAL || parameter->presence == MD_NULLABLE;
  if (type == LUA_TNIL || type == LUA_TNONE) {
    if (parameter->presence == MD_REQUIRED) md_lua_error(L, "%s: %s is missing", who, parameter->name);
    if (parameter->presence == MD_OPTIONAL) return;
    *argument = (md_argument){.number = parameter->fallback, .count = 1, .numbers = &argument->number};
  } else if (type == LUA_TBOOLEAN && may_be_none && parameter->kind != MD_ARG_BOOLEAN &&
             !lua_toboolean(L, index)) {
    return;
  } else if (parameter->kind == MD_ARG_VALUE) {
    argument->number = lua_absindex(L, index);
  } else {
    luaL_checkstack(L, 8, NULL);
    index = unwrap_list_of_one(L, lua_absindex(L, index), parameter->kind);
    reading r = {L, who, index, parameter, out, argument};
    if (parameter->kind >= MD_ARG_INTEGERS && parameter->kind <= MD_ARG_POINTS) read_list(&r);
    else read_single(&r);
  }
  argument->present = true;
  if (fabs(argument->number) <= INT32_MAX) argument->integer = (int)argument->number;
}

// Whether the string at `index` names a type: a built-in one, or one from md.define_type.
static bool is_type_name(lua_State *L, int index) {
  index = lua_absindex(L, index);
  lua_rawgetp(L, LUA_REGISTRYINDEX, &type_names_key);
  lua_pushvalue(L, index);
  bool known = lua_rawget(L, -2) != LUA_TNIL;
  lua_pop(L, 2);
  return known;
}

bool md_lua_is_named(lua_State *L, int index) {
  if (!lua_istable(L, index)) return false;
  index = lua_absindex(L, index);
  if (lua_getmetatable(L, index)) {
    lua_pop(L, 1);
    return false;
  }
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) == LUA_TSTRING && strcmp(lua_tostring(L, -2), "others") != 0 &&
        !is_type_name(L, -2)) {
      lua_pop(L, 2);
      return true;
    }
  }
  return false;
}

// Pushes each named argument, and records its stack index in `places`.
static void place_named(lua_State *L, const char *who, int table, const char *const *names, int *places) {
  luaL_checkstack(L, MD_MAX_PARAMETERS + 8, NULL);
  for (lua_pushnil(L); lua_next(L, table);) {
    if (lua_type(L, -2) != LUA_TSTRING)
      md_lua_error(L, "%s: the table of named arguments also has a list part: %s", who,
                   md_lua_describe(L, table).text);
    const char *name = lua_tostring(L, -2);
    int slot = 0;
    while (names[slot] && strcmp(names[slot], name) != 0) slot++;
    if (!names[slot]) refuse_name(L, who, "argument", name, names);
    if (places[slot] && !lua_isnil(L, places[slot]))
      md_lua_error(L, "%s: %s is given both by position and by name", who, name);
    lua_insert(L, -2);
    places[slot] = lua_gettop(L) - 1;
  }
}

static bool is_empty_table(lua_State *L, int index) {
  if (!lua_istable(L, index)) return false;
  lua_pushnil(L);
  if (!lua_next(L, index)) return true;
  lua_pop(L, 2);
  return false;
}

void md_lua_read_arguments(lua_State *L, const char *who, int first, const md_parameter *parameters,
                           md_lua_arguments *out) {
  const char *names[MD_MAX_PARAMETERS + 1] = {0};
  static const md_parameter none = {0};
  if (!parameters) parameters = &none;
  int count = 0;
  for (; parameters[count].name; count++) names[count] = parameters[count].name;

  int last = lua_gettop(L);
  int named = last >= first && md_lua_is_named(L, last) ? last-- : 0;
  // An options table whose values were all nil is `{}`. Drop it, unless it is in a required parameter's
  // place.
  if (!named && last >= first && is_empty_table(L, last) &&
      (last - first >= count || parameters[last - first].presence != MD_REQUIRED))
    last--;
  while (last >= first && lua_isnil(L, last)) last--;
  if (last - first >= count)
    md_lua_error(L, "%s: takes at most %d argument%s, got %d. The last was %s", who, first - 1 + count,
                 first - 1 + count == 1 ? "" : "s", last, md_lua_describe(L, last).text);

  int places[MD_MAX_PARAMETERS] = {0};
  for (int index = first; index <= last; index++) places[index - first] = index;
  if (named) place_named(L, who, named, names, places);
  out->pooled = 0;
  for (int slot = 0; slot < count; slot++)
    md_lua_read_argument(L, who, places[slot], &parameters[slot], out, slot);
}

void md_lua_open_arguments(lua_State *L) {
  lua_newtable(L);
  for (int type = 0; md_type_names[type]; type++) md_lua_set_text(L, md_type_names[type], "built-in");
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &type_names_key);
  lua_setfield(L, -2, "type_names");
}
