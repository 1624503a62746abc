// The host of lua/moondog/audit. One worker calls the recipe exactly as a run does, and another examines it.
// A third interpreter chooses the calls and writes the report, so a sandboxed recipe never gets near that.
#include "bindings/cli/audit.h"

#include "bindings/cli/failure.h"
#include "bindings/cli/progress.h"
#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/worker.h"
#include "bindings/lua/values.h"

#include <stdio.h>

// The examiner calls a step once for each marker, so it gets a multiple of the time limit.
enum { DEFAULT_SAMPLES = 100, EXAMINER_ALLOWANCE = 50 };

typedef struct audit {
  md_audit_options *options;
  const md_dataset_split *split;
  md_feed feed;
  md_job examiner_job;
  md_worker plain, examiner;
  md_failure failure;
  md_progress_bar bar;
  bool passed;
} audit;

// ---- The workers

// What the recipe prints must not get into the report.
static void log_aside(void *user, const char *line) {
  (void)user;
  md_print_message("", line);
}

static void log_nothing(void *user, const char *line) { (void)user, (void)line; }

static int replace_by_examiner(lua_State *L) {
  const md_recipe *recipe = lua_touserdata(L, 1);
  md_lua_require(L, "moondog.audit");
  lua_getfield(L, -1, "examiner");
  md_recipe_push(L, recipe);
  lua_call(L, 1, 1);
  md_recipe_replace(L, recipe);
  return 0;
}

static void close_workers(audit *a) {
  md_worker_close(&a->plain);
  md_worker_close(&a->examiner);
  a->plain = a->examiner = (md_worker){0};
}

// A recipe may draw while it loads, so each seed has its own workers, as the REPL would load it.
static md_status open_workers(audit *a, int64_t seed) {
  md_job *job = &a->options->given.job;
  close_workers(a);
  a->options->given.seed = seed;
  job->recipe.seed = (uint64_t)seed;
  job->interpreter.log = log_aside;
  a->examiner_job = *job;
  a->examiner_job.interpreter.log = log_nothing;
  a->examiner_job.interpreter.time_limit *= EXAMINER_ALLOWANCE;
  MD_TRY(md_worker_open(&a->plain, job, NULL, &a->feed, &a->failure));
  MD_TRY(md_worker_open(&a->examiner, &a->examiner_job, NULL, &a->feed, &a->failure));
  md_interpreter *interpreter = &a->examiner.interpreter;
  md_status status = md_interpreter_run(interpreter, replace_by_examiner, &a->examiner.recipe);
  if (status != MD_OK) md_recipe_pop_failure(interpreter, status);
  return md_failure_from(&a->failure, status, interpreter->context);
}

// Some errors show only when the pixels are computed.
static md_status compute(md_context *context, void *user, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(compute(context, user, &value->entries[i].value));
  const md_tensor *tensor = md_value_tensor(value);
  return tensor ? md_tensor_settle(context, tensor) : MD_OK;
}

static md_status keep(md_context *context, void *slot, md_value *results) {
  MD_TRY(md_value_detach(context, results));
  *(md_value *)slot = *results;
  *results = (md_value){0};
  return MD_OK;
}

// ---- The functions of a moondog.AuditHost

static audit *audit_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

// From the arguments (sample, seed, epoch).
static md_sample_place place_of(lua_State *L) {
  return (md_sample_place){(uint64_t)lua_tointeger(L, 2), lua_tointeger(L, 3), lua_tointeger(L, 1) - 1};
}

static md_sample_place prepare_call(lua_State *L, audit *a) {
  int64_t seed = lua_tointeger(L, 2);
  if (seed != a->options->given.seed && open_workers(a, seed) != MD_OK)
    md_lua_error(L, "with --seed %lld, %s", (long long)seed, a->failure.message);
  return place_of(L);
}

static int call(lua_State *L) {
  audit *a = audit_of(L);
  md_sample_place place = prepare_call(L, a);
  if (md_worker_make(&a->plain, &a->plain.recipe, place, compute, NULL, &a->failure) == MD_OK) return 0;
  lua_pushstring(L, a->failure.message);
  return 1;
}

static int examine(lua_State *L) {
  audit *a = audit_of(L);
  md_sample_place place = prepare_call(L, a);
  md_value *made = md_lua_new_value(L);
  if (md_worker_make(&a->examiner, &a->examiner.recipe, place, keep, made, &a->failure) == MD_OK)
    return md_lua_take_call(L, made);
  lua_pushstring(L, a->failure.message);
  return 1;
}

static int describe(lua_State *L) {
  md_sample_place place = place_of(L);
  bool traces = lua_toboolean(L, 4);
  md_job_options *given = &audit_of(L)->options->given;
  lua_pushstring(L, md_dataset_item_at(given->job.dataset, place.index).path);
  md_value *owner = md_lua_new_value(L);
  md_string command = {md_lua_context(L)};
  md_add_repl_command(&command, given, &place);
  if (traces) md_string_add(&command, " --trace");
  md_status status = command.status;
  if (status == MD_OK) status = md_value_set_text(command.context, owner, md_string_text(&command));
  md_string_release(&command);
  MD_LUA_TRY(L, NULL, status);
  md_lua_push_value(L, owner);
  lua_remove(L, -2);
  return 2;
}

static int progress(lua_State *L) {
  md_progress_bar_update(&audit_of(L)->bar, lua_tointeger(L, 1), lua_tointeger(L, 2));
  return 0;
}

// ---- The command

static void push_host(lua_State *L, audit *a) {
  static const luaL_Reg functions[] = {
      {"call", call}, {"examine", examine}, {"describe", describe}, {"progress", progress}, {0}};
  const md_audit_options *options = a->options;
  lua_newtable(L);
  lua_pushlightuserdata(L, a);
  luaL_setfuncs(L, functions, 1);
  md_lua_set_integer(L, "first", a->split->first + 1);
  md_lua_set_integer(L, "length", a->split->length);
  md_lua_set_integer(L, "samples", options->samples ? options->samples : DEFAULT_SAMPLES);
  md_lua_set_integer(L, "seed", options->given.seed);
  if (options->seeds) md_lua_set_integer(L, "seeds", options->seeds);
  if (options->epoch >= 0) md_lua_set_integer(L, "epoch", options->epoch);
}

static int print_report(lua_State *L) {
  audit *a = lua_touserdata(L, 1);
  md_lua_require(L, "moondog.audit.report");
  lua_getfield(L, -1, "of");
  push_host(L, a);
  lua_pushstring(L, a->options->json ? "json" : "text");
  lua_call(L, 2, 3);
  md_progress_bar_clear(&a->bar);
  const char *text = lua_tostring(L, -3);
  if (a->options->json) fputs(text, stdout);
  while (!a->options->json && *text) fputs(md_take_printable(&text, "\n\t").text, stdout);
  putchar('\n');
  a->passed = lua_tointeger(L, -2) == 0 && !(a->options->strict && lua_tointeger(L, -1) > 0);
  return 0;
}

static int conduct(audit *a) {
  md_job_options *given = &a->options->given;
  if (md_feed_open(&given->context, &given->job, &a->feed) != MD_OK)
    return md_complain(given->command, given->context.message);
  if (open_workers(a, given->seed) != MD_OK) return md_print_failure(given, &a->failure);
  md_interpreter auditor;
  if (md_interpreter_open(&auditor, NULL) != MD_OK) return md_complain(given->command, "not enough memory");
  a->bar = md_progress_bar_begin("calls", a->options->json);
  if (md_interpreter_run(&auditor, print_report, a) != MD_OK) {
    md_progress_bar_clear(&a->bar);
    md_complain(given->command, lua_tostring(auditor.L, -2));
  }
  md_interpreter_close(&auditor);
  return a->passed ? MD_EXIT_OK : MD_EXIT_FAILED;
}

int md_audit_recipe(md_audit_options *options) {
  md_job_options *given = &options->given;
  if (given->debug)
    return md_usage_error(given->command, "add --debug to the repl command that a finding gives");
  int status = md_job_options_open(given);
  if (status == MD_EXIT_OK && md_dataset_describe(given->job.dataset)->length == 0)
    status = md_complain(given->command, "the data set has no samples");
  if (status == MD_EXIT_OK) {
    given->job.recipe.output = options->output < 0 ? MD_OUTPUT_TENSORS : (md_recipe_output)options->output;
    audit a = {options, md_announce_split(given)};
    status = conduct(&a);
    close_workers(&a);
    md_feed_close(&a.feed);
  }
  md_job_options_close(given);
  return status;
}
