// Lists the fields of a sample in Lua's tables for the classifier, and hands its findings to
// lua/moondog/sample/.
#include "bindings/lua/base/handles.h"
#include "bindings/lua/parts.h"
#include "runtime/sample/fields.h"

#include <inttypes.h>
#include <string.h>

// Stack slots. TABLES has each table under 1 + the position of its field, and `true` under the table itself.
// It has a key that md_field cannot hold, such as a boolean, under the negated position.
enum { VALUES = 1, TABLES = 3, ROOM };

typedef struct listing {
  md_field *fields; // on the C stack, or else the userdata in ROOM
  int count;
  int capacity;
  int64_t most_depth;
} listing;

static int add_field(lua_State *L, listing *list, md_field field) {
  if (list->count == list->capacity) {
    list->capacity *= 2;
    md_field *larger = lua_newuserdatauv(L, (size_t)list->capacity * sizeof field, 0);
    list->fields = memcpy(larger, list->fields, (size_t)list->count * sizeof field);
    lua_replace(L, ROOM);
  }
  list->fields[list->count] = field;
  return list->count++;
}

// Sets the form and length of the table on top of the stack. Tells whether its values are fields.
static bool measure_table(lua_State *L, md_field *field) {
  bool has_fields = false;
  field->form = MD_FIELD_NUMBERS;
  field->length = (int64_t)lua_rawlen(L, -1);
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (key < 1 || key > field->length) {
      field->form = MD_FIELD_TABLE;
      lua_pop(L, 2);
      return true;
    }
    int type = lua_type(L, -1);
    if (type != LUA_TNUMBER && type != LUA_TBOOLEAN) field->form = MD_FIELD_LIST;
    has_fields |= type == LUA_TTABLE || type == LUA_TUSERDATA;
  }
  return has_fields;
}

// Tells whether the table on top of the stack is met for the first time. One table may stand in many places.
static bool note_table(lua_State *L, int position) {
  lua_pushvalue(L, -1);
  bool is_new = lua_rawget(L, TABLES) == LUA_TNIL;
  lua_pop(L, 1);
  lua_pushvalue(L, -1);
  lua_rawseti(L, TABLES, position + 1);
  lua_pushvalue(L, -1);
  lua_pushboolean(L, true);
  lua_rawset(L, TABLES);
  return is_new;
}

// Adds the value on top of the stack, whose key is below it.
static void list_value(lua_State *L, listing *list, int parent, int64_t depth) {
  if (depth > list->most_depth)
    md_lua_error(L, "the sample has tables nested past the limit of %" PRId64 " (sample_depth)", depth - 1);
  luaL_checkstack(L, 6, "the sample is nested too deeply");
  int type = lua_type(L, -1);
  md_field field = {parent, lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "",
                    lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0,
                    type == LUA_TNUMBER || type == LUA_TBOOLEAN ? MD_FIELD_NUMBER : MD_FIELD_TEXT};
  if (type == LUA_TUSERDATA && (field.tensor = md_lua_to_tensor(L, -1))) field.form = MD_FIELD_TENSOR;
  bool has_fields = type == LUA_TTABLE && measure_table(L, &field);
  int position = add_field(L, list, field);
  if (!*field.name && field.index == 0) {
    lua_pushvalue(L, -2);
    lua_rawseti(L, TABLES, -position);
  }
  if (!has_fields || !note_table(L, position)) return;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) list_value(L, list, position, depth + 1);
}

static void list_call(lua_State *L, listing *list) {
  lua_getfield(L, VALUES, "n");
  lua_Integer count = lua_tointeger(L, -1);
  lua_pop(L, 1);
  add_field(L, list, (md_field){-1, "", .form = MD_FIELD_LIST, .length = count});
  lua_pushvalue(L, VALUES);
  lua_rawseti(L, TABLES, 1);
  for (lua_Integer i = 1; i <= count; i++) {
    lua_pushinteger(L, i);
    if (lua_rawgeti(L, VALUES, i) != LUA_TNIL) list_value(L, list, 0, 0);
    lua_pop(L, 2);
  }
}

// The upvalues of `classify` are the strings that every field needs, since making them anew would be a third
// of its work: these keys, then the roles, and then the names of the types.
enum { KEY = 1, VALUE, HOLDER, ROLE, TYPE, FIRST_ROLE, FIRST_TYPE = FIRST_ROLE + MD_ROLE_PER_PICTURE + 1 };
static const char *const words[FIRST_TYPE - 1] = {
    "key", "value", "holder", "role", "type", "opaque", "picture", "dense_map", "per_object", "per_picture"};

// Sets a word of the table at `table` to the value at `value`.
static void set_word(lua_State *L, int table, int word, int value) {
  lua_pushvalue(L, lua_upvalueindex(word));
  lua_pushvalue(L, value);
  lua_rawset(L, table);
}

// Pushes the table that a field is in, its key there, and its value.
static void push_place(lua_State *L, const md_field *field, int position) {
  lua_rawgeti(L, TABLES, field->parent + 1);
  if (*field->name) lua_pushstring(L, field->name);
  else if (field->index) lua_pushinteger(L, field->index);
  else lua_rawgeti(L, TABLES, -position);
  lua_pushvalue(L, -1);
  lua_rawget(L, -3);
}

// Pushes a moondog.Field.
static void push_field(lua_State *L, const md_field *field, int position, bool is_main_labels) {
  lua_createtable(L, 0, 8);
  int table = lua_gettop(L);
  push_place(L, field, position);
  set_word(L, table, HOLDER, table + 1);
  set_word(L, table, KEY, table + 2);
  set_word(L, table, VALUE, table + 3);
  lua_settop(L, table);
  set_word(L, table, ROLE, lua_upvalueindex(FIRST_ROLE + (int)field->role));
  if (field->type != MD_TENSOR && field->type != MD_CUSTOM)
    set_word(L, table, TYPE, lua_upvalueindex(FIRST_TYPE + (int)field->type));
  if (field->is_untyped) {
    md_lua_set_flag(L, "is_untyped", true);
    md_lua_set_flag(L, "fits_picture", field->fits_picture);
    md_lua_set_flag(L, "was_typed", field->tensor && field->tensor->meta.stands_for != MD_TENSOR);
  }
  if (field->name_kind == MD_NAME_ORIGINAL) md_lua_set_flag(L, "is_original", true);
  if (field->is_labels) md_lua_set_flag(L, "is_labels", true);
  if (is_main_labels) md_lua_set_flag(L, "is_main_labels", true);
  if (field->is_undecided) md_lua_set_flag(L, "is_undecided", true);
}

// Whether the field is not what its type alone would say.
static bool belies_type(const md_field *field) {
  if (field->is_untyped || !field->tensor) return field->is_untyped;
  if (field->role == MD_ROLE_PICTURE) return field->tensor->meta.type == MD_TENSOR;
  return field->role == MD_ROLE_DENSE_MAP && md_has_object_rows(field->tensor);
}

// Pushes the labels, unless the sample has objects and they are those of the whole picture.
static int push_labels(lua_State *L, const listing *list, const md_field *labels, bool has_objects) {
  for (int i = 0; i < list->count; i++) has_objects |= list->fields[i].holds_objects;
  if (!labels || (has_objects && labels->role == MD_ROLE_PER_PICTURE)) lua_pushnil(L);
  else push_place(L, labels, (int)(labels - list->fields));
  return 1;
}

// (values, "all" | "belied" | "labels", has_objects) -> the fields about which something is known, or those
// that belie their types, or the value that holds the labels.
static int classify(lua_State *L) {
  enum { ALL, BELIED, LABELS, USUAL_COUNT = 24 };
  luaL_checktype(L, VALUES, LUA_TTABLE);
  int wanted = luaL_checkoption(L, 2, NULL, (const char *const[]){"all", "belied", "labels", NULL});
  bool has_objects = lua_toboolean(L, 3);
  lua_settop(L, 2);
  lua_createtable(L, 4, 2);
  lua_pushnil(L);
  md_field usual[USUAL_COUNT];
  listing list = {usual, 0, USUAL_COUNT, md_lua_context(L)->limits.sample_depth};
  list_call(L, &list);
  md_classify(list.fields, list.count, has_objects);
  const md_field *labels = md_find_labels(list.fields, list.count);
  if (wanted == LABELS) return push_labels(L, &list, labels, has_objects);
  lua_createtable(L, wanted == ALL ? list.count : 0, 0);
  for (int i = 1, count = 0; i < list.count; i++) {
    const md_field *field = &list.fields[i];
    bool is_known =
        field->role != MD_ROLE_OPAQUE || field->is_labels || field->is_undecided || field->is_untyped;
    if (!(wanted == BELIED ? belies_type(field) : is_known)) continue;
    push_field(L, field, i, field == labels);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

static md_tensor *push_view(lua_State *L) {
  const md_tensor *given = md_lua_check_any_tensor(L, 1, "a sample");
  md_tensor *view = md_lua_new_tensor(L);
  md_tensor_view(given, view);
  return view;
}

// (tensor, type name, semantic) -> a view with the type of a raster that the tensor stands for.
static int with_type(lua_State *L) {
  int type = luaL_checkoption(L, 2, NULL, md_type_names);
  luaL_argcheck(L, md_type_has((md_type)type, MD_TRAIT_RASTER), 2, "not a raster");
  bool semantic = lua_toboolean(L, 3);
  md_meta *meta = &push_view(L)->meta;
  // Nothing says whether a map that never had a type has holes.
  if (meta->type == MD_TENSOR && meta->stands_for == MD_TENSOR)
    meta->sparse = md_type_has((md_type)type, MD_TRAIT_QUANTITY);
  meta->type = (md_type)type;
  meta->semantic = semantic && type == MD_MASK;
  return 1;
}

// (tensor) -> a plain view that still knows what it stands for.
static int without_type(lua_State *L) {
  md_meta *meta = &push_view(L)->meta;
  md_type type = meta->type == MD_TENSOR ? meta->stands_for : meta->type;
  md_meta_assign(meta, &(md_meta){.stands_for = type == MD_CUSTOM ? MD_TENSOR : type,
                                  .semantic = meta->semantic,
                                  .sparse = meta->sparse,
                                  .range = meta->range});
  return 1;
}

void md_lua_open_sample_fields(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"with_type", with_type},
      {"without_type", without_type},
      {0},
  };
  luaL_setfuncs(L, functions, 0);
  luaL_checkstack(L, FIRST_TYPE + MD_CUSTOM, NULL);
  for (int i = 1; i < FIRST_TYPE; i++) lua_pushstring(L, words[i - 1]);
  for (int type = 0; type < MD_CUSTOM; type++) lua_pushstring(L, md_type_names[type]);
  lua_pushcclosure(L, classify, FIRST_TYPE - 1 + MD_CUSTOM);
  lua_setfield(L, -2, "classify");
  md_lua_set_text(L, "how_to_mark", MD_HOW_TO_MARK);
}
