// The data sets and picture files of moondog.h.
#include "bindings/host/moondog.h"
#include "tests/c/public.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

static const char shapes[] = "examples/shapes/annotations/instances.json";

static mdog_error error;
static char picture[256];

static int find_picture(void **state) {
  (void)state;
  mdog_dataset *dataset;
  OK(mdog_dataset_new(&(mdog_dataset_options){sizeof(mdog_dataset_options), shapes}, &dataset, &error));
  snprintf(picture, sizeof picture, "%s", mdog_dataset_path(dataset, 0));
  mdog_dataset_free(dataset);
  return 0;
}

static void add_text(mdog_sample *sample, const char *key, const char *text) {
  mdog_add_string(sample, key, text, strlen(text));
}

static void add_record(mdog_sample *records, const char *name) {
  static const float corners[] = {10, 20, 30, 40};
  mdog_tensor boxes = mdog_boxes(corners, 1, 240, 320);
  mdog_open_table(records, NULL);
  add_text(records, "image", picture);
  mdog_open_table(records, "target");
  mdog_add_tensor(records, "boxes", &boxes);
  mdog_open_table(records, "labels");
  add_text(records, NULL, name);
  mdog_close_table(records);
  mdog_close_table(records);
  mdog_close_table(records);
}

static mdog_status give_names(void *user, mdog_sample *records, mdog_error *failure) {
  const char *const **next = user;
  if (**next && !***next)
    return snprintf(failure->message, sizeof failure->message, "no name"), MDOG_ERROR_IO;
  if (**next) add_record(records, *(*next)++);
  return MDOG_OK;
}

static mdog_status make(const char *const *names, const mdog_options *memory, mdog_dataset **out) {
  mdog_dataset_options options = {sizeof options, .more_records = give_names, .user = (void *)&names,
                                  .options = memory};
  return mdog_dataset_new(&options, out, &error);
}

static mdog_tensor tensor_of(const mdog_value *value) {
  mdog_tensor tensor = {sizeof tensor};
  assert_true(mdog_get_tensor(value, &tensor));
  return tensor;
}

static void loaders_outlive_the_data_sets_that_they_serve(void **state) {
  (void)state;
  mdog_sample *sample = mdog_sample_new(NULL);
  add_record(sample, "emu");
  mdog_dataset *first, *second, *joined, *subset;
  OK(make((const char *[]){"dog", "cat", NULL}, NULL, &first));
  OK(mdog_dataset_new(&(mdog_dataset_options){sizeof(mdog_dataset_options), .records = sample}, &second,
                      &error));
  OK(mdog_dataset_join((const mdog_dataset *[]){first, second}, 2, &joined, &error));
  mdog_dataset_free(first);
  mdog_dataset_free(second);
  OK(mdog_dataset_subset(joined, (int64_t[]){2, 0}, 2, &subset, &error));
  mdog_dataset_free(joined);
  mdog_dataset_free(mdog_dataset_retain(subset));
  assert_int_equal(mdog_dataset_length(subset), 2);
  assert_string_equal(mdog_get_string(mdog_at(mdog_field(mdog_dataset_facts(subset), "classes"), 2)), "emu");
  OK(mdog_dataset_sample(subset, 0, sample, &error));
  assert_int_equal(tensor_of(mdog_at(mdog_values(sample), 0)).shape[2], 320);
  assert_true(((float *)tensor_of(mdog_field(mdog_at(mdog_values(sample), 1), "boxes")).data)[3] == 40);

  mdog_loader *loader;
  mdog_loader_options options = {sizeof options, .recipe_source = "return function(...) return ... end",
                                 .batch_size = 2, .collation = MDOG_COLLATE_PAD, .samples = subset};
  OK(mdog_loader_new(&options, &loader, &error));
  mdog_dataset_free(subset);
  OK(mdog_loader_next(loader, INFINITY, sample, &(mdog_loader_event){0}, &error));
  const int64_t expected[] = {3, 2};
  assert_memory_equal(tensor_of(mdog_field(mdog_at(mdog_values(sample), 1), "labels")).data, expected,
                      sizeof expected);
  mdog_loader_free(loader);
  mdog_sample_free(sample);
}

static void mistakes_are_reported(void **state) {
  (void)state;
  mdog_dataset *dataset, *other;
  FAILS(mdog_dataset_new(NULL, &dataset, &error), MDOG_ERROR_ARGUMENT, "either a path, or records");
  FAILS(make((const char *[]){"dog", "", NULL}, NULL, &dataset), MDOG_ERROR_IO, "no name");
  assert_null(dataset);
  OK(make((const char *[]){"dog", NULL}, NULL, &dataset));
  FAILS(mdog_dataset_subset(dataset, (int64_t[]){1}, 1, &other, &error), MDOG_ERROR_ARGUMENT, "no sample 1");
  FAILS(mdog_dataset_join((const mdog_dataset *[]){dataset, NULL}, 2, &other, &error), MDOG_ERROR_ARGUMENT,
        "NULL");
  assert_null(mdog_dataset_path(dataset, -1));
  mdog_dataset_free(dataset);
}

typedef struct ledger {
  long held, left;
} ledger;

static void *rationed(void *user, void *block, size_t old_size, size_t new_size) {
  ledger *book = user;
  if (new_size > old_size && book->left-- <= 0) return NULL;
  book->held += (long)(new_size - old_size);
  if (new_size > 0) return realloc(block, new_size);
  free(block);
  return NULL;
}

static void no_refused_allocation_leaks(void **state) {
  (void)state;
  mdog_status status = MDOG_ERROR_MEMORY;
  for (long granted = 0; status != MDOG_OK; granted++) {
    ledger book = {.left = granted};
    mdog_options memory = {sizeof memory, .allocator = rationed, .allocator_user = &book};
    mdog_dataset *made[3] = {0};
    status = make((const char *[]){"dog", "cat", NULL}, &memory, &made[0]);
    if (status == MDOG_OK) status = mdog_dataset_subset(made[0], (int64_t[]){1}, 1, &made[1], &error);
    if (status == MDOG_OK) status = mdog_dataset_join((const mdog_dataset *const *)made, 2, &made[2], &error);
    assert_true(status == MDOG_OK || status == MDOG_ERROR_MEMORY);
    for (int i = 0; i < 3; i++) mdog_dataset_free(made[i]);
    assert_int_equal(book.held, 0);
  }
}

static void a_sandboxed_recipe_takes_the_hosts_file(void **state) {
  (void)state;
  mdog_runtime *runtime;
  OK(mdog_runtime_new(&(mdog_options){sizeof(mdog_options), .sandbox = true}, &runtime, &error));
  OK(mdog_load_string(runtime, PRELUDE "return T.CenterCrop(8)", NULL, &error));
  mdog_file file = {sizeof file, picture, .mode = "GRAY"};
  mdog_file_facts facts = {sizeof facts};
  OK(mdog_probe_file(&file, &facts, &error));
  assert_true(facts.height == 240 && facts.width == 320 && facts.channels == 3 && facts.given_channels == 1);
  mdog_sample *sample = mdog_sample_new(runtime);
  mdog_add_file(sample, NULL, &file);
  OK(mdog_call(runtime, sample, NULL, &error));
  const int64_t expected[] = {1, 8, 8};
  mdog_tensor crop = tensor_of(mdog_at(mdog_values(sample), 0));
  assert_memory_equal(crop.shape, expected, sizeof expected);
  mdog_add_file(sample, NULL, &(mdog_file){sizeof file, "nowhere.jpg"});
  FAILS(mdog_call(runtime, sample, NULL, &error), MDOG_ERROR_IO, "nowhere.jpg");
  mdog_sample_free(sample);
  mdog_runtime_free(runtime);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(loaders_outlive_the_data_sets_that_they_serve),
      cmocka_unit_test(mistakes_are_reported),
      cmocka_unit_test(no_refused_allocation_leaks),
      cmocka_unit_test(a_sandboxed_recipe_takes_the_hosts_file),
  };
  return cmocka_run_group_tests(tests, find_picture, NULL);
}
