#include "bindings/engine/loader/scripts.h"

#include "bindings/engine/interpreter/reads.h"
#include "bindings/lua/values.h"
#include "runtime/data/records/records.h"

// A file may open other data sets, and so itself.
enum { MOST_NESTED = 8 };
static _Thread_local int nested;

typedef struct script {
  md_builder *builder;
  const char *kind, *path;
  md_path root; // where its relative paths start; "" for the working folder
  md_span source;
} script;

// The script would take it to be relative to its own folder.
static void set_path_option(lua_State *L, const char *name, const char *path) {
  md_path absolute;
  if (path) md_lua_set_text(L, name, md_os_real_path(path, absolute.text) ? absolute.text : path);
}

// Pushes the description of the data set, and the function that gives each record.
static void start(lua_State *L, const script *s) {
  md_lua_open_library(L);
  md_lua_require(L, "moondog.records.start");
  if (s->kind) lua_pushstring(L, s->kind);
  else if (md_interpreter_compile_file(L, s->source.text, s->source.length,
                                       md_path_format("@%s", s->path).text) != LUA_OK)
    lua_error(L);
  lua_pushstring(L, s->root.text);
  lua_pushstring(L, md_is_folder(s->path) ? "." : md_path_base(s->path));
  lua_newtable(L);
  set_path_option(L, "images", s->builder->options.images);
  lua_call(L, 4, 2);
}

static int take_records(lua_State *L) {
  const script *s = lua_touserdata(L, 1);
  start(L, s);
  int next = lua_gettop(L);
  md_value *value = md_lua_new_value(L);
  md_lua_to_value(L, next - 1, value);
  md_intake intake = md_intake_begin(s->builder, s->path, s->root.text, value);
  for (; s->builder->status == MD_OK; lua_pop(L, 1)) {
    md_value_release(value);
    lua_pushvalue(L, next);
    lua_call(L, 0, 1);
    if (lua_isnil(L, -1)) break;
    md_lua_to_value(L, -1, value);
    md_intake_add(&intake, value);
  }
  md_intake_finish(&intake);
  return 0;
}

static md_status run(script *s, md_interpreter *interpreter, md_string *reads) {
  md_context *context = s->builder->context;
  md_lua *state = md_lua_state(interpreter->L);
  state->run_script = md_run_script;
  state->builder = s->builder;
  state->is_generational = false; // nearly all that it allocates lives until the end
  state->context.random = md_random_seeded(0);
  md_status status = md_note_reads(interpreter, reads);
  if (status == MD_OK) status = md_interpreter_run(interpreter, take_records, s);
  if (status == MD_OK) return reads->status;
  bool is_fatal = status == MD_ERROR_MEMORY || status == MD_ERROR_INTERRUPTED;
  return md_fail(context, is_fatal ? status : MD_ERROR_FORMAT, "%s", lua_tostring(interpreter->L, -2));
}

void md_run_script(md_builder *builder, const char *kind, const char *path) {
  md_context *context = builder->context;
  script s = {builder, kind, path, md_is_folder(path) ? md_path_format("%s", path) : md_path_parent(path)};
  if (strcmp(s.root.text, ".") == 0) *s.root.text = '\0';
  if (nested == MOST_NESTED) md_build_fail(builder, "opens itself");
  if (!kind) s.source = md_build_load_text(builder, path);
  if (builder->status != MD_OK) return;
  md_interpreter interpreter;
  md_interpreter_options options = {.heap = context->heap, .guest = true, .limits = context->limits};
  if (md_interpreter_open(&interpreter, &options) != MD_OK) {
    md_build_check(builder, md_fail(context, MD_ERROR_MEMORY, "not enough memory"));
    return;
  }
  md_string reads = {context};
  nested++;
  md_build_check(builder, run(&s, &interpreter, &reads));
  nested--;
  md_interpreter_close(&interpreter);
  for (size_t at = 0; at < reads.length; at += strlen(reads.data + at) + 1)
    if (md_is_file(reads.data + at)) md_build_input(builder, MD_INPUT_FILE, reads.data + at);
  md_string_release(&reads);
  md_build_at(builder, path, -1);
}

md_status md_open_input(md_context *context, const char *path, const md_dataset_options *options,
                        md_dataset **out) {
  md_dataset_options with_scripts = options ? *options : (md_dataset_options){0};
  with_scripts.run_script = md_run_script;
  return md_dataset_open(context, path, &with_scripts, out);
}
