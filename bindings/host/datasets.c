// The data sets of moondog.h.
#include "bindings/host/handles.h"

#ifdef MD_DATASETS
#include "bindings/engine/loader/split.h"
#include "bindings/host/datasets.h"
#include "runtime/core/numbers.h"
#include "runtime/data/records/records.h"

#include <inttypes.h>

static mdog_status refuse_null(mdog_error *error, const char *function) {
  return md_report_that(error, MD_ERROR_ARGUMENT, "%s: an argument is NULL", function);
}

// ---- Facts

static md_status put(md_context *context, md_value *table, const char *name, md_value value) {
  md_value *slot = md_value_field(context, table, name);
  if (slot) *slot = value;
  return slot ? MD_OK : MD_ERROR_MEMORY;
}

static md_status put_text(md_context *context, md_value *table, const char *name, const char *text) {
  return md_value_set_text(context, md_value_field(context, table, name), text);
}

md_status md_list_classes(md_context *context, const md_dataset_facts *facts, md_value *table) {
  if (!table) return MD_ERROR_MEMORY;
  *table = md_table();
  MD_EACH(const md_class, class, facts->classes, facts->class_count) {
    md_entry *entry = md_value_add_entry(context, table);
    if (!entry) return MD_ERROR_MEMORY;
    entry->key = md_integer(class->label);
    if (class->name) MD_TRY(md_value_set_text(context, &entry->value, class->name));
  }
  return MD_OK;
}

static md_status list_problems(md_context *context, const md_dataset_facts *facts, md_value *list) {
  if (!list) return MD_ERROR_MEMORY;
  *list = md_table();
  MD_EACH(const md_problem, problem, facts->problems, facts->problem_count) {
    md_value *table = md_value_append(context, list);
    if (!table) return MD_ERROR_MEMORY;
    *table = md_table();
    MD_TRY(put_text(context, table, "message", problem->message));
    MD_TRY(put_text(context, table, "kind", problem->kind));
    MD_TRY(put(context, table, "is_error", md_boolean(problem->severity == MD_ERROR)));
    if (problem->sample >= 0) MD_TRY(put(context, table, "sample", md_integer(problem->sample)));
  }
  return MD_OK;
}

static md_status list_facts(mdog_dataset *self) {
  md_context *context = &self->context;
  const md_dataset_facts *facts = md_dataset_describe(self->inner);
  md_value *table = &self->facts;
  *table = md_table();
  MD_TRY(put_text(context, table, "kind", facts->kind));
  MD_EACH(const md_dataset_split, split, facts->splits, facts->split_count)
    if (*split->name && split->length == facts->length && !md_value_find(table, "split"))
      MD_TRY(put_text(context, table, "split", split->name));
  MD_TRY(put(context, table, "fingerprint", md_integer((int64_t)facts->fingerprint)));
  MD_TRY(md_list_classes(context, facts, md_value_field(context, table, "classes")));
  return list_problems(context, facts, md_value_field(context, table, "problems"));
}

// ---- Making one

// Each has a heap of its own, so that threads and forks never meet on one.
static mdog_dataset *begin(md_heap_options memory, const md_limits *limits) {
  md_context own;
  if (md_context_init(&own, &(md_heap_options){memory.allocator, memory.user}) != MD_OK) return NULL;
  md_context_set_limits(&own, limits);
  mdog_dataset *self = md_alloc_zeroed(&own, sizeof *self);
  if (!self) {
    md_context_release(&own);
    return NULL;
  }
  atomic_init(&self->references, 1);
  self->context = own;
  return self;
}

static mdog_dataset *begin_like(const mdog_dataset *parent) {
  return begin(md_heap_options_of(parent->context.heap), &parent->context.limits);
}

// `self` is NULL if there was no memory for it.
static mdog_status end(mdog_dataset *self, md_status status, mdog_dataset **out, mdog_error *error) {
  if (!self) return md_report(error, MD_ERROR_MEMORY, "not enough memory", NULL);
  if (status == MD_OK) status = list_facts(self);
  md_report(error, status, self->context.message, NULL);
  if (status == MD_OK) *out = self;
  else mdog_dataset_free(self);
  return (mdog_status)status;
}

static md_status check_sample(md_context *context, const mdog_sample *sample) {
  mdog_error error;
  mdog_status status = mdog_sample_check(sample, &error);
  return status == MDOG_OK ? MD_OK : md_fail(context, (md_status)status, "%.900s", error.message);
}

static void add_records(md_intake *intake, const mdog_sample *records) {
  if (!md_build_check(intake->builder, check_sample(intake->builder->context, records))) return;
  MD_EACH(const md_entry, entry, records->values.entries, records->values.length)
    md_intake_add(intake, &entry->value);
}

static void ask_for_records(md_intake *intake, const mdog_dataset_options *given) {
  md_builder *builder = intake->builder;
  mdog_sample records;
  md_sample_init(&records, builder->context);
  do {
    mdog_sample_clear(&records);
    mdog_error error;
    error.message[0] = '\0';
    mdog_status status = given->more_records(given->user, &records, &error);
    if (status == MDOG_OK) add_records(intake, &records);
    else
      builder->status = md_fail(
          builder->context, (unsigned)status <= MDOG_ERROR_DEVICE ? (md_status)status : MD_ERROR_SCRIPT,
          "%.900s", error.message[0] ? error.message : "more_records failed, and gave no message");
  } while (builder->status == MD_OK && records.values.length > 0);
  md_sample_release(&records);
}

static md_status take_records(mdog_dataset *self, const mdog_dataset_options *given,
                              md_dataset_options choice) {
  md_context *context = &self->context;
  if (given->images || given->masks || given->kind)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "images, masks and kind are for a path, and records have their own");
  if (given->description) MD_TRY(check_sample(context, given->description));
  if (choice.split && strcmp(choice.split, MD_ALL_SPLITS) == 0) choice.split = NULL;
  md_builder builder;
  md_intake intake;
  MD_TRY(md_intake_open(context, &choice, "", given->description ? &given->description->values : NULL,
                        &builder, &intake));
  intake.counts_rows = true;
  if (given->records && builder.status == MD_OK) add_records(&intake, given->records);
  if (given->more_records && builder.status == MD_OK) ask_for_records(&intake, given);
  return md_intake_close(&intake, &self->inner);
}

// As one split, so that it is served, cut and joined as a whole.
static md_status mix_splits(mdog_dataset *self) {
  md_dataset *whole = self->inner;
  int64_t length = md_dataset_describe(whole)->length,
          *indices = md_alloc(&self->context, (size_t)length * sizeof *indices);
  if (!indices) return MD_ERROR_MEMORY;
  for (int64_t i = 0; i < length; i++) indices[i] = i;
  self->inner = NULL;
  md_status status = md_dataset_subset(&self->context, whole, indices, length, &self->inner);
  md_dataset_release(whole);
  md_free(indices);
  return status;
}

static md_status fill(mdog_dataset *self, const mdog_dataset_options *given) {
  md_dataset_options choice = {given->split, given->images, given->masks,
                               given->kind,  given->mode,   given->range};
  bool has_records = given->records || given->more_records;
  if (has_records == (given->path != NULL) || (given->path && given->description))
    return md_fail(&self->context, MD_ERROR_ARGUMENT,
                   "a data set needs either a path, or records with their description");
  MD_TRY(has_records ? take_records(self, given, choice)
                     : md_open_split(&self->context, given->path, choice, &self->inner));
  bool wants_all = given->split && strcmp(given->split, MD_ALL_SPLITS) == 0;
  return wants_all && md_dataset_describe(self->inner)->split_count > 1 ? mix_splits(self) : MD_OK;
}

mdog_status mdog_dataset_new(const mdog_dataset_options *options, mdog_dataset **dataset, mdog_error *error) {
  if (!dataset) return refuse_null(error, __func__);
  *dataset = NULL;
  mdog_dataset_options given;
  md_interpreter_options chosen;
  mdog_status status = md_read_struct(options, &given, sizeof given, "mdog_dataset_options", error);
  if (status == MDOG_OK) status = md_read_options(given.options, &chosen, error);
  if (status != MDOG_OK) return status;
  mdog_dataset *self = begin(chosen.memory, &chosen.limits);
  return end(self, self ? fill(self, &given) : MD_ERROR_MEMORY, dataset, error);
}

mdog_status mdog_dataset_subset(const mdog_dataset *dataset, const int64_t *indices, size_t count,
                                mdog_dataset **subset, mdog_error *error) {
  if (subset) *subset = NULL;
  if (!dataset || !subset || (!indices && count > 0)) return refuse_null(error, __func__);
  if (count > PTRDIFF_MAX / sizeof(md_pick))
    return md_report(error, MD_ERROR_ARGUMENT, "the count is negative", NULL);
  mdog_dataset *self = begin_like(dataset);
  md_status status =
      self ? md_dataset_subset(&self->context, dataset->inner, indices, (int64_t)count, &self->inner)
           : MD_ERROR_MEMORY;
  return end(self, status, subset, error);
}

mdog_status mdog_dataset_join(const mdog_dataset *const *datasets, size_t count, mdog_dataset **joined,
                              mdog_error *error) {
  if (joined) *joined = NULL;
  if (count == 0) return md_report(error, MD_ERROR_ARGUMENT, "there are no data sets to join", NULL);
  if (!joined || !datasets) return refuse_null(error, __func__);
  for (size_t i = 0; i < count; i++)
    if (!datasets[i]) return refuse_null(error, __func__);
  mdog_dataset *self = begin_like(datasets[0]);
  md_dataset **inner = self ? (md_dataset **)md_alloc(&self->context, count * sizeof(md_dataset *)) : NULL;
  for (size_t i = 0; inner && i < count; i++) inner[i] = datasets[i]->inner;
  md_status status =
      inner ? md_dataset_join(&self->context, inner, (int64_t)count, &self->inner) : MD_ERROR_MEMORY;
  md_free((void *)inner);
  return end(self, status, joined, error);
}

mdog_dataset *mdog_dataset_retain(mdog_dataset *dataset) {
  if (dataset) atomic_fetch_add(&dataset->references, 1);
  return dataset;
}

void mdog_dataset_free(mdog_dataset *dataset) {
  if (!dataset || atomic_fetch_sub(&dataset->references, 1) > 1) return;
  md_dataset_release(dataset->inner);
  md_value_release(&dataset->facts);
  md_context_release(&dataset->context);
  md_free(dataset);
}

// ---- Reading one

int64_t mdog_dataset_length(const mdog_dataset *dataset) {
  return dataset ? md_dataset_describe(dataset->inner)->length : 0;
}

const mdog_value *mdog_dataset_facts(const mdog_dataset *dataset) {
  return dataset ? md_value_handle(&dataset->facts) : NULL;
}

static bool has_sample(const mdog_dataset *dataset, int64_t index) {
  return index >= 0 && index < mdog_dataset_length(dataset);
}

const char *mdog_dataset_path(const mdog_dataset *dataset, int64_t index) {
  return has_sample(dataset, index) ? md_dataset_item_at(dataset->inner, index).path : NULL;
}

const void *mdog_dataset_bytes(const mdog_dataset *dataset, int64_t index, bool of_mask, size_t *size) {
  if (size) *size = 0;
  return size && has_sample(dataset, index) ? md_dataset_held_file(dataset->inner, index, of_mask, size)
                                            : NULL;
}

static mdog_status hand_over(mdog_sample *sample, md_status status, md_value *values, mdog_error *error) {
  if (status == MD_OK) status = md_value_export(&sample->context, values);
  if (status == MD_OK) sample->values = *values;
  else md_value_release(values);
  return md_report(error, status, sample->context.message, NULL);
}

mdog_status mdog_dataset_sample(const mdog_dataset *dataset, int64_t index, mdog_sample *sample,
                                mdog_error *error) {
  if (!sample) return mdog_sample_check(sample, error);
  mdog_sample_clear(sample);
  if (!dataset) return refuse_null(error, __func__);
  if (!has_sample(dataset, index))
    return md_report_that(error, MD_ERROR_ARGUMENT,
                          "there is no sample %" PRId64 ": the data set has %" PRId64 ", counted from 0",
                          index, mdog_dataset_length(dataset));
  md_value values = {0};
  return hand_over(sample, md_dataset_sample(&sample->context, dataset->inner, index, NULL, &values), &values,
                   error);
}

mdog_status mdog_dataset_labels(const mdog_dataset *dataset, mdog_sample *sample, mdog_error *error) {
  if (!sample) return mdog_sample_check(sample, error);
  mdog_sample_clear(sample);
  if (!dataset) return refuse_null(error, __func__);
  md_value values = md_table(), *slot = md_value_append(&sample->context, &values);
  return hand_over(sample, slot ? md_dataset_labels(&sample->context, dataset->inner, slot) : MD_ERROR_MEMORY,
                   &values, error);
}

#else // No data set can be made, so the other functions only ever get NULL.

#pragma GCC diagnostic ignored "-Wunused-parameter"

static mdog_status refuse(mdog_dataset **out, mdog_error *error) {
  if (out) *out = NULL;
  return md_report(error, MD_ERROR_ARGUMENT,
                   "this moondog was built without data sets (the CMake option MOONDOG_DATASETS)", NULL);
}

mdog_status mdog_dataset_new(const mdog_dataset_options *options, mdog_dataset **dataset, mdog_error *error) {
  return refuse(dataset, error);
}
mdog_status mdog_dataset_subset(const mdog_dataset *dataset, const int64_t *indices, size_t count,
                                mdog_dataset **subset, mdog_error *error) {
  return refuse(subset, error);
}
mdog_status mdog_dataset_join(const mdog_dataset *const *datasets, size_t count, mdog_dataset **joined,
                              mdog_error *error) {
  return refuse(joined, error);
}
mdog_dataset *mdog_dataset_retain(mdog_dataset *dataset) { return dataset; }
void mdog_dataset_free(mdog_dataset *dataset) {}
int64_t mdog_dataset_length(const mdog_dataset *dataset) { return 0; }
const mdog_value *mdog_dataset_facts(const mdog_dataset *dataset) { return NULL; }
const char *mdog_dataset_path(const mdog_dataset *dataset, int64_t index) { return NULL; }
const void *mdog_dataset_bytes(const mdog_dataset *dataset, int64_t index, bool of_mask, size_t *size) {
  if (size) *size = 0;
  return NULL;
}
mdog_status mdog_dataset_sample(const mdog_dataset *dataset, int64_t index, mdog_sample *sample,
                                mdog_error *error) {
  return refuse(NULL, error);
}
mdog_status mdog_dataset_labels(const mdog_dataset *dataset, mdog_sample *sample, mdog_error *error) {
  return refuse(NULL, error);
}

#endif
