// The C side of md.records: parsers for JSON, YAML, XML and CSV, and the runtime's ways to look through
// folders. They are the table "moondog.core".records.
#include "runtime/data/records/records.h"
#include "bindings/lua/parts.h"
#include "bindings/lua/values.h"
#include "runtime/data/records/csv.h"
#include "runtime/data/records/yaml_value.h"
#include "runtime/data/voc/xml.h"

// Enough for the header of nearly any picture.
enum { HEADER_BYTES = 1 << 14 };

// What one call holds outside Lua. Its builder makes no data set: the functions of listing.h need one.
typedef struct workspace {
  md_builder builder;
  md_locator locator;
  md_value value;
} workspace;

static void release(void *owned) {
  workspace *w = owned;
  if (w->builder.dataset) md_build_abandon(&w->builder);
  md_value_release(&w->value);
  *w = (workspace){0};
}

static workspace *push_workspace(lua_State *L) {
  workspace *w = md_lua_new_owner(L, sizeof *w, release);
  md_lua_give_finalizer(L);
  MD_LUA_TRY(L, NULL, md_build_begin(md_lua_context(L), NULL, &w->builder));
  return w;
}

// The message names the file, and gets no position in the Lua source before it.
static void check(lua_State *L, md_status status) {
  if (status == MD_OK) return;
  if (status == MD_ERROR_MEMORY || status == MD_ERROR_INTERRUPTED) md_lua_raise(L, NULL, status);
  lua_pushstring(L, md_lua_context(L)->message);
  lua_error(L);
}

// The folders that were looked through are inputs of the data set that is being read.
static void pass_inputs_on(lua_State *L, workspace *w) {
  check(L, w->builder.status);
  md_builder *reading = md_lua_state(L)->builder;
  for (md_input_kind kind = 0; kind < MD_INPUT_KINDS; kind++) {
    md_names *paths = &w->builder.dataset->inputs[kind];
    for (size_t i = 0; reading && i < paths->count; i++) md_build_input(reading, kind, paths->items[i]);
    *paths = (md_names){0};
  }
}

static int finish(lua_State *L, workspace *w, int result_count) {
  pass_inputs_on(L, w);
  release(w);
  return result_count;
}

static const char *check_path(lua_State *L, int index) {
  const char *path = luaL_checkstring(L, index);
  check(L, md_check_access(md_lua_context(L), path));
  return path;
}

static md_span check_text(lua_State *L, int index) {
  md_span text;
  text.text = luaL_checklstring(L, index, &text.length);
  return text;
}

// ---- Parsers

// (path) -> its text as UTF-8
static int read_text(lua_State *L) {
  const char *path = check_path(L, 1);
  workspace *w = push_workspace(L);
  md_span text = md_build_load_text(&w->builder, path);
  lua_pushlstring(L, text.text, text.length);
  return finish(L, w, 1);
}

static md_status take_json(void *user, int list, const char *name, const md_json *json) {
  (void)list, (void)name;
  workspace *w = user;
  return md_json_to_value(w->builder.context, json, &w->value);
}

// (text, name, lines before it) -> its value
static int parse_json(lua_State *L) {
  md_span text = check_text(L, 1);
  const char *name = luaL_checkstring(L, 2);
  md_json_handler handler = {.take = take_json, .lines_before = luaL_optinteger(L, 3, 0)};
  workspace *w = handler.user = push_workspace(L);
  check(L, md_json_parse(md_lua_context(L), name, text, &handler));
  md_lua_push_value(L, &w->value);
  return finish(L, w, 1);
}

// (text, name) -> its value, with false for null
static int parse_yaml(lua_State *L) {
  md_span text = check_text(L, 1);
  const char *name = luaL_checkstring(L, 2);
  workspace *w = push_workspace(L);
  check(L, md_yaml_to_value(md_lua_context(L), name, text, &w->value));
  md_lua_push_value(L, &w->value);
  return finish(L, w, 1);
}

static void push_element(lua_State *L, const md_xml *element) {
  luaL_checkstack(L, 4, NULL);
  lua_createtable(L, 0, 4);
  md_lua_set_text(L, "tag", element->name);
  md_lua_set_text(L, "text", element->text);
  md_lua_set_integer(L, "line", element->line);
  lua_newtable(L);
  for (const char **pair = element->pairs; *pair; pair += 2) md_lua_set_text(L, pair[0], pair[1]);
  lua_setfield(L, -2, "attributes");
  lua_Integer count = 0;
  for (const md_xml *child = element->first_child; child; child = child->next) {
    push_element(L, child);
    lua_rawseti(L, -2, ++count);
  }
}

// (text, name) -> its root element
static int parse_xml(lua_State *L) {
  md_span text = check_text(L, 1);
  const char *name = luaL_checkstring(L, 2);
  workspace *w = push_workspace(L);
  const md_xml *root;
  check(L, md_xml_parse(&w->builder.scratch, name, text, &root));
  push_element(L, root);
  return finish(L, w, 1);
}

// (text, name, separator, is_partial) -> a list of cells for each row, and the line of each row
static int parse_csv(lua_State *L) {
  md_span text = check_text(L, 1);
  const char *name = luaL_checkstring(L, 2), *separator = luaL_checkstring(L, 3);
  bool is_partial = lua_toboolean(L, 4);
  workspace *w = push_workspace(L);
  md_csv table;
  check(L, md_csv_parse(&w->builder.scratch, name, text, *separator, is_partial, &table));
  lua_newtable(L);
  lua_newtable(L);
  const md_span *cell = table.cells;
  for (size_t row = 0; row < table.row_count; row++) {
    lua_createtable(L, table.rows[row].cell_count < 256 ? (int)table.rows[row].cell_count : 256, 0);
    for (size_t i = 0; i < table.rows[row].cell_count; i++, cell++) {
      lua_pushlstring(L, cell->text, cell->length);
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_rawseti(L, -3, (lua_Integer)row + 1);
    lua_pushinteger(L, table.rows[row].line);
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return finish(L, w, 2);
}

// ---- Folders

static void push_names(lua_State *L, const md_names *names) {
  lua_newtable(L);
  for (size_t i = 0; i < names->count; i++) {
    lua_pushstring(L, names->items[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

// (folder, with those below it) -> files, folders
static int list(lua_State *L) {
  const char *folder = check_path(L, 1);
  bool is_deep = lua_toboolean(L, 2);
  workspace *w = push_workspace(L);
  md_listing listing = (is_deep ? md_list_tree : md_list_folder)(&w->builder, folder);
  push_names(L, &listing.files);
  push_names(L, &listing.folders);
  return finish(L, w, 2);
}

// (path) -> "file", "folder" or nil
static int tell_path(lua_State *L) {
  md_path_kind kind = md_os_facts(check_path(L, 1)).kind;
  lua_pushstring(L, kind == MD_PATH_FILE ? "file" : kind == MD_PATH_FOLDER ? "folder" : NULL);
  return 1;
}

// (folder, the first label) -> names by label
static int read_classes(lua_State *L) {
  const char *folder = check_path(L, 1);
  int first = (int)luaL_checkinteger(L, 2);
  workspace *w = push_workspace(L);
  md_listing listing = md_peek_folder(&w->builder, folder);
  md_read_class_list(&w->builder, folder, &listing, first);
  const md_dataset *dataset = w->builder.dataset;
  lua_newtable(L);
  for (int i = 0; i < dataset->facts.class_count; i++) {
    lua_pushstring(L, dataset->classes[i].name);
    lua_rawseti(L, -2, dataset->classes[i].label);
  }
  return finish(L, w, 1);
}

// (name) -> the picture's path, or nil. The upvalue is a workspace.
static int locate(lua_State *L) {
  workspace *w = lua_touserdata(L, lua_upvalueindex(1));
  const char *annotated = check_path(L, 1);
  md_path path, name;
  bool is_found = w->builder.dataset && md_locate(&w->builder, &w->locator, annotated, &path, &name);
  if (w->builder.dataset) pass_inputs_on(L, w);
  lua_pushstring(L, is_found ? path.text : NULL);
  return 1;
}

// (folder ...) -> locate
static int new_locator(lua_State *L) {
  int count = lua_gettop(L);
  workspace *w = push_workspace(L);
  for (int i = 1; i <= count; i++) md_locator_add(&w->builder, &w->locator, check_path(L, i));
  lua_pushcclosure(L, locate, 1);
  return 1;
}

// (path) -> height, width
static int picture_size(lua_State *L) {
  const char *path = check_path(L, 1);
  workspace *w = push_workspace(L);
  md_context *context = md_lua_context(L);
  md_file_access access = md_take_file_access(context); // a picture is an input as its sample's
  md_build_peek(&w->builder, path, HEADER_BYTES);
  md_image_info info = {0};
  if (w->builder.file && md_image_probe(context, w->builder.file, path, &info) != MD_OK)
    md_build_check(&w->builder, md_source_probe(context, &(md_source_file){path}, &info));
  md_restore_file_access(context, access);
  lua_pushinteger(L, info.upright.height);
  lua_pushinteger(L, info.upright.width);
  return finish(L, w, 2);
}

// ---- Names

static int is_picture_name(lua_State *L) {
  lua_pushboolean(L, md_image_format_for_name(luaL_checkstring(L, 1)) != MD_IMAGE_UNKNOWN);
  return 1;
}

static int is_split_name(lua_State *L) {
  lua_pushboolean(L, md_is_split_name(luaL_checkstring(L, 1)));
  return 1;
}

static int split_word(lua_State *L) {
  lua_pushstring(L, md_path_split_word(luaL_checkstring(L, 1)).text);
  return 1;
}

// (place, kind, message) -> whether a data set is being read
static int note_warning(lua_State *L) {
  const char *place = luaL_checkstring(L, 1), *kind = luaL_checkstring(L, 2),
             *message = luaL_checkstring(L, 3);
  md_builder *builder = md_lua_state(L)->builder;
  if (builder) {
    md_build_at_file(builder, place);
    md_build_layout_warning(builder, md_build_keep(builder, kind), "%s", message);
  }
  lua_pushboolean(L, builder != NULL);
  return 1;
}

void md_lua_open_records(lua_State *L) {
  static const luaL_Reg functions[] = {{"read_text", read_text},
                                       {"parse_json", parse_json},
                                       {"parse_yaml", parse_yaml},
                                       {"parse_xml", parse_xml},
                                       {"parse_csv", parse_csv},
                                       {"list", list},
                                       {"tell_path", tell_path},
                                       {"read_classes", read_classes},
                                       {"new_locator", new_locator},
                                       {"picture_size", picture_size},
                                       {"is_picture_name", is_picture_name},
                                       {"is_split_name", is_split_name},
                                       {"split_word", split_word},
                                       {"note_warning", note_warning},
                                       {0}};
  lua_newtable(L);
  luaL_setfuncs(L, functions, 0);
  lua_setfield(L, -2, "records");
}
