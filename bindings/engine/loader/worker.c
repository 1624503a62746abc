#include "bindings/engine/loader/worker.h"

#include "bindings/engine/interpreter/reads.h"
#include "bindings/engine/interpreter/watch.h"
#include "bindings/engine/loader/batch.h"

#include <stdio.h>

static md_status pop_failure(md_worker *worker, md_status status, md_failure *failure) {
  lua_State *L = worker->interpreter.L;
  failure->status = status;
  failure->of_sample = false;
  snprintf(failure->message, sizeof failure->message, "%s", lua_tostring(L, -2));
  snprintf(failure->traceback, sizeof failure->traceback, "%s",
           lua_isstring(L, -1) ? lua_tostring(L, -1) : "");
  lua_pop(L, 2);
  return status;
}

static md_status draw(md_context *context, void *user, int64_t index, md_value *call) {
  md_worker *worker = user;
  if (worker->awaits_sampler)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "while the recipe loads, the sampler has not yet told which samples are held out. Draw "
                   "when the recipe is called, or give the loader a subset");
  if (worker->served) index = md_served_for(worker->served, worker->feed->dataset, index, &context->random);
  if (worker->notes_reads) md_string_add_n(&worker->samples_drawn, &(int64_t){index + 1}, sizeof index);
  return md_feed_read(context, worker->feed, index, call);
}

static md_status load(md_worker *worker, const md_job *job, md_recipe_source source, md_recipe *recipe,
                      md_failure *failure) {
  source.data = md_recipe_data_of(worker->feed->dataset);
  if (job->split) source.data.split = *job->split;
  source.data.read = draw;
  source.data.user = worker;
  md_status status = md_recipe_load(&worker->interpreter, &source, recipe);
  return status == MD_OK ? MD_OK : pop_failure(worker, status, failure);
}

md_status md_worker_open(md_worker *worker, const md_job *job, const md_recipe_source *batch_recipe,
                         md_feed *feed, md_failure *failure) {
  *worker = (md_worker){.feed = feed,
                        .served = job->served,
                        .awaits_sampler = job->awaits_sampler,
                        .notes_reads = job->notes_reads};
  if (md_interpreter_open(&worker->interpreter, &job->interpreter) != MD_OK) {
    *failure = (md_failure){MD_ERROR_MEMORY, .message = "not enough memory for a worker"};
    return MD_ERROR_MEMORY;
  }
  worker->files_read = worker->samples_drawn = (md_string){worker->interpreter.context};
  md_status status = job->notes_reads ? md_note_reads(&worker->interpreter, &worker->files_read) : MD_OK;
  if (status != MD_OK) return pop_failure(worker, status, failure);
  MD_TRY(load(worker, job, job->recipe, &worker->recipe, failure));
  if (batch_recipe) MD_TRY(load(worker, job, *batch_recipe, &worker->batch_recipe, failure));
  worker->awaits_sampler = false;
  if (!job->interpreter.memory.unpooled) worker->spares = md_spares_install(&worker->interpreter);
  return MD_OK;
}

void md_worker_close(md_worker *worker) {
  md_spares_remove(worker->spares, &worker->interpreter);
  md_interpreter_close(&worker->interpreter);
  md_string_release(&worker->files_read);
  md_string_release(&worker->samples_drawn);
  *worker = (md_worker){0};
}

// Lua's collector does not count pixels, so the memory budget may be full of garbage. Gives whether to retry.
static bool made_room(md_worker *worker, md_status status) {
  if (status == MD_ERROR_MEMORY) lua_gc(worker->interpreter.L, LUA_GCCOLLECT);
  return status == MD_ERROR_MEMORY;
}

md_status md_check_results(md_context *context, const md_value *results) {
  if (results->length > 0 && results->entries[0].value.kind != MD_VALUE_NIL) return MD_OK;
  return md_fail(context, MD_ERROR_SCRIPT,
                 "the recipe returned nothing. It must return the values it is given");
}

// Releases `arguments`.
static md_status call(md_worker *worker, const md_recipe *recipe, const md_sample_place *place,
                      md_value *arguments, md_value *results, md_failure *failure) {
  md_status status = md_recipe_call(recipe, place, arguments, results);
  md_value_release(arguments);
  if (status != MD_OK) return pop_failure(worker, status, failure);
  md_context *context = worker->interpreter.context;
  status = md_check_results(context, results);
  return status == MD_OK ? MD_OK : md_failure_from(failure, status, context);
}

// `recipe` may be NULL.
static md_status make(md_worker *worker, const md_recipe *recipe, const md_sample_place *place,
                      md_consumer consume, void *user, md_failure *failure) {
  md_context *context = worker->interpreter.context;
  md_value sample = {0}, results = {0};
  md_status status = md_feed_read(context, worker->feed, place->index, &sample);
  if (made_room(worker, status)) status = md_feed_read(context, worker->feed, place->index, &sample);
  if (status != MD_OK) return md_failure_from(failure, status, context);

  const md_tensor *picture = md_value_tensor(md_value_at(&sample, 0));
  const int64_t *sides = picture->shape + picture->ndim - 2;
  worker->source_size = (md_size){(int)sides[0], (int)sides[1]};
  worker->source_origin =
      md_lua_state(worker->interpreter.L)->last_origin + 1; // a call starts with its picture's
  if (recipe) status = call(worker, recipe, place, &sample, &results, failure);
  else results = sample;
  if (status == MD_OK) {
    status = consume(context, user, &results);
    if (made_room(worker, status)) status = consume(context, user, &results);
    if (status != MD_OK) md_failure_from(failure, status, context);
  }
  md_value_release(&results);
  return status;
}

md_status md_worker_make(md_worker *worker, const md_recipe *recipe, md_sample_place place,
                         md_consumer consume, void *user, md_failure *failure) {
  place.path = md_dataset_item_at(worker->feed->dataset, place.index).path;
  md_watch_enter(worker->interpreter.L);
  failure->status = make(worker, recipe, &place, consume, user, failure);
  md_watch_leave(worker->interpreter.L);
  failure->of_sample = true;
  failure->place = place;
  return failure->status;
}

md_status md_worker_make_batch(md_worker *worker, md_sample_place place, md_heap *heap, md_value *batch,
                               md_failure *failure) {
  md_context *context = worker->interpreter.context;
  md_value given = *batch;
  *batch = (md_value){0};
  md_heap *own = context->heap;
  context->heap = heap;
  md_watch_enter(worker->interpreter.L);
  md_status status = call(worker, &worker->batch_recipe, &place, &given, batch, failure);
  lua_gc(worker->interpreter.L, LUA_GCCOLLECT); // an uncollected reference would force a copy of the batch
  if (status == MD_OK) status = md_failure_from(failure, md_value_detach(context, batch), context);
  md_watch_leave(worker->interpreter.L);
  context->heap = own;
  if (status != MD_OK) md_value_release(batch);
  return status;
}
