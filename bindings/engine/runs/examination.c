#include "bindings/engine/runs/examination.h"

#include "bindings/engine/loader/batch.h"
#include "bindings/lua/values.h"

// The examiner calls a step once for each marker, so it gets a multiple of the time limit.
enum { DEFAULT_SAMPLES = 100, EXAMINER_ALLOWANCE = 50 };

// ---- The workers

static void log_nothing(void *user, const char *line) { (void)user, (void)line; }

static void close_workers(md_examination *self) {
  md_worker_close(&self->plain);
  md_worker_close(&self->examiner);
  self->plain = self->examiner = (md_worker){0};
}

// A recipe may draw while it loads, so each seed has its own workers, as the REPL would load it.
static md_status open_workers(md_examination *self, int64_t seed) {
  close_workers(self);
  self->job.recipe.seed = (uint64_t)seed;
  md_job examiner_job = self->job;
  examiner_job.interpreter.log = log_nothing;
  examiner_job.interpreter.time_limit *= EXAMINER_ALLOWANCE;
  MD_TRY(md_worker_open(&self->plain, &self->job, NULL, &self->feed, &self->failure));
  MD_TRY(md_worker_open(&self->examiner, &examiner_job, NULL, &self->feed, &self->failure));
  md_status status = md_recipe_wrap(&self->examiner.recipe, "moondog.audit", "examiner");
  return md_failure_from(&self->failure, status, self->examiner.interpreter.context);
}

// Some errors show only when the pixels are computed.
static md_status compute(md_context *context, void *user, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(compute(context, user, &value->entries[i].value));
  const md_tensor *tensor = md_value_tensor(value);
  return tensor ? md_tensor_settle(context, tensor) : MD_OK;
}

md_status md_keep_results(md_context *context, void *slot, md_value *results) {
  MD_TRY(md_value_detach(context, results));
  *(md_value *)slot = *results;
  *results = (md_value){0};
  return MD_OK;
}

// ---- The functions of a moondog.AuditHost

static md_examination *examination_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

md_sample_place md_examination_place(lua_State *L) {
  return (md_sample_place){(uint64_t)lua_tointeger(L, 2), lua_tointeger(L, 3), lua_tointeger(L, 1) - 1};
}

static md_sample_place prepare_call(lua_State *L, md_examination *self) {
  int64_t seed = lua_tointeger(L, 2);
  const atomic_bool *cancelled = self->job.interpreter.cancelled;
  if (cancelled && atomic_load(cancelled)) md_lua_error(L, "the audit was cancelled");
  if ((uint64_t)seed != self->job.recipe.seed && open_workers(self, seed) != MD_OK)
    md_lua_error(L, "with --seed %lld, %s", (long long)seed, self->failure.message);
  return md_examination_place(L);
}

static int call(lua_State *L) {
  md_examination *self = examination_of(L);
  md_sample_place place = prepare_call(L, self);
  if (md_worker_make(&self->plain, &self->plain.recipe, place, compute, NULL, &self->failure) == MD_OK)
    return 0;
  lua_pushstring(L, self->failure.message);
  return 1;
}

static int examine(lua_State *L) {
  md_examination *self = examination_of(L);
  md_sample_place place = prepare_call(L, self);
  md_value *made = md_lua_new_value(L);
  if (md_worker_make(&self->examiner, &self->examiner.recipe, place, md_keep_results, made, &self->failure) ==
      MD_OK)
    return md_lua_take_call(L, made);
  lua_pushstring(L, self->failure.message);
  return 1;
}

static int path(lua_State *L) {
  lua_pushstring(L, md_dataset_item_at(examination_of(L)->job.dataset, md_examination_place(L).index).path);
  return 1;
}

void md_examination_push_host(lua_State *L, md_examination *self) {
  static const luaL_Reg functions[] = {{"call", call}, {"examine", examine}, {"path", path}, {0}};
  lua_newtable(L);
  lua_pushlightuserdata(L, self);
  luaL_setfuncs(L, functions, 1);
  md_lua_set_integer(L, "first", self->split->first + 1);
  md_lua_set_integer(L, "length", self->split->length);
  md_lua_set_integer(L, "samples", self->samples ? self->samples : DEFAULT_SAMPLES);
  md_lua_set_integer(L, "seed", (int64_t)self->job.recipe.seed);
  if (self->seeds) md_lua_set_integer(L, "seeds", self->seeds);
  if (self->epoch >= 0) md_lua_set_integer(L, "epoch", self->epoch);
}

md_status md_examination_open(md_context *context, md_examination *self) {
  MD_TRY(md_failure_from(&self->failure, md_feed_open(context, &self->job, &self->feed), context));
  return open_workers(self, (int64_t)self->job.recipe.seed);
}

void md_examination_close(md_examination *self) {
  close_workers(self);
  md_feed_close(&self->feed);
}
