// moondog repl: the REPL with a recipe and a data set in hand. Samples are read and recipes are called by the
// functions that workers use, so that a sample comes out exactly as in a run.
#include "bindings/cli/repl.h"

#include "bindings/cli/commands.h"
#include "bindings/cli/console.h"
#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/worker.h"
#include "bindings/lua/dataset.h"
#include "bindings/lua/values.h"

#include <inttypes.h>

typedef struct workbench {
  const md_job_options *given;
  int64_t sample; // from 1, or 0 if none was asked for
  int64_t epoch, copy;
  bool traces;
  md_context outside; // reads files, which a sandboxed interpreter may not
  md_interpreter interpreter;
  md_feed feed;
  md_recipe recipe;
} workbench;

static workbench *workbench_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

static int64_t check_index(lua_State *L, const workbench *b) {
  lua_Integer number = luaL_checkinteger(L, 1);
  luaL_argcheck(L, b->feed.dataset && number >= 1 && number <= md_dataset_describe(b->feed.dataset)->length,
                1, "no such sample");
  return number - 1;
}

// Gives the recipe's callable, or nil and the message. After a failure the earlier recipe stays.
static int load_recipe(lua_State *L) {
  workbench *b = workbench_of(L);
  const md_job_options *given = b->given;
  md_recipe_source source = given->job.recipe;
  source.data.read = b->feed.dataset ? md_feed_read : NULL;
  source.data.user = &b->feed;
  char *text;
  if (md_recipe_read(&b->outside, given->recipe, &text, &source.length) != MD_OK)
    md_lua_error(L, "%s", b->outside.message);
  source.text = text;
  md_interpreter here = b->interpreter;
  here.L = L;
  md_recipe loaded;
  md_status status = md_recipe_load(&here, &source, &loaded);
  md_free(text);
  if (status != MD_OK) {
    lua_pushnil(L);
    lua_pushvalue(L, -3);
    return 2;
  }
  md_recipe_release(&b->recipe);
  b->recipe = (md_recipe){&b->interpreter, loaded.reference};
  md_recipe_push(L, &b->recipe);
  return 1;
}

// (sample) -> its values
static int read_sample(lua_State *L) {
  workbench *b = workbench_of(L);
  int64_t index = check_index(L, b);
  md_value *call = md_lua_new_value(L);
  MD_LUA_TRY(L, NULL, md_feed_read(md_lua_context(L), &b->feed, index, call));
  return md_lua_take_call(L, call);
}

// (sample, seed, epoch, copy): starts that sample's random stream, and tells md.context() of it.
static int enter_sample(lua_State *L) {
  const workbench *b = workbench_of(L);
  md_sample_place place = {(uint64_t)luaL_checkinteger(L, 2), luaL_checkinteger(L, 3), check_index(L, b),
                           luaL_checkinteger(L, 4) - 1};
  place.path = md_dataset_item_at(b->feed.dataset, place.index).path;
  if (b->recipe.interpreter) md_recipe_enter(L, &b->recipe, &place);
  return 0;
}

// A run finds these when it computes the pixels. Other plans stay pending, for md.explain.
static md_status search_for_nans(md_context *context, const md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(search_for_nans(context, &value->entries[i].value));
  const md_tensor *tensor = md_value_tensor(value);
  return tensor && tensor->storage->nans == MD_NANS_REFUSED ? md_tensor_settle(context, tensor) : MD_OK;
}

// Checks and computes a recipe's results as a worker does, since some errors show only at that point.
static int check_results(lua_State *L) {
  int count = lua_gettop(L);
  md_value *results = md_lua_new_value(L);
  md_lua_to_call(L, 1, count, results);
  MD_LUA_TRY(L, NULL, md_check_results(md_lua_context(L), results));
  MD_LUA_TRY(L, NULL, search_for_nans(md_lua_context(L), results));
  MD_LUA_TRY(L, NULL, md_value_detach(md_lua_context(L), results));
  md_value_release(results);
  return 0;
}

// Gives a moondog.RecipeHost of lua/moondog/repl/workbench.lua.
static int push_host(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"load", load_recipe}, {"read", read_sample}, {"enter", enter_sample}, {"check", check_results}, {0}};
  workbench *b = lua_touserdata(L, 1);
  lua_newtable(L);
  lua_pushvalue(L, 1);
  luaL_setfuncs(L, functions, 1);
  md_lua_set_text(L, "name", b->given->recipe);
  if (b->sample) md_lua_set_integer(L, "sample", b->sample);
  md_lua_set_text(L, "opening", b->traces ? "trace" : "run");
  md_lua_set_integer(L, "seed", b->given->seed);
  md_lua_set_integer(L, "epoch", b->epoch);
  md_lua_set_integer(L, "copy", b->copy);
  if (!b->feed.dataset) return 1;
  md_dataset **handle = md_lua_new_dataset_handle(L);
  *handle = md_dataset_retain(b->feed.dataset);
  md_lua_adopt_dataset(L, *handle);
  lua_setfield(L, -2, "dataset");
  return 1;
}

static int converse(workbench *b) {
  const md_job_options *given = b->given;
  int status = MD_EXIT_FAILED;
  md_console console = {&b->interpreter, given->debug};
  md_context_init_on(&b->outside, given->context.heap);
  if ((!given->input || md_feed_open(&b->outside, &given->job, &b->feed) == MD_OK) &&
      md_interpreter_open(&b->interpreter, &given->job.interpreter) == MD_OK)
    status = md_console_run(&console, "run", given->recipe ? push_host : NULL, b);
  else md_print_message("moondog: ", "not enough memory");
  md_interpreter_close(&b->interpreter);
  md_console_close(&console);
  md_feed_close(&b->feed);
  md_context_release(&b->outside);
  return status;
}

void md_open_sample(const md_job_options *options, const md_sample_place *place) {
  converse(&(workbench){options, place->index + 1, place->epoch, place->copy + 1});
}

static int start(workbench *b) {
  int64_t length = b->given->input ? md_dataset_describe(b->given->job.dataset)->length : 0;
  if (b->sample <= length) return converse(b);
  return md_usage_error(b->given->command, "there is no sample %" PRId64 ": the data set has %" PRId64,
                        b->sample, length);
}

int md_repl_command(int count, char **words) {
  md_job_options given = {.command = words[0]};
  workbench b = {&given, .copy = 1};
  int output = MD_OUTPUT_PICTURES;
  const md_option options[] = {
      MD_JOB_OPERANDS(&given, false),
      {"--sample", MD_OPTION_INTEGER, &b.sample, "N", "take this sample, from 1, and run the recipe on it",
       .lowest = 1, .highest = 1e18},
      {"--epoch", MD_OPTION_INTEGER, &b.epoch, "N", "the sample's epoch (0)", .lowest = 0, .highest = 1e18},
      {"--copy", MD_OPTION_INTEGER, &b.copy, "N", "which of its copies (1)", .lowest = 1, .highest = 1e18},
      {"--trace", MD_OPTION_FLAG, &b.traces, .doc = "print the sample's trace and findings, not its results"},
      {"--for", MD_OPTION_CHOICE, &output, "OUTPUT",
       "pictures, as in a run, or tensors, as in a loader (pictures)", .choices = md_output_names},
      MD_RECIPE_OPTIONS(&given),
      {0},
  };
  int status;
  if (!md_parse_options(count, words, "Opens the REPL with a recipe and a data set loaded.", options,
                        &status))
    return status;
  if (b.sample && !given.input) return md_usage_error(words[0], "--sample needs RECIPE and INPUT");
  if (b.traces && !b.sample) return md_usage_error(words[0], "--trace needs --sample");
  status = md_job_options_open(&given);
  given.job.recipe.output = (md_recipe_output)output;
  if (status == MD_EXIT_OK) status = start(&b);
  md_job_options_close(&given);
  return status;
}
