#include "bindings/engine/interpreter/recipe.h"

#include "bindings/engine/interpreter/traversal.h"
#include "bindings/lua/values.h"
#include "runtime/core/file.h"
#include "runtime/core/names.h"
#include "runtime/core/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BUILT_IN_PREFIX "recipes."

// A loaded recipe is a userdata with this in it, and with the user values below.
typedef struct loaded {
  md_recipe_data data;
  const md_dataset_split *split; // the one in hand
  bool typed_results;            // as the recipe left it
  const char *inquiry;           // see md_recipe_inquire
} loaded;

enum { LONGEST_RECIPE = 64 << 20 };
enum { CALLABLE = 1, CHECKED_CALL, ENTER, SURROUNDINGS, USER_VALUES = SURROUNDINGS };

static const md_embedded *find_built_in(const char *name) {
  char module[128];
  int length = snprintf(module, sizeof module, BUILT_IN_PREFIX "%s", name);
  return (size_t)length < sizeof module ? md_find_embedded(module) : NULL;
}

static md_status refuse_name(md_context *context, const char *name) {
  enum { MOST = 64 };
  const char *names[MOST + 1] = {0};
  size_t count = 0, prefix = strlen(BUILT_IN_PREFIX);
  for (const md_embedded *file = md_embedded_files; file->name && count < MOST; file++)
    if (strncmp(file->name, BUILT_IN_PREFIX, prefix) == 0) names[count++] = file->name + prefix;
  if (count == 0) return md_fail(context, MD_ERROR_IO, "%s is neither a file nor a built-in recipe", name);
  return md_fail(context, MD_ERROR_IO,
                 "%s is neither a file nor a built-in recipe. Did you mean \"%s\"? (one of: %s)", name,
                 md_nearest_name(names, name), md_join_names(names, ", ").text);
}

md_status md_recipe_read(md_context *context, const char *name, char **text, size_t *length) {
  *text = NULL;
  *length = 0;
  md_path_kind kind = md_os_facts(name).kind;
  bool exists = kind != MD_PATH_MISSING, is_folder = kind == MD_PATH_FOLDER;
  if ((!exists || is_folder) && find_built_in(name)) return MD_OK;
  if (is_folder)
    return md_fail(context, MD_ERROR_IO, "%s is a folder, and a recipe is a Lua file or a built-in name",
                   name);
  if (!exists && !strpbrk(name, "./")) return refuse_name(context, name);
  md_buffer *file;
  MD_TRY(md_file_read(context, name, LONGEST_RECIPE, &file));
  *text = md_copy_text(context, file->data, file->size);
  *length = file->size;
  md_buffer_release(file);
  return *text ? MD_OK : MD_ERROR_MEMORY;
}

static void push_text_chunk(lua_State *L, const char *name, const char *text, size_t length) {
  int result = md_interpreter_compile_file(L, text, length, lua_pushfstring(L, "@%s", name));
  if (result != LUA_OK) lua_error(L);
  lua_remove(L, -2);
}

static void push_chunk(lua_State *L, const md_recipe_source *source) {
  if (source->text) {
    push_text_chunk(L, source->name, source->text, source->length);
    return;
  }
  md_value *file = md_lua_new_value(L);
  file->kind = MD_VALUE_STRING;
  MD_LUA_TRY(L, NULL, md_recipe_read(md_lua_context(L), source->name, &file->string, &file->length));
  if (file->string) {
    push_text_chunk(L, source->name, file->string, file->length);
  } else {
    const md_embedded *built_in = find_built_in(source->name);
    if (luaL_loadbufferx(L, (const char *)built_in->code, built_in->size, source->name, "b") != LUA_OK)
      lua_error(L);
  }
  md_value_release(file);
  lua_remove(L, -2);
}

// The upvalue is the loaded recipe.
static int draw(lua_State *L) {
  const loaded *recipe = lua_touserdata(L, lua_upvalueindex(1));
  const md_dataset_split *split = recipe->split;
  md_context *context = md_lua_context(L);
  if (split->length == 0) md_lua_error(L, "draw: the data set is empty");
  int is_integer = 1;
  lua_Integer number = lua_isnoneornil(L, 1)
                           ? 1 + (lua_Integer)md_random_up_to(&context->random, (uint64_t)split->length - 1)
                           : lua_tointegerx(L, 1, &is_integer);
  if (!is_integer || number < 1 || number > split->length)
    md_lua_error(L, "draw: index must be an integer from 1 to %" PRId64 "%s%s, got %s", split->length,
                 *split->name ? " in the split " : "", split->name, md_lua_describe(L, 1).text);
  md_value *call = md_lua_new_value(L);
  MD_LUA_TRY(L, "draw", recipe->data.read(context, recipe->data.user, split->first + number - 1, call));
  return md_lua_take_call(L, call);
}

static void push_classes(lua_State *L, const md_recipe_data *data) {
  lua_newtable(L);
  for (int i = 0; i < data->class_count; i++) {
    lua_pushstring(L, data->classes[i].name);
    lua_rawseti(L, -2, data->classes[i].label);
  }
}

// Describes `split` in the surroundings, which are on top of the stack.
static void set_split(lua_State *L, loaded *recipe, const md_dataset_split *split) {
  md_lua_set_text(L, "split", *split->name ? split->name : NULL);
  md_lua_set_integer(L, "length", split->length);
  recipe->split = split;
}

// The recipe is at the index `recipe`.
static void push_surroundings(lua_State *L, const md_recipe_source *source, int recipe) {
  lua_newtable(L);
  md_lua_set_text(L, "output", source->output == MD_OUTPUT_PICTURES ? "pictures" : "tensors");
  md_lua_set_flag(L, "keeps_bytes", source->keeps_bytes);
  if (source->data.class_count > 0) {
    push_classes(L, &source->data);
    lua_setfield(L, -2, "classes");
  }
  if (source->data.has_binary_masks) {
    lua_pushboolean(L, true);
    lua_setfield(L, -2, "binary_masks");
  }
  if (!source->data.read) return;
  loaded *own = lua_touserdata(L, recipe);
  set_split(L, own, &own->data.split);
  lua_pushvalue(L, recipe);
  lua_pushcclosure(L, draw, 1);
  lua_setfield(L, -2, "draw");
}

static int load(lua_State *L) {
  const md_recipe_source *source = lua_touserdata(L, 1);
  int *reference = lua_touserdata(L, 2);
  loaded *recipe = lua_newuserdatauv(L, sizeof *recipe, USER_VALUES);
  *recipe = (loaded){source->data};
  int slot = lua_gettop(L);

  md_lua_require(L, "moondog.recipe");
  lua_getfield(L, -1, "load");
  push_chunk(L, source);
  lua_pushstring(L, source->name);
  md_lua_push_value(L, source->parameters ? source->parameters : &(md_value){0});
  push_surroundings(L, source, slot);
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, slot, SURROUNDINGS);
  md_lua *state = md_lua_state(L);
  state->context.random = md_random_seeded(source->seed);
  state->typed_results = false;
  lua_call(L, 4, 2);
  recipe->typed_results = state->typed_results;
  lua_setiuservalue(L, slot, ENTER);
  lua_setiuservalue(L, slot, CALLABLE);
  md_lua_require(L, "moondog.pipeline.results");
  lua_getfield(L, -1, "of");
  lua_setiuservalue(L, slot, CHECKED_CALL);
  lua_pushvalue(L, slot);
  *reference = luaL_ref(L, LUA_REGISTRYINDEX);
  return 0;
}

md_status md_recipe_load(md_interpreter *interpreter, const md_recipe_source *source, md_recipe *out) {
  md_recipe recipe = {interpreter};
  lua_pushcfunction(interpreter->L, load);
  lua_pushlightuserdata(interpreter->L, (void *)source);
  lua_pushlightuserdata(interpreter->L, &recipe.reference);
  MD_TRY(md_interpreter_call(interpreter, 2, 0));
  *out = recipe;
  return MD_OK;
}

void md_recipe_release(md_recipe *recipe) {
  if (recipe->interpreter) luaL_unref(recipe->interpreter->L, LUA_REGISTRYINDEX, recipe->reference);
  *recipe = (md_recipe){0};
}

void md_recipe_push(lua_State *L, const md_recipe *recipe) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, recipe->reference);
  lua_getiuservalue(L, -1, CALLABLE);
  lua_remove(L, -2);
}

typedef struct wrapping {
  const md_recipe *recipe;
  const char *module, *function;
} wrapping;

static int wrap(lua_State *L) {
  const wrapping *wanted = lua_touserdata(L, 1);
  md_lua_require(L, wanted->module);
  lua_getfield(L, -1, wanted->function);
  md_recipe_push(L, wanted->recipe);
  lua_call(L, 1, 1);
  lua_rawgeti(L, LUA_REGISTRYINDEX, wanted->recipe->reference);
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, CALLABLE);
  lua_pushnil(L); // what stands in for a recipe gives no sample
  lua_setiuservalue(L, -2, CHECKED_CALL);
  return 0;
}

md_status md_recipe_wrap(const md_recipe *recipe, const char *module, const char *function) {
  md_status status = md_interpreter_run(recipe->interpreter, wrap, &(wrapping){recipe, module, function});
  return status == MD_OK ? MD_OK : md_recipe_pop_failure(recipe->interpreter, status);
}

void md_recipe_inquire(const md_recipe *recipe, const char *inquiry) {
  lua_State *L = recipe->interpreter->L;
  lua_rawgeti(L, LUA_REGISTRYINDEX, recipe->reference);
  ((loaded *)lua_touserdata(L, -1))->inquiry = inquiry;
  lua_pop(L, 1);
}

static const md_dataset_split *split_of(const md_recipe_data *data, const md_sample_place *place) {
  if (place && place->batch_split) return place->batch_split;
  for (int i = 0; place && i < data->split_count; i++)
    if (place->index < data->splits[i].first + data->splits[i].length) return &data->splits[i];
  return &data->split;
}

void md_recipe_enter(lua_State *L, const md_recipe *recipe, const md_sample_place *place) {
  luaL_checkstack(L, 8, NULL);
  md_lua *state = md_lua_state(L);
  lua_rawgeti(L, LUA_REGISTRYINDEX, recipe->reference);
  loaded *own = lua_touserdata(L, -1);
  state->typed_results = own->typed_results;
  const md_dataset_split *split = split_of(&own->data, place);
  if (own->data.read && split != own->split) {
    lua_getiuservalue(L, -1, SURROUNDINGS);
    set_split(L, own, split);
    lua_pop(L, 1);
  }
  lua_getiuservalue(L, -1, ENTER);
  lua_remove(L, -2);
  if (place) {
    md_traversal_restart(L);
    lua_pushinteger(L, place->epoch);
    // Within the split, so that a sample comes out the same whichever other splits are read.
    uint64_t index = (uint64_t)place->index - (uint64_t)(place->batch_split ? 0 : split->first);
    lua_pushinteger(L, luaL_intop(+, index, 1));
    lua_pushinteger(L, luaL_intop(+, place->copy, 1));
    lua_pushstring(L, place->path);
    state->context.random =
        md_random_for_sample(place->seed, (uint64_t)place->epoch, index, (uint64_t)place->copy);
  }
  lua_call(L, place ? 4 : 0, 0);
}

typedef struct invocation {
  const md_recipe *recipe;
  const md_sample_place *place;
  const md_value *call;
  md_value *results;
} invocation;

// Pushes what is called with the recipe and the sample, unless the recipe is called directly. The loaded
// recipe is on top of the stack.
static void push_caller(lua_State *L) {
  const char *inquiry = ((const loaded *)lua_touserdata(L, -1))->inquiry;
  if (!inquiry) {
    if (lua_getiuservalue(L, -1, CHECKED_CALL) == LUA_TNIL) lua_pop(L, 1);
    return;
  }
  md_lua_require(L, "moondog.inspect.inquiries");
  if (lua_getfield(L, -1, inquiry) == LUA_TNIL) md_lua_error(L, "there is no inquiry \"%s\"", inquiry);
  lua_remove(L, -2);
}

static int invoke(lua_State *L) {
  const invocation *given = lua_touserdata(L, 1);
  md_recipe_enter(L, given->recipe, given->place);
  lua_rawgeti(L, LUA_REGISTRYINDEX, given->recipe->reference);
  push_caller(L);
  lua_getiuservalue(L, 2, CALLABLE);
  lua_remove(L, 2);
  md_lua_push_call(L, given->call);
  lua_call(L, lua_gettop(L) - 2, LUA_MULTRET);
  md_lua_to_call(L, 2, lua_gettop(L) - 1, given->results);
  return 0;
}

md_status md_recipe_call(const md_recipe *recipe, const md_sample_place *place, const md_value *call,
                         md_value *results) {
  invocation given = {recipe, place, call, results};
  md_status status = md_interpreter_run(recipe->interpreter, invoke, &given);
  if (status != MD_OK) md_value_release(results);
  return status;
}

md_status md_recipe_pop_failure(md_interpreter *interpreter, md_status status) {
  md_set_message(interpreter->context, "%s", lua_tostring(interpreter->L, -2));
  lua_pop(interpreter->L, 2);
  return status;
}

#ifdef MD_DATASETS
static md_status read_sample(md_context *context, void *dataset, int64_t index, md_value *call) {
  return md_dataset_sample(context, dataset, index, NULL, call);
}

const md_dataset_split *md_main_split(const md_dataset *dataset) {
  const md_dataset_facts *facts = md_dataset_describe(dataset);
  const md_dataset_split *largest = facts->splits, *training = NULL;
  MD_EACH(const md_dataset_split, split, facts->splits, facts->split_count) {
    if (split->length > largest->length) largest = split;
    if (split->role == MD_SPLIT_TRAINING && split->length > (training ? training->length : 0))
      training = split;
  }
  return training ? training : largest;
}

md_recipe_data md_recipe_data_of(md_dataset *dataset) {
  const md_dataset_facts *facts = md_dataset_describe(dataset);
  return (md_recipe_data){*md_main_split(dataset),
                          read_sample,
                          dataset,
                          facts->classes,
                          facts->class_count,
                          facts->splits,
                          facts->split_count,
                          facts->has_binary_masks};
}
#endif
