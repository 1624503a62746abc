// lua/moondog/loader.lua binds the arguments and makes the object.
#include "bindings/engine/loader/lua_loader.h"

#include "bindings/engine/loader/loader.h"
#include "bindings/lua/dataset.h"
#include "bindings/lua/values.h"
#include "runtime/core/names.h"
#include "runtime/core/numbers.h"

static const char handle_name[] = "moondog.loader";

typedef struct handle {
  md_loader *loader;
  size_t bytes_given; // since the last collection
} handle;

static void release(void *owned) {
  handle *self = owned;
  md_loader_close(self->loader);
  self->loader = NULL;
}

static int close_loader(lua_State *L) {
  release(luaL_checkudata(L, 1, handle_name));
  return 0;
}

static handle *check_handle(lua_State *L) {
  handle *self = luaL_checkudata(L, 1, handle_name);
  if (!self->loader) md_lua_error(L, "the loader is closed");
  return self;
}

static _Noreturn void raise_failure(lua_State *L, const md_failure *failure) {
  md_context *context = md_lua_context(L);
  md_set_message(context, "%s", md_failure_abridge(failure, sizeof context->message).text);
  md_lua_raise(L, "loader", failure->status);
}

enum { DATASET = 1, OPTIONS };

// These leave the field on the stack, which keeps its text alive.
static int push_option(lua_State *L, const char *name) { return lua_getfield(L, OPTIONS, name); }
static const char *text_option(lua_State *L, const char *name) {
  return push_option(L, name), lua_tostring(L, -1);
}

static void read_options(lua_State *L, md_loader_options *options) {
  md_loader_table table = md_loader_table_of(options);
  for (const md_option *row = table.rows; row->name; row++) {
    if (push_option(L, row->name) == LUA_TNIL) continue;
    int is_whole;
    lua_Integer whole = lua_tointegerx(L, -1, &is_whole);
    if (is_whole) lua_pushinteger(L, whole); // 8.0 serves as 8
    MD_LUA_TRY(L, "loader", md_option_set(md_lua_context(L), row, luaL_tolstring(L, -1, NULL)));
  }
}

// Pushes the table's rows by name, each with the `doc`, `default` and `optional` of a moondog.Declaration.
static void push_declarations(lua_State *L) {
  md_loader_options defaults = {0};
  md_loader_options_settle(md_lua_context(L), &defaults);
  md_loader_table table = md_loader_table_of(&defaults);
  lua_newtable(L);
  for (const md_option *row = table.rows; row->name; row++) {
    lua_newtable(L);
    md_lua_set_text(L, "doc", row->doc);
    if (row->choices) md_lua_set_text(L, "choices", md_join_names(row->choices, ", ").text);
    if (row->choices) md_lua_set_text(L, "default", row->choices[*(int *)row->target]);
    else if (row->kind == MD_OPTION_FLAG) md_lua_set_flag(L, "default", *(bool *)row->target);
    else if ((double)*(int64_t *)row->target < row->lowest) md_lua_set_flag(L, "optional", true);
    else md_lua_set_integer(L, "default", *(int64_t *)row->target);
    lua_setfield(L, -2, row->name);
  }
}

static md_recipe_source recipe_option(lua_State *L, const char *name, const char *source,
                                      const char *parameters) {
  md_recipe_source recipe = {text_option(L, name), text_option(L, source)};
  push_option(L, source);
  recipe.length = lua_rawlen(L, -1);
  if (recipe.text && !recipe.name) recipe.name = name;
  md_value *values = md_lua_new_value(L);
  push_option(L, parameters);
  md_lua_to_value(L, -1, values);
  recipe.parameters = values;
  return recipe;
}

// (path, options) -> the data set that a loader with these options reads
static int open_split(lua_State *L) {
  const char *path = luaL_checkstring(L, DATASET);
  luaL_checkstack(L, 64, NULL);
  read_options(L, &(md_loader_options){0}); // a mistake is told before a large data set is read
  md_dataset_options choice = {text_option(L, "split"), text_option(L, "images"), text_option(L, "masks"),
                               text_option(L, "kind"),  text_option(L, "mode"),   text_option(L, "range")};
  md_dataset **dataset = md_lua_new_dataset_handle(L);
  MD_LUA_TRY(L, "loader", md_open_split(md_lua_context(L), path, choice, dataset));
  return md_lua_adopt_dataset(L, *dataset);
}

// The elements of a tensor, which live as long as what this pushes.
static const void *dense_values(lua_State *L, int index, md_dtype dtype, int64_t *count) {
  const md_tensor *given = md_lua_check_tensor(L, index, "loader");
  md_tensor *dense = md_lua_new_tensor(L);
  MD_LUA_TRY(L, "loader", md_tensor_dense(md_lua_context(L), given, dtype, dense));
  *count = md_tensor_count(dense);
  return md_tensor_bytes(dense);
}

// (data set's handle, options) -> handle, split
static int open_loader(lua_State *L) {
  md_context *context = md_lua_context(L);
  MD_LUA_TRY(L, NULL, md_check_access(context, "md.loader"));
  luaL_checkstack(L, 64, NULL);
  md_loader_options options = {
      .job = {.dataset = *(md_dataset **)luaL_checkudata(L, DATASET, "moondog.dataset"),
              .recipe = recipe_option(L, "recipe", "recipe_source", "parameters"),
              .interpreter = {md_heap_options_of(context->heap), .guest = true, .limits = context->limits}},
      .batch_recipe = recipe_option(L, "batch_recipe", "batch_recipe_source", "batch_parameters"),
      .split = text_option(L, "split"),
      .device = text_option(L, "device"),
  };
  read_options(L, &options);
  options.job.interpreter.open_module = lua_tocfunction(L, lua_upvalueindex(1));
  if (!options.job.dataset) md_lua_error(L, "the data set is closed");
  options.has_sampler = push_option(L, "sampler") != LUA_TNIL;
  if (push_option(L, "weights") != LUA_TNIL)
    options.weights = dense_values(L, -1, MD_FLOAT64, &options.weight_count);
  push_option(L, "seed");
  options.job.recipe.seed = (uint64_t)lua_tointeger(L, -1);

  handle *self = md_lua_new_owner(L, sizeof *self, release);
  luaL_setmetatable(L, handle_name);
  md_failure failure;
  if (md_loader_open(context, &options, &self->loader, &failure) != MD_OK) raise_failure(L, &failure);
  const char *split = md_loader_split(self->loader)->name;
  lua_pushstring(L, *split ? split : NULL);
  return 2;
}

static size_t bytes_in(const md_value *value) {
  size_t bytes = value->kind == MD_VALUE_TENSOR ? value->tensor->storage->size : 0;
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    bytes += bytes_in(&value->entries[i].value);
  return bytes;
}

// Batches are on the workers' heaps, where md_lua_pace_collector does not look. A collection's time grows
// with Lua's own memory, so collecting once per MULTIPLE times that many bytes of batches keeps its cost
// even.
static void collect_old_batches(lua_State *L, handle *self) {
  enum { MULTIPLE = 8 };
  if (lua_gc(L, LUA_GCISRUNNING) <= 0 || self->bytes_given >> 10 < MULTIPLE * (size_t)lua_gc(L, LUA_GCCOUNT))
    return;
  self->bytes_given = 0;
  lua_gc(L, LUA_GCCOLLECT);
}

// (handle, seconds) -> event, and for a batch: indices from 0, messages, geometry, values...
static int next_batch(lua_State *L) {
  static const char *const events[] = {"batch", "end", "waiting"};
  double seconds = luaL_checknumber(L, 2);
  collect_old_batches(L, check_handle(L));
  md_value *values = md_lua_new_value(L), *indices = md_lua_new_value(L), *skipped = md_lua_new_value(L);
  md_value *geometry = md_lua_new_value(L);
  handle *self = check_handle(L); // a finalizer may have closed it
  md_delivery delivery;
  md_failure failure;
  if (md_loader_next(md_lua_context(L), self->loader, seconds, &delivery, &failure) != MD_OK)
    raise_failure(L, &failure);
  *values = delivery.values;
  *indices = delivery.indices;
  *skipped = delivery.skipped;
  *geometry = delivery.geometry;
  md_value_release(&delivery.copies);
  self->bytes_given += bytes_in(values);
  lua_pushstring(L, events[delivery.event]);
  md_lua_push_value(L, indices);
  md_lua_push_value(L, skipped);
  md_lua_push_value(L, geometry);
  return 4 + md_lua_take_call(L, values);
}

// (handle) -> version, epoch, batch, fingerprint
static int tell(lua_State *L) {
  md_loader_state state = md_loader_tell(check_handle(L)->loader);
  const int64_t fields[] = {state.version, state.epoch, state.batch, (int64_t)state.fingerprint};
  for (size_t i = 0; i < MD_COUNT(fields); i++) lua_pushinteger(L, fields[i]);
  return MD_COUNT(fields);
}

// (handle, version, epoch, batch, fingerprint)
static int seek(lua_State *L) {
  md_loader_state state = {luaL_checkinteger(L, 3), luaL_checkinteger(L, 4),
                           (uint64_t)luaL_checkinteger(L, 5), luaL_checkinteger(L, 2)};
  MD_LUA_TRY(L, "load_state_dict", md_loader_seek(md_lua_context(L), check_handle(L)->loader, state));
  return 0;
}

static int set_epoch(lua_State *L) {
  MD_LUA_TRY(L, "set_epoch",
             md_loader_set_epoch(md_lua_context(L), check_handle(L)->loader, luaL_checkinteger(L, 2)));
  return 0;
}

// (handle, indices from 0 or nil) -> the epoch's length, or nil while it has no order
static int set_order(lua_State *L) {
  int64_t count = 0;
  const int64_t *indices = lua_isnoneornil(L, 2) ? NULL : dense_values(L, 2, MD_INT64, &count);
  md_loader *loader = check_handle(L)->loader;
  if (!lua_isnoneornil(L, 2))
    MD_LUA_TRY(L, "loader", md_loader_set_order(md_lua_context(L), loader, indices, count, false));
  if (md_loader_needs_order(loader)) return 0;
  lua_pushinteger(L, md_loader_length(loader));
  return 1;
}

void md_lua_open_loader(lua_State *L, lua_CFunction open_module) {
  static const luaL_Reg functions[] = {
      {"open_split", open_split},      {"open_loader", open_loader},    {"close_loader", close_loader},
      {"loader_next", next_batch},     {"loader_tell", tell},           {"loader_seek", seek},
      {"loader_set_epoch", set_epoch}, {"loader_set_order", set_order}, {0}};
  luaL_newmetatable(L, handle_name);
  md_lua_set_finalizer(L);
  lua_pop(L, 1);
  lua_pushcfunction(L, open_module);
  luaL_setfuncs(L, functions, 1);
  push_declarations(L);
  lua_setfield(L, -2, "loader_options");
}
