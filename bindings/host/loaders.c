// The loader of moondog.h, over that of bindings/engine/loader/.
#include "bindings/host/handles.h"

#ifdef MD_DATASETS
#include "bindings/engine/loader/loader.h"
#include "bindings/host/datasets.h"
#include "runtime/core/numbers.h"
#include "runtime/os/threads.h"

_Static_assert((int)MDOG_COLLATE_LIST == (int)MD_COLLATE_LIST, "mdog_collation is md_collation");
_Static_assert((int)MDOG_TIMED_OUT == (int)MD_LOADER_TIMED_OUT, "mdog_loader_event is md_loader_event");

struct mdog_loader {
  md_context context;
  md_dataset *dataset;
  md_loader *inner;
  md_value facts;
  md_value report; // has the fields of `report_names`, in their order
};

static const char *const report_names[] = {"indices", "skipped", "copies", "geometry"};

static mdog_status report_failure(mdog_error *error, const md_failure *failure) {
  return md_report(error, failure->status, md_failure_abridge(failure, sizeof error->message).text,
                   failure->traceback);
}

static mdog_status refuse_null(mdog_error *error, const char *function) {
  return md_report_that(error, MD_ERROR_ARGUMENT, "%s: an argument is NULL", function);
}

static md_status list_warnings(md_context *context, const md_dataset_facts *facts, md_value *list) {
  if (!list) return MD_ERROR_MEMORY;
  *list = md_table();
  for (int64_t i = 0; i < facts->problem_count; i++)
    if (facts->problems[i].is_of_layout && facts->problems[i].severity == MD_WARNING)
      MD_TRY(md_value_set_text(context, md_value_append(context, list), facts->problems[i].message));
  return MD_OK;
}

static md_status list_mirror(md_context *context, const md_dataset_facts *facts, md_value *list) {
  if (!list) return MD_ERROR_MEMORY;
  *list = md_table();
  for (int joint = 0; joint < facts->joint_count; joint++) {
    md_value *twin = md_value_append(context, list);
    if (!twin) return MD_ERROR_MEMORY;
    *twin = md_integer(md_mirrored_joint(facts, joint));
  }
  return MD_OK;
}

static md_status make_tables(mdog_loader *loader) {
  md_context *context = &loader->context;
  const md_dataset_facts *facts = md_dataset_describe(loader->dataset);
  loader->facts = md_table();
  loader->report = md_table();
  for (size_t i = 0; i < MD_COUNT(report_names); i++)
    if (!md_value_field(context, &loader->report, report_names[i])) return MD_ERROR_MEMORY;
  MD_TRY(md_value_set_text(context, md_value_field(context, &loader->facts, "kind"), facts->kind));
  const char *split = md_loader_split(loader->inner)->name;
  if (*split) MD_TRY(md_value_set_text(context, md_value_field(context, &loader->facts, "split"), split));
  md_value *length = md_value_field(context, &loader->facts, "length");
  if (!length) return MD_ERROR_MEMORY;
  *length = md_integer(md_loader_split(loader->inner)->length);
  MD_TRY(list_warnings(context, facts, md_value_field(context, &loader->facts, "warnings")));
  MD_TRY(list_mirror(context, facts, md_value_field(context, &loader->facts, "mirror")));
  return md_list_classes(context, facts, md_value_field(context, &loader->facts, "classes"));
}

static mdog_status read_recipe(const char *name, const char *source, const mdog_sample *parameters,
                               md_recipe_source *out, mdog_error *error) {
  if (source) *out = (md_recipe_source){name ? name : "recipe", source, strlen(source)};
  else out->name = name;
  if (!parameters) return MDOG_OK;
  out->parameters = &parameters->values;
  for (size_t i = 0; i < parameters->values.length; i++)
    if (parameters->values.entries[i].key.kind != MD_VALUE_STRING)
      return md_report_that(error, MD_ERROR_ARGUMENT, "parameter %zu was added without a key", i + 1);
  return mdog_sample_check(parameters, error);
}

static mdog_status translate(const mdog_loader_options *given, md_loader_options *out, mdog_error *error) {
  if (given->samples &&
      (given->dataset || given->images || given->masks || given->kind || given->mode || given->range))
    return md_report(
        error, MD_ERROR_ARGUMENT,
        "the data set is made already, and a path, images, masks, kind, mode and range are its options",
        NULL);
  if (!(given->dataset || given->samples) || !(given->recipe || given->recipe_source))
    return md_report(error, MD_ERROR_ARGUMENT, "a loader needs a dataset and a recipe", NULL);
  *out = (md_loader_options){.job = {.workers = given->workers,
                                     .cache = given->cache_bytes,
                                     .fast = given->fast,
                                     .skip = given->skip_bad_samples},
                             .collation = (md_collation)given->collation,
                             .split = given->split,
                             .device = given->device,
                             .batch_size = given->batch_size,
                             .prefetch = given->prefetch,
                             .rank = given->rank,
                             .world_size = given->world_size,
                             .shuffle = given->shuffle,
                             .drop_last = given->drop_last,
                             .has_sampler = given->has_sampler,
                             .weights = given->weights,
                             .weight_count = given->weight_count,
                             .balanced = given->balanced,
                             .repeats = given->repeats,
                             .bytes = given->uint8,
                             .channels_last = given->channels_last};
  mdog_status status = md_read_options(given->worker_options, &out->job.interpreter, error);
  if (status == MDOG_OK)
    status = read_recipe(given->recipe, given->recipe_source, given->parameters, &out->job.recipe, error);
  if (status == MDOG_OK)
    status = read_recipe(given->batch_recipe, given->batch_recipe_source, given->batch_parameters,
                         &out->batch_recipe, error);
  out->job.recipe.seed = given->seed;
  return status;
}

static md_status start(mdog_loader *loader, const mdog_loader_options *given, md_loader_options *options,
                       md_failure *failure) {
  md_context *context = &loader->context;
  for (const char *const *setting = given->settings; setting && *setting; setting++)
    MD_TRY(md_failure_from(failure, md_loader_options_set(context, options, *setting), context));
  md_dataset_options choice = {given->split, given->images, given->masks,
                               given->kind,  given->mode,   given->range};
  if (given->samples) loader->dataset = md_dataset_retain(given->samples->inner);
  else
    MD_TRY(
        md_failure_from(failure, md_open_split(context, given->dataset, choice, &loader->dataset), context));
  options->job.dataset = loader->dataset;
  MD_TRY(md_loader_open(context, options, &loader->inner, failure));
  return md_failure_from(failure, make_tables(loader), context);
}

mdog_status mdog_loader_new(const mdog_loader_options *options, mdog_loader **loader, mdog_error *error) {
  if (!loader) return refuse_null(error, __func__);
  *loader = NULL;
  mdog_loader_options given;
  md_loader_options chosen = {0};
  mdog_status status = md_read_struct(options, &given, sizeof given, "mdog_loader_options", error);
  if (status == MDOG_OK) status = translate(&given, &chosen, error);
  if (status != MDOG_OK) return status;

  md_context own;
  const md_heap_options *memory = &chosen.job.interpreter.memory;
  md_context_init(&own, &(md_heap_options){memory->allocator, memory->user});
  mdog_loader *self = md_alloc_zeroed(&own, sizeof *self);
  if (!self) {
    md_context_release(&own);
    return md_report(error, MD_ERROR_MEMORY, "not enough memory", NULL);
  }
  self->context = own;
  md_context_set_limits(&self->context, &chosen.job.interpreter.limits);
  md_failure failure;
  if (start(self, &given, &chosen, &failure) == MD_OK) {
    *loader = self;
    return MDOG_OK;
  }
  status = report_failure(error, &failure);
  mdog_loader_free(self);
  return status;
}

static void *free_loader(void *argument) {
  mdog_loader *loader = argument;
  md_loader_close(loader->inner);
  md_dataset_release(loader->dataset);
  md_value_release(&loader->facts);
  md_value_release(&loader->report);
  md_context_release(&loader->context);
  md_free(loader);
  return NULL;
}

void mdog_loader_free(mdog_loader *loader) {
  if (!loader || md_loader_was_forked(loader->inner)) return;
  // A host's garbage collector may run within its logger, and a worker cannot wait for its own end.
  if (!md_loader_owns_thread(loader->inner)) free_loader(loader);
  else md_thread_start(NULL, free_loader, loader);
}

int64_t mdog_loader_length(const mdog_loader *loader) { return loader ? md_loader_length(loader->inner) : 0; }

const mdog_value *mdog_loader_dataset(const mdog_loader *loader) {
  return loader ? md_value_handle(&loader->facts) : NULL;
}

const mdog_value *mdog_loader_report(const mdog_loader *loader) {
  return loader ? md_value_handle(&loader->report) : NULL;
}

const char *mdog_loader_path(const mdog_loader *loader, int64_t index) {
  if (!loader || index < 0 || index >= md_dataset_describe(loader->dataset)->length) return NULL;
  return md_dataset_item_at(loader->dataset, index).path;
}

mdog_status mdog_loader_next(mdog_loader *loader, double seconds, mdog_sample *batch,
                             mdog_loader_event *event, mdog_error *error) {
  if (!loader || !event) return refuse_null(error, __func__);
  if (!batch) return mdog_sample_check(batch, error);
  if (!(seconds >= 0))
    return md_report_that(error, MD_ERROR_ARGUMENT, "seconds must be 0 or more, got %g", seconds);
  if (!md_loader_was_forked(loader->inner)) {
    for (size_t i = 0; i < loader->report.length; i++) md_value_release(&loader->report.entries[i].value);
    mdog_sample_clear(batch);
  }

  md_delivery delivery;
  md_failure failure;
  if (md_loader_next(&loader->context, loader->inner, seconds, &delivery, &failure) != MD_OK)
    return report_failure(error, &failure);
  *event = (mdog_loader_event)delivery.event;
  const md_value reported[] = {delivery.indices, delivery.skipped, delivery.copies, delivery.geometry};
  for (size_t i = 0; i < MD_COUNT(reported); i++) loader->report.entries[i].value = reported[i];
  if (delivery.event == MD_LOADER_BATCH) batch->values = delivery.values;
  return MDOG_OK;
}

mdog_status mdog_loader_get_state(const mdog_loader *loader, mdog_loader_state *state, mdog_error *error) {
  if (!loader || !state) return refuse_null(error, __func__);
  if (state->struct_size < sizeof *state)
    return md_report(error, MD_ERROR_ARGUMENT, "set struct_size to sizeof(mdog_loader_state)", NULL);
  md_loader_state now = md_loader_tell(loader->inner);
  *state = (mdog_loader_state){state->struct_size, now.version, now.epoch, now.batch, now.fingerprint};
  return MDOG_OK;
}

mdog_status mdog_loader_set_state(mdog_loader *loader, const mdog_loader_state *state, mdog_error *error) {
  if (!loader || !state) return refuse_null(error, __func__);
  mdog_loader_state given;
  mdog_status status = md_read_struct(state, &given, sizeof given, "mdog_loader_state", error);
  if (status != MDOG_OK) return status;
  md_loader_state wanted = {given.epoch, given.batch, given.fingerprint, given.version};
  return md_report(error, md_loader_seek(&loader->context, loader->inner, wanted), loader->context.message,
                   NULL);
}

mdog_status mdog_loader_set_epoch(mdog_loader *loader, int64_t epoch, mdog_error *error) {
  if (!loader) return refuse_null(error, __func__);
  md_status status = md_loader_set_epoch(&loader->context, loader->inner, epoch);
  return md_report(error, status, loader->context.message, NULL);
}

mdog_status mdog_loader_set_order(mdog_loader *loader, const int64_t *indices, int64_t count, bool is_share,
                                  mdog_error *error) {
  if (!loader || (!indices && count > 0)) return refuse_null(error, __func__);
  md_status status =
      md_loader_set_order(&loader->context, loader->inner, indices, MD_MAX(count, 0), is_share);
  return md_report(error, status, loader->context.message, NULL);
}

bool mdog_loader_needs_order(const mdog_loader *loader) {
  return loader && md_loader_needs_order(loader->inner);
}

int64_t mdog_loader_length_for(const mdog_loader *loader, int64_t count, bool is_share) {
  return loader ? md_loader_length_for(loader->inner, MD_MAX(count, 0), is_share) : 0;
}

#else // No loader can be made, so the other functions only ever get NULL.

#pragma GCC diagnostic ignored "-Wunused-parameter"

static mdog_status refuse(mdog_error *error) {
  return md_report(
      error, MD_ERROR_ARGUMENT,
      "this moondog has no loader: it was built without data sets (the CMake option MOONDOG_DATASETS)", NULL);
}

mdog_status mdog_loader_new(const mdog_loader_options *options, mdog_loader **loader, mdog_error *error) {
  if (loader) *loader = NULL;
  return refuse(error);
}
void mdog_loader_free(mdog_loader *loader) {}
int64_t mdog_loader_length(const mdog_loader *loader) { return 0; }
const mdog_value *mdog_loader_dataset(const mdog_loader *loader) { return NULL; }
const mdog_value *mdog_loader_report(const mdog_loader *loader) { return NULL; }
const char *mdog_loader_path(const mdog_loader *loader, int64_t index) { return NULL; }
mdog_status mdog_loader_next(mdog_loader *loader, double seconds, mdog_sample *batch,
                             mdog_loader_event *event, mdog_error *error) {
  return refuse(error);
}
mdog_status mdog_loader_get_state(const mdog_loader *loader, mdog_loader_state *state, mdog_error *error) {
  return refuse(error);
}
mdog_status mdog_loader_set_state(mdog_loader *loader, const mdog_loader_state *state, mdog_error *error) {
  return refuse(error);
}
mdog_status mdog_loader_set_epoch(mdog_loader *loader, int64_t epoch, mdog_error *error) {
  return refuse(error);
}
mdog_status mdog_loader_set_order(mdog_loader *loader, const int64_t *indices, int64_t count, bool is_share,
                                  mdog_error *error) {
  return refuse(error);
}
bool mdog_loader_needs_order(const mdog_loader *loader) { return false; }
int64_t mdog_loader_length_for(const mdog_loader *loader, int64_t count, bool is_share) { return 0; }

#endif
