// The loader of moondog.h, and the pool under it. It is the test to run under ThreadSanitizer.
#include "bindings/host/moondog.h"
#include "tests/c/public.h"
#include "tests/c/skips.h"

#include <dlpack/dlpack.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

enum { SAMPLES = 8 };

static const char detection[] = PRELUDE "return T.Compose { T.RandomIoUCrop(), T.SanitizeBoundingBoxes(), "
                                        "T.Resize { 24, 32 }, T.ColorJitter(0.3, 0.3) }";

static mdog_error error;
static mdog_loader *loader;
static mdog_sample *batch;

typedef struct ledger {
  atomic_long held, requests;
} ledger;

static void *counting(void *user, void *block, size_t old_size, size_t new_size) {
  ledger *book = user;
  book->requests += new_size > old_size;
  book->held += (long)(new_size - old_size);
  if (new_size > 0) return realloc(block, new_size);
  free(block);
  return NULL;
}

static int finish(void **state) {
  (void)state;
  mdog_loader_free(loader);
  mdog_sample_free(batch);
  loader = NULL;
  batch = NULL;
  return 0;
}

static mdog_status try_to_start(mdog_loader_options options) {
  finish(NULL);
  options.struct_size = sizeof options;
  if (!options.dataset) options.dataset = "examples/shapes/annotations/instances.json";
  if (!options.recipe && !options.recipe_source) options.recipe_source = detection;
  if (!options.workers) options.workers = 3;
  batch = mdog_sample_new(NULL);
  return mdog_loader_new(&options, &loader, &error);
}

#define START(...) OK(try_to_start((mdog_loader_options){__VA_ARGS__}))

// Gives false at the end of an epoch.
static bool next(void) {
  mdog_loader_event event;
  OK(mdog_loader_next(loader, INFINITY, batch, &event, &error));
  return event == MDOG_BATCH;
}

static const mdog_value *value_at(size_t position) { return mdog_at(mdog_values(batch), position); }

static mdog_tensor tensor_of(const mdog_value *value) {
  mdog_tensor tensor = {sizeof tensor};
  assert_true(mdog_get_tensor(value, &tensor));
  return tensor;
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, int64_t size) {
  for (int64_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
  return hash;
}

static uint64_t hash_value(uint64_t hash, const mdog_value *value) {
  for (size_t i = 0; mdog_kind_of(value) == MDOG_TABLE && i < mdog_length(value); i++)
    hash = hash_value(hash, mdog_at(value, i));
  if (mdog_kind_of(value) != MDOG_TENSOR) return hash;
  mdog_tensor tensor = tensor_of(value);
  return hash_bytes(hash, tensor.data, tensor.shape[0] * tensor.strides[0]);
}

// Of the rest of this epoch, and of more after it.
static uint64_t hash_epochs(int count) {
  uint64_t hash = 1;
  while (count > 0)
    if (next()) hash = hash_value(hash, mdog_values(batch));
    else count--;
  return hash;
}

static void gives_the_same_bytes_for_any_number_of_workers(void **state) {
  (void)state;
  START(.batch_size = 3, .shuffle = true, .workers = 1);
  uint64_t alone = hash_epochs(3);
  for (int workers = 2; workers <= 9; workers += 7) {
    START(.batch_size = 3, .shuffle = true, .workers = workers, .prefetch = workers - 1);
    assert_int_equal(hash_epochs(3), alone);
  }
  START(.batch_size = 3, .shuffle = true, .cache_bytes = 1 << 20);
  assert_int_equal(hash_epochs(3), alone);
  START(.batch_size = 3, .shuffle = true, .seed = 1);
  assert_int_not_equal(hash_epochs(3), alone);
}

static void describes_its_data_set_and_its_batches(void **state) {
  (void)state;
  START(.batch_size = 5);
  const mdog_value *facts = mdog_loader_dataset(loader);
  assert_string_equal(mdog_get_string(mdog_field(facts, "kind")), "coco");
  assert_int_equal(mdog_get_integer(mdog_field(facts, "length")), SAMPLES);
  assert_non_null(mdog_get_string(mdog_at(mdog_field(facts, "classes"), 0)));
  assert_non_null(strstr(mdog_loader_path(loader, 0), "night_1.jpg"));
  assert_null(mdog_loader_path(loader, SAMPLES));
  assert_int_equal(mdog_loader_length(loader), 2);

  assert_true(next() && next());
  mdog_tensor images = tensor_of(value_at(0));
  assert_int_equal(images.type, MDOG_IMAGE);
  assert_memory_equal(images.shape, ((int64_t[]){3, 3, 24, 32}), 4 * sizeof(int64_t));
  assert_int_equal(mdog_get_gpu(value_at(0)), -1);
  assert_int_equal(mdog_length(mdog_field(value_at(1), "boxes")), 3);
  mdog_tensor indices = tensor_of(mdog_field(mdog_loader_report(loader), "indices"));
  assert_memory_equal(indices.data, ((int64_t[]){5, 6, 7}), 3 * sizeof(int64_t));
  assert_false(next());
  assert_int_equal(mdog_length(mdog_values(batch)), 0);
}

static void resumes_within_an_epoch(void **state) {
  (void)state;
  START(.batch_size = 2, .shuffle = true);
  hash_epochs(1);
  assert_true(next());
  mdog_loader_state saved = {sizeof saved};
  OK(mdog_loader_get_state(loader, &saved, &error));
  assert_true(saved.epoch == 1 && saved.batch == 1);
  uint64_t rest = hash_epochs(2);

  START(.batch_size = 2, .shuffle = true, .workers = 1);
  assert_true(next());
  OK(mdog_loader_set_state(loader, &saved, &error));
  OK(mdog_loader_set_epoch(loader, 1, &error));
  assert_int_equal(hash_epochs(2), rest);

  saved.version++;
  FAILS(mdog_loader_set_state(loader, &saved, &error), MDOG_ERROR_FORMAT, "version 3");
  saved.version--;
  START(.batch_size = 4, .shuffle = true);
  FAILS(mdog_loader_set_state(loader, &saved, &error), MDOG_ERROR_ARGUMENT, "batch_size");
}

static void seeks_while_its_workers_are_busy(void **state) {
  (void)state;
  START(.batch_size = 2, .shuffle = true, .prefetch = 4, .skip_bad_samples = true);
  assert_true(next());
  uint64_t first = hash_value(1, mdog_values(batch));
  for (int round = 0; round < 30; round++) {
    OK(mdog_loader_set_epoch(loader, round + 1, &error));
    mdog_loader_event event;
    OK(mdog_loader_next(loader, round % 3 * 1e-4, batch, &event, &error));
    OK(mdog_loader_set_epoch(loader, 0, &error));
    assert_true(next());
    assert_int_equal(hash_value(1, mdog_values(batch)), first);
    assert_int_equal(mdog_length(mdog_field(mdog_loader_report(loader), "skipped")), 0);
  }
}

static void times_out_and_can_be_left_while_a_recipe_hangs(void **state) {
  (void)state;
  START(.recipe_source = "return function() while true do end end");
  mdog_loader_event event;
  OK(mdog_loader_next(loader, 0.02, batch, &event, &error));
  assert_int_equal(event, MDOG_TIMED_OUT);
  FAILS(mdog_loader_next(loader, NAN, batch, &event, &error), MDOG_ERROR_ARGUMENT, "seconds");
}

static void *delete_tensor(void *managed) {
  ((DLManagedTensor *)managed)->deleter(managed);
  return NULL;
}

static void lends_a_batch_without_a_copy_for_as_long_as_it_is_held(void **state) {
  (void)state;
  static ledger book; // a failure leaves the loader to the teardown
  mdog_options options = {sizeof options, .allocator = counting, .allocator_user = &book};
  START(.batch_size = 4, .worker_options = &options);
  assert_true(next());
  mdog_tensor images = tensor_of(value_at(0));
  int64_t size = images.shape[0] * images.strides[0];
  uint64_t before = hash_bytes(1, images.data, size);
  DLManagedTensor *managed;
  OK(mdog_get_dlpack(batch, value_at(0), &managed, &error));
  assert_ptr_equal(managed->dl_tensor.data, images.data);
  hash_epochs(3);
  finish(NULL);
  assert_int_equal(hash_bytes(1, managed->dl_tensor.data, size), before);

  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, delete_tensor, managed), 0);
  pthread_join(thread, NULL);
  assert_int_equal(book.held, 0);
}

static const char fails_on_the_third[] = PRELUDE
    "return function(image) assert(md.context().index ~= 3, 'no good') return F.resize(image, {4, 4}) end";

static void passes_a_batch_that_fails(void **state) {
  (void)state;
  START(.recipe_source = fails_on_the_third, .recipe = "picky.lua", .batch_size = 2);
  mdog_loader_event event;
  assert_true(next());
  FAILS(mdog_loader_next(loader, INFINITY, batch, &event, &error), MDOG_ERROR_SCRIPT,
        "night_3.jpg): picky.lua:1: no good");
  assert_non_null(strstr(error.traceback, "picky.lua"));
  assert_true(next() && next());
  assert_false(next());
}

static void skips_a_bad_sample_and_says_so(void **state) {
  (void)state;
  START(.recipe_source = fails_on_the_third, .batch_size = SAMPLES, .skip_bad_samples = true);
  assert_true(next());
  const mdog_value *report = mdog_loader_report(loader);
  assert_non_null(strstr(mdog_get_string(mdog_at(mdog_field(report, "skipped"), 0)), "night_3.jpg"));
  assert_int_not_equal(((int64_t *)tensor_of(mdog_field(report, "indices")).data)[2], 2);
  assert_int_equal(tensor_of(value_at(0)).shape[0], SAMPLES);
}

static void gives_both_recipes_their_parameters(void **state) {
  (void)state;
  mdog_sample *size = mdog_sample_new(NULL), *more = mdog_sample_new(NULL);
  mdog_add_integer(size, "size", 10);
  mdog_add_integer(more, "padding", 3);
  START(.recipe = "classify", .parameters = size, .batch_size = 2, .batch_parameters = more,
        .batch_recipe_source = PRELUDE "local p = md.parameters { padding = 0 } "
                                       "return function(images) return F.pad(images, p.padding) end");
  mdog_sample_free(size);
  mdog_sample_free(more);
  assert_true(next());
  assert_memory_equal(tensor_of(value_at(0)).shape, ((int64_t[]){2, 3, 16, 16}), 4 * sizeof(int64_t));
}

static void refuses_what_makes_no_sense(void **state) {
  (void)state;
#define REFUSES(expected, piece, ...) FAILS(try_to_start((mdog_loader_options){__VA_ARGS__}), expected, piece)
  REFUSES(MDOG_ERROR_IO, "nowhere", .dataset = "nowhere");
  REFUSES(MDOG_ERROR_IO, "Did you mean \"classify\"", .recipe = "clasify");
  REFUSES(MDOG_ERROR_SCRIPT, "must return", .batch_recipe_source = "return 1");
  REFUSES(MDOG_ERROR_ARGUMENT, "batch_size", .batch_size = -1);
  REFUSES(MDOG_ERROR_ARGUMENT, "rank", .rank = 2, .world_size = 2);
  REFUSES(MDOG_ERROR_ARGUMENT, "workers", .workers = INT64_C(1) << 32);
  REFUSES(MDOG_ERROR_ARGUMENT, "drop_last", .batch_size = SAMPLES + 1, .drop_last = true);
  REFUSES(MDOG_ERROR_ARGUMENT, "collation", .collation = (mdog_collation)3);
  REFUSES(MDOG_ERROR_ARGUMENT, "cache must be a size", .cache_bytes = -1);
  REFUSES(MDOG_ERROR_ARGUMENT, "from 1 to", .settings = (const char *[]){"cache=8G", "batch_size=0", NULL});
  REFUSES(MDOG_ERROR_ARGUMENT, "\"batch=2\" is not", .settings = (const char *[]){"batch=2", NULL});
  REFUSES(MDOG_ERROR_ARGUMENT, "unknown device", .device = "abacus");
  FAILS(mdog_loader_new(NULL, &loader, &error), MDOG_ERROR_ARGUMENT, "needs a dataset and a recipe");
  assert_null(loader);
}

static void keeps_its_workers_in_the_sandbox(void **state) {
  (void)state;
  mdog_options options = {sizeof options, .sandbox = true, .time_limit = 1};
  START(.worker_options = &options, .workers = 1, .prefetch = 1,
        .recipe_source = PRELUDE "return function(image) local index = md.context().index "
                                 "if index == 1 then md.loader('examples/shapes/images', 'classify') end "
                                 "while index == 2 do end return F.resize(image, {4, 4}) end");
  mdog_loader_event event;
  FAILS(mdog_loader_next(loader, INFINITY, batch, &event, &error), MDOG_ERROR_IO,
        "not available in the sandbox");
  FAILS(mdog_loader_next(loader, INFINITY, batch, &event, &error), MDOG_ERROR_INTERRUPTED, "time limit");
  assert_true(next());
}

static void refuses_to_work_after_a_fork(void **state) {
  (void)state;
  START(.batch_size = 2);
  pid_t child = fork();
  if (child == 0) {
    mdog_loader_event event;
    mdog_status status = mdog_loader_next(loader, INFINITY, batch, &event, &error);
    _exit(status == MDOG_ERROR_ARGUMENT && strstr(error.message, "fork") ? 0 : 1);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static void frees_nothing_of_the_parent_after_a_fork(void **state) {
  (void)state;
  static ledger book;
  mdog_options options = {sizeof options, .allocator = counting, .allocator_user = &book};
  DLManagedTensor *kept;
  START(.worker_options = &options);
  assert_true(next());
  OK(mdog_get_dlpack(batch, value_at(0), &kept, &error));
  START(.worker_options = &options); // so that deleting `kept` frees its whole heap
  assert_true(next());
  pid_t child = fork();
  if (child == 0) {
    long held = book.held;
    kept->deleter(kept);
    mdog_loader_free(loader);
    _exit(book.held != held);
  }
  int status;
  assert_int_equal(waitpid(child, &status, 0), child);
  kept->deleter(kept);
  assert_int_equal(status, 0);
}

static long bytes_held_with_cache(int64_t budget) {
  static ledger book; // a failure leaves the loader to the teardown
  mdog_options options = {sizeof options, .allocator = counting, .allocator_user = &book};
  START(.worker_options = &options, .workers = 1, .prefetch = 1, .cache_bytes = budget,
        .recipe_source = "return function() collectgarbage() return 1 end");
  hash_epochs(2);
  OK(mdog_loader_set_epoch(loader, 0, &error)); // which waits for the worker
  long held = book.held;
  finish(NULL);
  return held;
}

static void keeps_its_cache_within_the_budget(void **state) {
  (void)state;
  enum { DECODER_BYTES = 128 << 10 }; // about half of a picture
  long none = bytes_held_with_cache(1), all = bytes_held_with_cache(INT64_C(1) << 30) - none;
  long half = bytes_held_with_cache(all / 2) - none;
  assert_in_range(half, all / 4, all / 2 + DECODER_BYTES);
}

static void pools_the_memory_of_a_batch_recipe_among_its_workers(void **state) {
  (void)state;
  enum { WORKERS = 8, BATCH_BYTES = 16 << 20 };
  static ledger book;
  mdog_options options = {sizeof options, .allocator = counting, .allocator_user = &book};
  START(.worker_options = &options, .workers = WORKERS, .prefetch = 1, .batch_size = SAMPLES,
        .batch_recipe_source =
            PRELUDE "return function() return md.zeros({ 4 << 20 }, { dtype = 'float32' }) end");
  for (int epoch = 0; epoch < 30; epoch++) assert_true(next() && !next());
  assert_in_range(book.held, 0, 4 * BATCH_BYTES);
}

static void follows_the_order_of_a_sampler(void **state) {
  (void)state;
  START(.has_sampler = true, .batch_size = 2, .channels_last = true);
  mdog_loader_event event;
  FAILS(mdog_loader_next(loader, 0, batch, &event, &error), MDOG_ERROR_ARGUMENT, "no order");
  FAILS(mdog_loader_set_order(loader, (int64_t[]){SAMPLES}, 1, false, &error), MDOG_ERROR_ARGUMENT,
        "past the last");
  const int64_t order[] = {7, 0, 7, 3, 5};
  for (int64_t count = 5; count >= 0; count--) {
    assert_true(mdog_loader_needs_order(loader));
    OK(mdog_loader_set_order(loader, order, count, false, &error));
    assert_int_equal(mdog_loader_length(loader), mdog_loader_length_for(loader, count, false));
    for (int64_t first = 0; first < count; first += 2) {
      OK(mdog_loader_next(loader, INFINITY, batch, &event, &error));
      mdog_tensor indices = {sizeof indices}, images = {sizeof images};
      assert_true(mdog_get_tensor(mdog_field(mdog_loader_report(loader), "indices"), &indices));
      assert_int_equal(indices.shape[0], count - first > 1 ? 2 : 1);
      assert_memory_equal(indices.data, order + first, (size_t)indices.shape[0] * sizeof *order);
      assert_true(mdog_get_tensor(mdog_at(mdog_values(batch), 0), &images) && images.strides[1] == 1);
    }
    OK(mdog_loader_next(loader, INFINITY, batch, &event, &error));
    assert_int_equal(event, MDOG_END_OF_EPOCH);
  }
}

static void stops_allocating_once_its_pools_are_full(void **state) {
  (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  SKIP("build: AddressSanitizer has no pools, and ThreadSanitizer is too slow");
#endif
  enum { WARM_UP = 600, EPOCHS = 150 }; // Lua's memory peaks at its first major collection
  static ledger book;                   // a failure leaves the loader to the teardown
  mdog_options options = {sizeof options, .allocator = counting, .allocator_user = &book};
  START(.worker_options = &options, .workers = 1, .batch_size = 4, .shuffle = true);
  hash_epochs(WARM_UP);
  long requests = book.requests, held = book.held;
  hash_epochs(EPOCHS);
  // A rare crop can still need a larger block than any before it.
  assert_in_range(book.requests - requests, 0, EPOCHS * SAMPLES / 4);
  assert_in_range(book.held, 0, held + held / 10);
  finish(NULL);
}

int main(void) {
#define TEST(name) cmocka_unit_test_teardown(name, finish)
  const struct CMUnitTest tests[] = {
      TEST(gives_the_same_bytes_for_any_number_of_workers),
      TEST(describes_its_data_set_and_its_batches),
      TEST(resumes_within_an_epoch),
      TEST(seeks_while_its_workers_are_busy),
      TEST(times_out_and_can_be_left_while_a_recipe_hangs),
      TEST(lends_a_batch_without_a_copy_for_as_long_as_it_is_held),
      TEST(passes_a_batch_that_fails),
      TEST(skips_a_bad_sample_and_says_so),
      TEST(gives_both_recipes_their_parameters),
      TEST(refuses_what_makes_no_sense),
      TEST(keeps_its_workers_in_the_sandbox),
      TEST(refuses_to_work_after_a_fork),
      TEST(frees_nothing_of_the_parent_after_a_fork),
      TEST(keeps_its_cache_within_the_budget),
      TEST(pools_the_memory_of_a_batch_recipe_among_its_workers),
      TEST(follows_the_order_of_a_sampler),
      TEST(stops_allocating_once_its_pools_are_full),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
