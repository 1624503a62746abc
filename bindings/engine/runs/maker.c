#include "bindings/engine/runs/maker.h"

#include "bindings/engine/loader/batch.h"
#include "runtime/core/numbers.h"

#include <math.h>

// How far the workers may get ahead of a slow sample.
enum { SLOTS_PER_WORKER = 8 };

// One result, from its worker to the caller.
typedef struct md_maker_slot {
  atomic_bool is_done;
  md_made made;
  md_string files, checksums, reads, drew;
  md_buffer *record;
} slot;

typedef struct task {
  const md_maker *maker;
  slot *slot;
  md_result_place place;
  bool blames_output;
} task;

// A picture without its labels would be read as one without objects.
static void take_back(const md_run_output *output, slot *s) {
  MD_EACH_FILE(path, md_string_span(&s->files))
  md_os_remove_file(md_path_join(output->target->folder, path).text);
  md_string_release(&s->files);
  md_string_release(&s->checksums);
}

// Gives each picture's plan to the GPU. The writer downloads the result as it reads it.
static md_status launch(md_context *context, const md_location *location, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(launch(context, location, &value->entries[i].value));
  md_tensor *tensor = md_value_tensor(value);
  if (!tensor || tensor->ndim != 3 || md_has_object_rows(tensor) ||
      md_type_has(tensor->meta.type, MD_TRAIT_MAP))
    return MD_OK;
  tensor->location = location;
  return md_value_detach(context, value);
}

static bool is_copied(const task *t) {
  return t->maker->order->numbering->treatments[t->place.split] == MD_COPIED;
}

static md_status store(md_context *context, void *user, md_value *results) {
  task *t = user;
  slot *s = t->slot;
  md_run_output *output = t->maker->order->output;
  s->made.is_bare = results->length == 1 && results->entries[0].value.kind == MD_VALUE_TENSOR;
  if (!output) return MD_OK;
  md_file_access recipe_access = md_take_file_access(context);
  s->files = s->checksums = (md_string){context};
  const md_location *location = is_copied(t) ? NULL : t->maker->options->location;
  md_status status = location ? launch(context, location, results) : MD_OK;
  if (status == MD_OK)
    status = md_run_output_write(context, output, t->place, results, &s->files, &s->record);
  if (status == MD_OK) status = md_run_output_checksums(output, md_string_span(&s->files), &s->checksums);
  md_restore_file_access(context, recipe_access);
  t->blames_output = status == MD_ERROR_IO;
  if (status == MD_OK) return MD_OK;
  take_back(output, s);
  md_buffer_release(s->record);
  s->record = NULL;
  if (status != MD_ERROR_ARGUMENT || !is_copied(t)) return status;
  return md_fail(context, status,
                 "%s. The recipe was not applied, since the split %s is copied: see --augment",
                 context->message, output->numbering.facts->splits[t->place.split].name);
}

// Moves what the worker has noted since it was last asked into the slot.
static void take_notes(md_worker *worker, slot *s) {
  md_context *context = worker->interpreter.context;
  s->reads = worker->files_read;
  s->drew = worker->samples_drawn;
  worker->files_read = worker->samples_drawn = (md_string){context};
  s->made.entry.reads.paths = md_string_span(&s->reads);
  s->made.entry.drew = md_numbers_in(&s->drew);
  s->made.is_random = context->random.counter != context->random.passed;
  if (s->reads.status != MD_OK || s->drew.status != MD_OK)
    s->made.failure = (md_failure){MD_ERROR_MEMORY, .message = "not enough memory"};
}

static void make(md_worker *worker, const md_maker *maker, int64_t position, slot *s) {
  const md_order *order = maker->order;
  task t = {maker, s,
            md_numbering_place(order->numbering, order->numbers ? order->numbers[position] : position)};
  md_manifest_entry *entry = &s->made.entry;
  md_context *context = worker->interpreter.context;
  *entry = (md_manifest_entry){t.place.index + 1, t.place.copy + 1};
  md_string_release(&worker->files_read); // those of loading
  md_string_release(&worker->samples_drawn);
  md_sample_place place = {maker->options->job.recipe.seed, 0, t.place.index, t.place.copy};
  md_worker_make(worker, is_copied(&t) ? NULL : &worker->recipe, place, store, &t, &s->made.failure);
  if (t.blames_output) s->made.failure.of_sample = false;
  take_notes(worker, s);
  if (!order->output) return;
  // The sample's time limit is over, and must not cut the checksums short.
  md_note_sources(&(md_context){.heap = context->heap}, &order->output->inputs, entry);
  entry->files = (md_file_list){md_string_span(&s->files), md_numbers_in(&s->checksums)};
  if (s->record) entry->record = (md_span){s->record->data, s->record->size};
}

// Before there is an order, the one task is to tell of the loading.
static void work(md_worker *worker, void *user, int64_t position) {
  md_maker *maker = user;
  slot *s = &maker->slots[position % maker->slot_count];
  if (maker->order) make(worker, maker, position, s);
  else take_notes(worker, s);
  md_pool_announce(maker->pool, &s->is_done);
}

static void empty_slot(slot *s) {
  md_string *strings[] = {&s->files, &s->checksums, &s->reads, &s->drew};
  for (size_t i = 0; i < MD_COUNT(strings); i++) md_string_release(strings[i]);
  md_buffer_release(s->record);
  s->record = NULL;
  s->is_done = false;
}

static void print_nothing(void *user, const char *line) { (void)user, (void)line; }

md_status md_maker_open(md_context *context, const md_run_options *options, bool is_rehearsal, md_maker *out,
                        md_failure *failure) {
  md_job job = options->job;
  job.notes_reads = true;
  if (is_rehearsal) job.interpreter.log = print_nothing;
  *out = (md_maker){context, options, .slot_count = (int64_t)md_pool_size(&job) * SLOTS_PER_WORKER};
  out->slots = md_alloc_zeroed(context, (size_t)out->slot_count * sizeof *out->slots);
  if (!out->slots) return MD_ERROR_MEMORY;
  MD_TRY(md_pool_open(context, &job, NULL, work, out, &out->pool, failure));
  md_pool_allow(out->pool, 1);
  MD_TRY(md_pool_await(context, out->pool, &out->slots->is_done, INFINITY));
  out->loading = out->slots->made;
  if (out->loading.failure.status != MD_OK) *failure = out->loading.failure;
  return out->loading.failure.status;
}

static md_status take_all(md_maker *maker, md_order *order) {
  for (int64_t position = order->first; position < order->end && !order->is_enough; position++) {
    slot *s = &maker->slots[position % maker->slot_count];
    md_pool_allow(maker->pool, MD_MIN(position + maker->slot_count, order->end));
    MD_TRY(md_pool_await(maker->context, maker->pool, &s->is_done, INFINITY));
    MD_TRY(order->take(order, position, &s->made));
    empty_slot(s);
  }
  return MD_OK;
}

md_status md_maker_fill(md_maker *maker, md_order *order) {
  md_pool_rewind(maker->pool, order->first);
  for (int64_t i = 0; i < maker->slot_count; i++) empty_slot(&maker->slots[i]);
  maker->order = order;
  md_status status = take_all(maker, order);
  md_pool_rewind(maker->pool, 0); // the tasks in hand use `order`
  return status;
}

void md_maker_close(md_maker *maker) {
  md_pool_close(maker->pool);
  for (int64_t i = 0; maker->slots && i < maker->slot_count; i++) empty_slot(&maker->slots[i]);
  md_free(maker->slots);
  *maker = (md_maker){0};
}
