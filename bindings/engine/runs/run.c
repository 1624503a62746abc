// Workers store each result's files. The caller's thread adds them to the journal in order.
#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/pool.h"
#include "bindings/engine/runs/inputs.h"
#include "bindings/engine/runs/output.h"
#include "runtime/core/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <zlib.h>

// How far the workers may get ahead of a slow sample.
enum { SLOTS_PER_WORKER = 8 };

// One result, from its worker to the journal.
typedef struct slot {
  atomic_bool is_done;
  md_manifest_entry entry;
  md_string files;
  md_buffer *record;
  md_failure failure;
} slot;

typedef struct runner {
  const md_run_options *options;
  md_run_header header;
  md_run_output output;
  md_pool *pool;
  slot *slots;
  int64_t slot_count;
  int64_t first, next, end; // the numbers of results; `next` is the journal's
} runner;

typedef struct task {
  runner *runner;
  slot *slot;
  md_sample_place place;
  bool blames_output;
} task;

static void add_parameter(md_string *json, const md_value *value);

// By name, so that the order of --set makes no difference.
static void add_named_parameters(md_string *json, const md_value *table) {
  for (const char *last = NULL;;) {
    const md_entry *next = NULL;
    for (const md_entry *entry = table->entries; entry < table->entries + table->length; entry++)
      if ((!last || strcmp(entry->key.string, last) > 0) &&
          (!next || strcmp(entry->key.string, next->key.string) < 0))
        next = entry;
    if (!next) return;
    if (last) md_string_add(json, ",");
    last = next->key.string;
    md_string_add_json(json, last, strlen(last));
    md_string_add(json, ":");
    add_parameter(json, &next->value);
  }
}

static void add_parameter(md_string *json, const md_value *value) {
  if (value->kind == MD_VALUE_BOOLEAN) md_string_add(json, value->boolean ? "true" : "false");
  if (value->kind == MD_VALUE_INTEGER) md_string_format(json, "%" PRId64, value->integer);
  if (value->kind == MD_VALUE_STRING) md_string_add_json(json, value->string, value->length);
  if (value->kind == MD_VALUE_NUMBER) {
    bool is_short = strtod(md_path_format("%.15g", value->number).text, NULL) == value->number;
    md_string_format(json, "%.*g", is_short ? 15 : 17, value->number);
  }
  if (value->kind != MD_VALUE_TABLE) return;
  md_string_add(json, "[");
  for (size_t i = 0; i < value->length; i++) {
    if (i > 0) md_string_add(json, ",");
    add_parameter(json, &value->entries[i].value);
  }
  md_string_add(json, "]");
}

static md_status describe_run(md_arena *memory, const md_run_options *options, md_run_header *out) {
  const md_job *job = &options->job;
  const md_recipe_source *recipe = &job->recipe;
  const md_dataset_facts *facts = md_dataset_describe(job->dataset);
  md_string parameters = {memory->context};
  md_string_add(&parameters, "{");
  if (recipe->parameters && recipe->parameters->length > 0)
    add_named_parameters(&parameters, recipe->parameters);
  md_string_add(&parameters, "}");
  const char *text = recipe->text ? recipe->text : recipe->name; // the version fixes a ready recipe's code
  *out = (md_run_header){
      .program = MD_VERSION,
      .recipe = md_path_base(recipe->name),
      .recipe_text = recipe->text,
      .recipe_checksum =
          (int64_t)crc32_z(0, (const unsigned char *)text, recipe->text ? recipe->length : strlen(text)),
      .parameters = md_arena_text(memory, md_string_text(&parameters)),
      .seed = (int64_t)recipe->seed,
      .input = md_arena_text(memory, md_absolute_path(options->input).text),
      .split = options->choice.split,
      .samples = facts->length,
      .fingerprint = md_arena_text(memory, md_run_fingerprint(job->dataset).text),
      .copies = MD_MAX(options->copies, 1),
      .format = options->format ? options->format : md_dataset_kind_names[facts->kind],
      .image_format = options->image_format,
      .quality = options->quality,
      .fast = job->fast,
      .device = md_location_name(options->location),
      .shard = options->shard,
      .shards = options->shards,
  };
  if (options->choice.images)
    out->images = md_arena_text(memory, md_absolute_path(options->choice.images).text);
  md_status status = parameters.status;
  md_string_release(&parameters);
  return status == MD_OK ? *memory->status : status;
}

static md_span files_of(const slot *s) { return (md_span){md_string_text(&s->files), s->files.length}; }

// A picture without its labels would be read as one without objects.
static void take_back(const runner *r, slot *s) {
  MD_EACH_FILE(path, files_of(s)) md_os_remove_file(md_path_join(r->options->target.folder, path).text);
  md_string_release(&s->files);
}

// Gives each picture's plan to the GPU. The writer downloads the result as it reads it.
static md_status launch(md_context *context, const md_location *location, md_value *value) {
  for (size_t i = 0; value->kind == MD_VALUE_TABLE && i < value->length; i++)
    MD_TRY(launch(context, location, &value->entries[i].value));
  md_tensor *tensor = md_value_tensor(value);
  if (!tensor || tensor->ndim != 3 || md_is_per_object(tensor) || tensor->meta.type == MD_MASK) return MD_OK;
  tensor->location = location;
  return md_value_detach(context, value);
}

static md_status store(md_context *context, void *user, md_value *results) {
  task *t = user;
  bool sandboxed = context->sandboxed;
  context->sandboxed = false; // no code of the recipe runs meanwhile
  t->slot->files = (md_string){context};
  const md_location *location = t->runner->options->location;
  md_status status = location ? launch(context, location, results) : MD_OK;
  if (status == MD_OK)
    status = md_run_output_write(context, &t->runner->output, t->place, results, &t->slot->files,
                                 &t->slot->record);
  context->sandboxed = sandboxed;
  t->blames_output = status == MD_ERROR_IO;
  if (status != MD_OK) take_back(t->runner, t->slot);
  return status;
}

static void make(md_worker *worker, void *user, int64_t number) {
  runner *r = user;
  slot *s = &r->slots[number % r->slot_count];
  task t = {r, s, {r->options->job.recipe.seed, 0, number / r->header.copies, number % r->header.copies}};
  s->entry = (md_manifest_entry){t.place.index + 1, t.place.copy + 1};
  md_note_source(r->output.dataset, &s->entry);
  md_worker_make(worker, t.place, store, &t, &s->failure);
  if (t.blames_output) s->failure.of_sample = false;
  md_pool_announce(r->pool, &s->is_done);
}

static void empty_slot(slot *s) {
  md_string_release(&s->files);
  md_buffer_release(s->record);
  s->record = NULL;
  s->is_done = false;
}

static md_status add_to_journal(runner *r, slot *s) {
  md_context *context = r->output.context;
  md_string line = {context}, error = {context};
  if (s->failure.status == MD_OK) {
    s->entry.record = (md_span){s->record->data, s->record->size};
  } else {
    md_add_without_root(&error, r->output.dataset, s->failure.message);
    s->entry.error = md_string_text(&error);
  }
  s->entry.files = files_of(s);
  md_journal_add_entry(&line, &s->entry);
  md_status status =
      error.status == MD_OK ? md_log_add(context, &r->output.folder.journal, &line) : error.status;
  if (status == MD_OK) md_run_output_count(&r->output, &s->entry);
  md_string_release(&line);
  md_string_release(&error);
  return status;
}

// `failure` is set only if a worker failed.
static md_status make_all(runner *r, md_failure *failure) {
  const md_run_target *target = &r->options->target;
  md_pool_rewind(r->pool, r->next);
  for (; r->next < r->end; r->next++) {
    target->progress(target->user, r->next - r->first, r->end - r->first);
    slot *s = &r->slots[r->next % r->slot_count];
    md_pool_allow(r->pool, MD_MIN(r->next + r->slot_count, r->end));
    MD_TRY(md_pool_await(r->output.context, r->pool, &s->is_done, INFINITY));
    if (s->failure.status != MD_OK && !(r->options->job.skip && md_failure_is_skippable(&s->failure))) {
      *failure = s->failure;
      return failure->status;
    }
    MD_TRY(add_to_journal(r, s));
    empty_slot(s);
  }
  return MD_OK;
}

// The journal counts up to its first entry that is torn or has lost a file. All after that is made again.
static md_status read_journal(runner *r, md_manifest *journal) {
  const md_manifest_entry *entry = &journal->entry;
  for (bool found;; r->next++) {
    int64_t sound = journal->end;
    md_status status = md_manifest_next(journal, &found);
    if (status != MD_ERROR_FORMAT) MD_TRY(status);
    if (!found || r->next == r->end || !md_is_entry_of(&r->header, entry, r->next) ||
        md_missing_file(r->options->target.folder, entry))
      return md_log_cut(r->output.context, &r->output.folder.journal, sound);
    MD_TRY(md_check_source(&r->output, entry, true));
    md_run_output_count(&r->output, entry);
    r->output.tally->resumed++;
  }
}

static md_status write_all(runner *r, md_failure *failure) {
  md_context *context = r->output.context;
  MD_TRY(md_run_output_open(&r->output, r->options->input, r->options->resume));
  if (r->output.tally->was_complete) return MD_OK;
  md_run_header_share(&r->header, &r->first, &r->end);
  r->next = r->first *= r->header.copies;
  r->end *= r->header.copies;

  const char *path = r->output.folder.journal.path.text;
  md_manifest journal;
  md_status status = md_manifest_open(context, path, &journal);
  if (status == MD_OK) status = read_journal(r, &journal);
  md_manifest_close(&journal);
  MD_TRY(status);
  MD_TRY(make_all(r, failure));
  return md_run_output_finish(&r->output, &path, 1);
}

// The recipe is loaded before the folder is touched: a slip in it must not cost the run that it would
// replace.
md_status md_run(md_context *context, const md_run_options *options, md_run_tally *tally,
                 md_failure *failure) {
  *tally = (md_run_tally){0};
  failure->status = MD_OK;
  runner r = {options, .output = {context, &options->target, &r.header, options->job.dataset, tally}};
  md_status status = md_job_check(context, &options->job);
  md_arena memory = {context, &status};
  if (status == MD_OK) status = describe_run(&memory, options, &r.header);
  if (status == MD_OK) {
    r.slot_count = (int64_t)md_pool_size(&options->job) * SLOTS_PER_WORKER;
    r.slots = md_alloc_zeroed(context, (size_t)r.slot_count * sizeof *r.slots);
    status =
        r.slots ? md_pool_open(context, &options->job, NULL, make, &r, &r.pool, failure) : MD_ERROR_MEMORY;
  }
  if (status == MD_OK) status = write_all(&r, failure);
  if (failure->status == MD_OK) md_failure_from(failure, status, context);

  md_pool_close(r.pool);
  for (int64_t i = 0; r.slots && i < r.slot_count; i++) empty_slot(&r.slots[i]);
  md_free(r.slots);
  md_run_output_close(&r.output);
  md_arena_release(&memory);
  return status;
}
