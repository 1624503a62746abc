// A task is one row of one batch, so all workers help with the batch that is needed next. Batch numbers count
// from the epoch of the last seek and run on through later ones, so workers do not pause between epochs.
// With a sampler they do, since its next order is not known, and the numbers start again.
#include "bindings/engine/loader/loader.h"

#include "bindings/engine/loader/geometry.h"
#include "bindings/engine/loader/layout.h"
#include "bindings/engine/loader/pool.h"
#include "runtime/core/numbers.h"
#include "runtime/device/location.h"

#include <string.h>

enum { MOST_SUBSTITUTES = 100 };

// A batch that is being made. The workers use it until it is `ready`, and then only the loader's caller does.
typedef struct slot {
  md_batch batch;
  int64_t *indices;
  int64_t *copies;
  md_row_geometry *geometries;
  md_value *notes; // for each row, nil or the messages of the samples that were skipped
  atomic_int rows_done;
  atomic_bool ready;
  atomic_int failed_row; // the first one, or -1; written under the batch's lock
  md_failure failure;
  md_delivery delivery;
} slot;

struct md_loader {
  md_schedule schedule;
  md_pool *pool;
  md_dataset *dataset;
  md_heap *heap;
  md_device *device; // with a stream and memory for this loader alone; NULL for the CPU

  int64_t first_epoch; // that of batch 0
  int64_t number;      // of the batch to give next
  bool at_end;         // an epoch ended before that batch, and the caller has not been told yet
  bool just_sought;
  int64_t slot_count;
  slot slots[];
};

// ---- The workers' side

typedef struct row_task {
  slot *slot;
  int size;
  int row;
  const md_worker *worker;
  bool wants_bytes;
  bool is_surveyed;  // the results in hand are; placing them loses their placements
  bool blames_batch; // the failure is not the sample's, so no substitute would help
} row_task;

static md_status check_bytes(md_context *context, const md_fields *fields) {
  MD_EACH(const md_field, field, fields->all, fields->count) {
    if (field->role == MD_ROLE_PICTURE && field->tensor->dtype != MD_UINT8)
      return md_fail(context, MD_ERROR_ARGUMENT,
                     "uint8 batches were asked for, and the recipe gave %s. Let T.ToModelInput scale and "
                     "normalize, since it is left out then, and scale deeper pictures by T.ToDtype",
                     md_tensor_text(field->tensor).text);
  }
  return MD_OK;
}

static md_status survey(md_context *context, row_task *task, const md_value *results) {
  md_fields fields;
  MD_TRY(md_fields_open(context, results, &fields));
  task->slot->geometries[task->row] =
      md_row_geometry_of(&fields, task->worker->source_origin, task->worker->source_size);
  md_status status = task->wants_bytes ? check_bytes(context, &fields) : MD_OK;
  md_fields_close(&fields);
  task->is_surveyed = true;
  return status;
}

static md_status add_row(md_context *context, void *user, md_value *results) {
  row_task *task = user;
  md_status status = task->is_surveyed ? MD_OK : survey(context, task, results);
  if (status == MD_OK && task->row == 0)
    status = md_batch_check_size(context, &task->slot->batch, task->size, results);
  task->blames_batch = status != MD_OK;
  MD_TRY(status);
  return md_batch_add(context, &task->slot->batch, task->size, task->row, results);
}

static md_status note_skip(md_context *context, md_value *notes, md_failure *failure) {
  if (notes->kind == MD_VALUE_NIL) *notes = md_table();
  md_status status =
      md_value_set_text(context, md_value_append(context, notes), md_failure_describe(failure).text);
  return status == MD_OK ? MD_OK : md_failure_from(failure, status, context);
}

// A batch reports the failure of its first bad row, so the rows after that one need not be made.
static bool is_needless(const row_task *task) {
  int failed_row = task->slot->failed_row;
  return failed_row >= 0 && failed_row < task->row;
}

static md_status make_row(md_worker *worker, const md_loader *loader, row_task *task, int64_t number,
                          md_failure *failure) {
  md_sample_place place = md_schedule_place(&loader->schedule, loader->first_epoch, number, task->row);
  uint64_t key = md_schedule_key(&loader->schedule, MD_SUBSTITUTE_STREAM);
  const md_dataset_split *split = md_dataset_item_at(loader->dataset, place.index).split;
  md_random substitutes = md_random_for_sample(key, (uint64_t)place.epoch,
                                               (uint64_t)(place.index - split->first), (uint64_t)place.copy);
  for (int tried = 0; md_worker_make(worker, &worker->recipe, place, add_row, task, failure) != MD_OK;
       tried++) {
    task->is_surveyed = false;
    if (task->blames_batch) failure->of_sample = false;
    if (!loader->schedule.options.job.skip || is_needless(task) || !md_failure_is_skippable(failure) ||
        tried == MOST_SUBSTITUTES || md_pool_is_cancelled(loader->pool))
      return failure->status;
    MD_TRY(note_skip(worker->interpreter.context, &task->slot->notes[task->row], failure));
    place.index = split->first + (int64_t)md_random_up_to(&substitutes, (uint64_t)split->length - 1);
    place.index = md_served_for(worker->served, loader->dataset, place.index, &substitutes);
    place.copy +=
        md_schedule_copies(&loader->schedule); // so that it is augmented differently here than in its own row
  }
  task->slot->indices[task->row] = place.index;
  task->slot->copies[task->row] = place.copy;
  return MD_OK;
}

static md_status set_integers(md_context *context, md_value *slot_value, const int64_t *integers, int count) {
  md_tensor *tensor = md_value_set_tensor(context, slot_value);
  if (!tensor) return MD_ERROR_MEMORY;
  MD_TRY(md_tensor_new(context, MD_INT64, 1, &(int64_t){count}, tensor));
  memcpy(md_tensor_bytes(tensor), integers, (size_t)count * sizeof *integers);
  return MD_OK;
}

static md_status gather_facts(md_context *context, slot *s, int size, bool has_batch_recipe) {
  MD_TRY(set_integers(context, &s->delivery.indices, s->indices, size));
  MD_TRY(set_integers(context, &s->delivery.copies, s->copies, size));
  for (int row = 0; has_batch_recipe && row < size; row++) {
    s->geometries[row].lost_in = "the batch recipe";
    s->geometries[row].lost_because = "may have moved or mixed the pictures";
  }
  MD_TRY(md_describe_geometry(context, s->geometries, size, &s->delivery.geometry));
  s->delivery.skipped = md_table();
  for (int row = 0; row < size; row++) {
    for (size_t i = 0; i < s->notes[row].length; i++) {
      const md_value *note = md_value_at(&s->notes[row], i);
      MD_TRY(md_value_set_string(context, md_value_append(context, &s->delivery.skipped), note->string,
                                 note->length));
    }
  }
  return MD_OK;
}

static md_status finish_batch(md_worker *worker, const md_loader *loader, int64_t number, slot *s, int size) {
  md_context *context = worker->interpreter.context;
  const md_schedule *schedule = &loader->schedule;
  int odd_row = 0;
  md_status status = gather_facts(context, s, size, worker->batch_recipe.interpreter != NULL);
  if (status == MD_OK) status = md_batch_finish(context, &s->batch, size, &s->delivery.values, &odd_row);
  md_batch_clear(&s->batch, size);
  md_failure_from(&s->failure, status, context);
  md_sample_place place = md_schedule_place(schedule, loader->first_epoch, number, odd_row);
  if (status == MD_ERROR_ARGUMENT) {
    place.index = s->indices[odd_row];
    place.copy = s->copies[odd_row];
    place.path = md_dataset_item_at(loader->dataset, place.index).path;
    s->failure.of_sample = true;
    s->failure.place = place;
  }
  if (status != MD_OK || !worker->batch_recipe.interpreter) return status;
  place = (md_sample_place){md_schedule_key(schedule, MD_BATCH_STREAM), place.epoch,
                            number % schedule->length, schedule->options.rank,
                            .batch_split = md_dataset_item_at(loader->dataset, s->indices[0]).split};
  return md_worker_make_batch(worker, place, loader->heap, &s->delivery.values, &s->failure);
}

static md_status lay_out(md_worker *worker, const md_loader *loader, slot *s) {
  if (!loader->schedule.options.channels_last) return MD_OK;
  md_context *context = worker->interpreter.context;
  return md_failure_from(&s->failure, md_lay_channels_last(context, loader->heap, &s->delivery.values),
                         context);
}

static void note_failure(slot *s, int row, const md_failure *failure) {
  md_mutex_lock(&s->batch.lock);
  if (s->failed_row < 0 || row < s->failed_row) {
    s->failed_row = row;
    s->failure = *failure;
  }
  md_mutex_unlock(&s->batch.lock);
}

static void run_task(md_worker *worker, void *user, int64_t task_number) {
  md_loader *loader = user;
  const md_schedule *schedule = &loader->schedule;
  int64_t number = task_number / schedule->rows;
  slot *s = &loader->slots[number % loader->slot_count];
  row_task task = {s, md_schedule_size(schedule, number), (int)(task_number % schedule->rows), worker,
                   schedule->options.bytes};
  if (task.row >= task.size) return;

  if (loader->device) md_context_use_device(worker->interpreter.context, loader->device);
  md_failure failure;
  if (!is_needless(&task) && make_row(worker, loader, &task, number, &failure) != MD_OK)
    note_failure(s, task.row, &failure);
  if (atomic_fetch_add(&s->rows_done, 1) + 1 < task.size) return;
  if (s->failed_row < 0 && finish_batch(worker, loader, number, s, task.size) != MD_OK) s->failed_row = 0;
  if (s->failed_row < 0 && lay_out(worker, loader, s) != MD_OK) s->failed_row = 0;
  md_pool_announce(loader->pool, &s->ready);
}

// ---- The caller's side

void md_delivery_release(md_delivery *delivery) {
  md_value_release(&delivery->values);
  md_value_release(&delivery->indices);
  md_value_release(&delivery->copies);
  md_value_release(&delivery->geometry);
  md_value_release(&delivery->skipped);
}

static void clear_slot(const md_loader *loader, slot *s) {
  if (s->batch.rows) md_batch_clear(&s->batch, loader->schedule.rows);
  for (int row = 0; s->notes && row < loader->schedule.rows; row++) md_value_release(&s->notes[row]);
  md_delivery_release(&s->delivery);
  s->failed_row = -1;
  s->rows_done = 0;
  s->ready = false;
}

static md_status set_up(md_context *context, md_loader *loader, const md_loader_options *o) {
  loader->dataset = md_dataset_retain(o->job.dataset);
  loader->heap = md_interpreter_heap(&o->job.interpreter);
  if (!loader->heap) return md_fail(context, MD_ERROR_MEMORY, "not enough memory");
  const md_location *location;
  MD_TRY(md_find_location(context, o->device ? o->device : "cpu", &location));
  if (location) MD_TRY(md_device_open(context, location->index, &loader->device));

  size_t rows = (size_t)loader->schedule.rows;
  while (loader->slot_count < o->prefetch + (loader->schedule.lead > 0)) {
    slot *s = &loader->slots[loader->slot_count++];
    s->batch = (md_batch){o->collation,
                          loader->heap,
                          md_alloc_zeroed(context, rows * sizeof(md_value)),
                          {loader->device, location},
                          loader->schedule.lead,
                          o->channels_last && !o->batch_recipe.name};
    md_mutex_init(&s->batch.lock);
    s->notes = md_alloc_zeroed(context, rows * sizeof *s->notes);
    s->indices = md_alloc(context, rows * sizeof *s->indices);
    s->copies = md_alloc(context, rows * sizeof *s->copies);
    s->geometries = md_alloc(context, rows * sizeof *s->geometries);
    s->failed_row = -1;
    if (!s->batch.rows || !s->notes || !s->indices || !s->copies || !s->geometries) return MD_ERROR_MEMORY;
  }
  return MD_OK;
}

md_status md_loader_open(md_context *context, const md_loader_options *options, md_loader **out,
                         md_failure *failure) {
  md_schedule schedule;
  md_status status = md_schedule_make(context, options, &schedule);
  const md_loader_options *o = &schedule.options;
  md_loader *loader =
      status == MD_OK ? md_alloc_zeroed(context, sizeof *loader + (size_t)(o->prefetch + 1) * sizeof(slot))
                      : NULL;
  if (!loader) {
    md_schedule_release(&schedule);
    return md_failure_from(failure, status == MD_OK ? MD_ERROR_MEMORY : status, context);
  }
  loader->schedule = schedule;
  md_job job = o->job;
  job.served = md_schedule_served(&loader->schedule);
  job.awaits_sampler = o->has_sampler;
  status = md_failure_from(failure, set_up(context, loader, o), context);
  if (status == MD_OK)
    status = md_pool_open(context, &job, o->batch_recipe.name ? &o->batch_recipe : NULL, run_task, loader,
                          &loader->pool, failure);
  if (status == MD_OK) *out = loader;
  else md_loader_close(loader);
  return status;
}

bool md_loader_was_forked(const md_loader *loader) {
  return loader && loader->pool && md_pool_was_forked(loader->pool);
}

bool md_loader_owns_thread(const md_loader *loader) { return loader && md_pool_owns_thread(loader->pool); }

void md_loader_close(md_loader *loader) {
  if (!loader || md_loader_was_forked(loader)) return;
  md_pool_close(loader->pool);
  MD_EACH(slot, s, loader->slots, loader->slot_count) {
    clear_slot(loader, s);
    md_launcher_release(&s->batch.launcher);
    md_mutex_destroy(&s->batch.lock);
    md_free(s->batch.rows);
    md_free(s->notes);
    md_free(s->indices);
    md_free(s->copies);
    md_free(s->geometries);
  }
  md_schedule_release(&loader->schedule);
  md_device_release(loader->device);
  md_heap_release(loader->heap);
  md_dataset_release(loader->dataset);
  md_free(loader);
}

const md_dataset_split *md_loader_split(const md_loader *loader) { return &loader->schedule.split; }

int64_t md_loader_length(const md_loader *loader) { return loader->schedule.length; }

static md_status check_process(md_context *context, const md_loader *loader) {
  if (!md_loader_was_forked(loader)) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "a loader's threads do not survive a fork: make it in this process");
}

static void allow_prefetch(md_loader *loader) {
  const md_schedule *s = &loader->schedule;
  int64_t limit = (loader->number + s->options.prefetch) * s->rows + s->lead;
  md_pool_allow(loader->pool, s->options.has_sampler ? MD_MIN(limit, s->length * s->rows) : limit);
}

// Drops all that was made ahead.
static void go_to(md_loader *loader, int64_t epoch, int64_t batch) {
  md_pool_rewind(loader->pool, batch * loader->schedule.rows);
  for (int64_t i = 0; i < loader->slot_count; i++) clear_slot(loader, &loader->slots[i]);
  loader->first_epoch = epoch;
  loader->number = batch;
}

static void await_order(md_loader *loader, int64_t epoch, int64_t batch) {
  go_to(loader, epoch, batch);
  md_schedule_follow(&loader->schedule, (md_order){0});
  loader->at_end = false;
}

bool md_loader_needs_order(const md_loader *loader) {
  return loader->schedule.options.has_sampler && !loader->schedule.order.picks;
}

int64_t md_loader_length_for(const md_loader *loader, int64_t count, bool is_share) {
  return md_schedule_length_for(&loader->schedule, count, is_share);
}

md_status md_loader_set_order(md_context *context, md_loader *loader, const int64_t *indices, int64_t count,
                              bool is_share) {
  MD_TRY(check_process(context, loader));
  md_schedule *s = &loader->schedule;
  if (!s->options.has_sampler)
    return md_fail(context, MD_ERROR_ARGUMENT, "the loader was made without a sampler");
  md_order order;
  MD_TRY(md_order_make(context, &s->options, &s->split, indices, count, is_share, &order));
  go_to(loader, loader->first_epoch, MD_MIN(loader->number, md_schedule_length_for(s, count, is_share)));
  md_schedule_follow(s, order);
  loader->at_end = loader->number == s->length;
  return MD_OK;
}

md_status md_loader_next(md_context *context, md_loader *loader, double seconds, md_delivery *out,
                         md_failure *failure) {
  bool ends = loader->at_end || loader->schedule.length == 0;
  *out = (md_delivery){ends ? MD_LOADER_END_OF_EPOCH : MD_LOADER_TIMED_OUT};
  MD_TRY(md_failure_from(failure, check_process(context, loader), context));
  if (md_loader_needs_order(loader))
    return md_failure_from(failure, md_fail(context, MD_ERROR_ARGUMENT, "the epoch has no order yet"),
                           context);
  if (ends) {
    if (loader->schedule.options.has_sampler) await_order(loader, loader->first_epoch + 1, 0);
    else if (loader->schedule.length == 0) loader->first_epoch++;
    loader->at_end = loader->just_sought = false;
    return MD_OK;
  }
  slot *s = &loader->slots[loader->number % loader->slot_count];
  allow_prefetch(loader);
  MD_TRY(md_failure_from(failure, md_pool_await(context, loader->pool, &s->ready, seconds), context));
  if (!s->ready) return MD_OK;

  if (s->failed_row >= 0) {
    *failure = s->failure;
  } else {
    *out = s->delivery;
    s->delivery = (md_delivery){0};
  }
  clear_slot(loader, s);
  loader->number++;
  loader->at_end = !loader->schedule.options.endless && loader->number % loader->schedule.length == 0;
  loader->just_sought = false;
  allow_prefetch(loader);
  return failure->status;
}

md_status md_loader_finish(md_context *context, md_loader *loader) {
  MD_TRY(check_process(context, loader));
  return loader->device ? md_device_finish(context, loader->device) : MD_OK;
}

md_loader_state md_loader_tell(const md_loader *loader) {
  int64_t length = loader->schedule.options.has_sampler ? 0 : loader->schedule.length;
  int64_t epochs = length ? loader->number / length - loader->at_end : 0;
  return md_schedule_state(&loader->schedule, loader->first_epoch + epochs, loader->number - epochs * length);
}

md_status md_loader_seek(md_context *context, md_loader *loader, md_loader_state state) {
  MD_TRY(check_process(context, loader));
  MD_TRY(md_schedule_adopt(context, &loader->schedule, &state));
  int64_t length = loader->schedule.length;
  loader->just_sought = true;
  if (loader->schedule.options.has_sampler) {
    await_order(loader, state.epoch, state.batch);
    return MD_OK;
  }
  if (length == 0) {
    loader->first_epoch = state.epoch;
    return MD_OK;
  }
  loader->at_end = state.batch == length;
  int64_t next_epoch = loader->first_epoch + loader->number / length, next_batch = loader->number % length;
  if (state.epoch + loader->at_end != next_epoch || (loader->at_end ? 0 : state.batch) != next_batch)
    go_to(loader, state.epoch, state.batch);
  return MD_OK;
}

md_status md_loader_set_epoch(md_context *context, md_loader *loader, int64_t epoch) {
  if (loader->just_sought && md_loader_tell(loader).epoch == epoch) return MD_OK;
  return md_loader_seek(context, loader, md_schedule_state(&loader->schedule, epoch, 0));
}
