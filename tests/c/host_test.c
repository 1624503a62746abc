// moondog.h, as a host uses it.
#include "bindings/host/moondog.h"
#include "tests/c/public.h"

#include <dlpack/dlpack.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <cmocka.h>

enum { SIDE = 256 };

static mdog_error error;
static mdog_runtime *runtime;
static mdog_sample *sample;
static uint8_t frame[SIDE][SIDE][3];

typedef struct ledger {
  size_t held, largest;
  long requests, refused; // the request of that number fails
} ledger;

static void *counting(void *user, void *block, size_t old_size, size_t new_size) {
  ledger *book = user;
  if (new_size > old_size && ++book->requests == book->refused) return NULL;
  book->held += new_size - old_size;
  if (new_size > book->largest) book->largest = new_size;
  if (new_size > 0) return realloc(block, new_size);
  free(block);
  return NULL;
}

static int finish(void **state) {
  (void)state;
  mdog_runtime_free(runtime);
  mdog_sample_free(sample);
  runtime = NULL;
  sample = NULL;
  return 0;
}

static void start(mdog_options options, const char *source) {
  finish(NULL);
  options.struct_size = sizeof options;
  OK(mdog_runtime_new(&options, &runtime, &error));
  sample = mdog_sample_new(runtime);
  if (source) OK(mdog_load_string(runtime, source, "test.lua", &error));
  for (size_t i = 0; i < sizeof frame; i++) ((uint8_t *)frame)[i] = (uint8_t)(i * 7 + i / 768);
}

static void add(const char *key, mdog_tensor tensor) { mdog_add_tensor(sample, key, &tensor); }
static const mdog_value *result(size_t position) { return mdog_at(mdog_values(sample), position); }

static mdog_tensor tensor_of(const mdog_value *value) {
  mdog_tensor tensor = {sizeof tensor};
  assert_true(mdog_get_tensor(value, &tensor));
  return tensor;
}

static uint8_t pixel(mdog_tensor image, int c, int y, int x) {
  return ((uint8_t *)image.data)[c * image.strides[0] + y * image.strides[1] + x * image.strides[2]];
}

static mdog_status call_with(int64_t number) {
  mdog_sample_clear(sample);
  mdog_add_integer(sample, NULL, number);
  return mdog_call(runtime, sample, NULL, &error);
}

static mdog_status call_on_frame(const mdog_call_options *options) {
  mdog_sample_clear(sample);
  add(NULL, mdog_image(frame, MDOG_RGB, SIDE, SIDE, 0));
  return mdog_call(runtime, sample, options, &error);
}

#define TEST(name) static void name(void **state __attribute__((unused)))

TEST(the_header_has_the_version_of_the_library) {
  char version[32];
  snprintf(version, sizeof version, "%d.%d.%d", MDOG_VERSION_MAJOR, MDOG_VERSION_MINOR, MDOG_VERSION_PATCH);
  assert_string_equal(version, mdog_version());
}

TEST(values_of_every_kind_come_back) {
  start((mdog_options){0}, "return function(...) return ... end");
  mdog_add_nil(sample, NULL);
  mdog_add_string(sample, NULL, "a\0b", 3);
  mdog_open_table(sample, NULL);
  mdog_add_boolean(sample, "flag", true);
  mdog_add_number(sample, NULL, 0.5);
  mdog_next_index(sample, -4);
  mdog_add_integer(sample, NULL, INT64_MAX);
  mdog_add_integer(sample, NULL, 2);
  mdog_close_table(sample);
  mdog_add_nil(sample, NULL);
  OK(mdog_call(runtime, sample, NULL, &error));
  assert_int_equal(mdog_length(mdog_values(sample)), 4);
  assert_int_equal(mdog_kind_of(result(0)), MDOG_NIL);
  assert_memory_equal(mdog_get_string(result(1)), "a\0b", 4);
  assert_true(mdog_get_boolean(mdog_field(result(2), "flag")));
  assert_true(mdog_get_number(mdog_at(result(2), 0)) == 0.5 && mdog_get_number(mdog_at(result(2), 1)) == 2);
  assert_true(mdog_get_integer(mdog_key_at(result(2), 2)) == -4);
  assert_true(mdog_get_integer(mdog_at(result(2), 2)) == INT64_MAX);
  assert_null(mdog_field(mdog_at(result(9), 3), "missing"));
}

TEST(key_points_and_polygons_keep_their_details) {
  start((mdog_options){0}, PRELUDE "return T.RandomHorizontalFlip { p = 1 }");
  mdog_tensor points = mdog_array((float[]){1, 1, 2, 2, 3, 3}, MDOG_FLOAT32, 2, (int64_t[]){3, 2});
  points.canvas_height = points.canvas_width = 10;
  mdog_tensor polygons = points;
  points.type = MDOG_KEYPOINTS;
  points.flip_pairs = (int32_t[]){0, 2};
  points.flip_pair_count = 1;
  polygons.type = MDOG_POLYGONS;
  polygons.object_starts = (int32_t[]){0, 0, 1};
  polygons.ring_starts = (int32_t[]){0, 3};
  polygons.object_count = 2;
  add(NULL, points);
  add(NULL, polygons);
  OK(mdog_call(runtime, sample, NULL, &error));
  assert_memory_equal(tensor_of(result(0)).data, ((float[]){7, 3, 8, 2, 9, 1}), 6 * sizeof(float));
  assert_int_equal(tensor_of(result(0)).flip_pairs[1], 2);
  assert_int_equal(tensor_of(result(1)).object_count, 2);
  assert_memory_equal(tensor_of(result(1)).object_starts, polygons.object_starts, 3 * sizeof(int32_t));
  polygons.ring_starts = (int32_t[]){0, 4};
  add(NULL, polygons);
  FAILS(mdog_sample_check(sample, &error), MDOG_ERROR_ARGUMENT, "ring_starts");
}

TEST(every_layout_is_read_and_written) {
  start((mdog_options){0}, PRELUDE "return F.horizontal_flip");
  enum { HEIGHT = 9, WIDTH = 41, PITCH = 200 };
  for (int from = MDOG_RGB; from <= MDOG_BGR_PLANAR; from++) {
    for (int to = MDOG_RGB; to <= MDOG_BGR_PLANAR; to++) {
      if ((from == MDOG_GRAY) != (to == MDOG_GRAY)) continue;
      uint8_t target[3 * HEIGHT * PITCH] = {0};
      mdog_tensor in = mdog_image(frame, from, HEIGHT, WIDTH, PITCH);
      mdog_tensor out = mdog_image(target, to, HEIGHT, WIDTH, from == to ? 0 : PITCH);
      mdog_sample_clear(sample);
      add(NULL, in);
      OK(mdog_call(runtime, sample, &(mdog_call_options){sizeof(mdog_call_options), .output = &out}, &error));
      assert_ptr_equal(tensor_of(result(0)).data, out.data);
      for (int i = 0; i < in.shape[0] * HEIGHT * WIDTH; i++) {
        int c = i / (HEIGHT * WIDTH), y = i / WIDTH % HEIGHT, x = i % WIDTH;
        assert_int_equal(pixel(out, c, y, x), pixel(in, c, y, WIDTH - 1 - x));
      }
    }
  }
  assert_int_equal(pixel(mdog_image(frame, MDOG_BGR, SIDE, SIDE, 0), 0, 1, 2), frame[1][2][2]);
}

TEST(lent_pixels_and_the_output_are_not_copied) {
  ledger book = {0};
  start((mdog_options){.allocator = counting, .allocator_user = &book},
        PRELUDE "return T.Compose { T.RandomHorizontalFlip { p = 1 }, function(image) return image end }");
  static uint8_t target[sizeof frame];
  mdog_tensor out = mdog_image(target, MDOG_RGB_PLANAR, SIDE, SIDE, 0);
  book.largest = 0;
  for (int i = 0; i < 5; i++)
    OK(call_on_frame(&(mdog_call_options){sizeof(mdog_call_options), .output = &out}));
  assert_in_range(book.largest, 1, sizeof frame - 1);
  finish(NULL);
  assert_int_equal(book.held, 0);
}

TEST(the_output_may_be_the_input_and_must_fit) {
  start((mdog_options){0}, PRELUDE "return F.vertical_flip");
  uint8_t corner = frame[SIDE - 1][0][1], first = frame[0][0][1];
  mdog_tensor out = mdog_image(frame, MDOG_RGB, SIDE, SIDE, 0);
  mdog_call_options options = {sizeof options, .output = &out};
  OK(call_on_frame(&options));
  assert_true(frame[0][0][1] == corner && frame[SIDE - 1][0][1] == first);
  out.shape[1] = 5;
  FAILS(call_on_frame(&options), MDOG_ERROR_ARGUMENT,
        "gave Image uint8 3x256x256, and the output is uint8 3x5x256");
}

TEST(lent_memory_is_neither_written_nor_read_later) {
  start((mdog_options){0}, PRELUDE
        "local kept return function(image) local last = kept "
        "kept = F.horizontal_flip(image) F.erase(image, 0, 0, 9, 256, 1, true) return last, image end");
  uint8_t before = frame[3][SIDE - 1][2];
  OK(call_on_frame(NULL));
  assert_true(frame[3][SIDE - 1][2] == before && pixel(tensor_of(result(1)), 2, 3, 0) == 1);
  memset(frame, 0, sizeof frame);
  OK(call_on_frame(NULL));
  assert_int_equal(pixel(tensor_of(result(0)), 2, 3, 0), before);
}

static void count_deletion(DLManagedTensor *managed) { ++*(int *)managed->manager_ctx; }

TEST(dlpack_goes_both_ways_and_outlives_the_runtime) {
  start((mdog_options){0}, PRELUDE "return F.horizontal_flip");
  int deletions = 0;
  DLManagedTensor in = {
      {frame, {kDLCPU}, 3, {kDLUInt, 8, 1}, (int64_t[]){3, 2, 4}, (int64_t[]){1, 768, 3}, 3},
      &deletions,
      count_deletion};
  mdog_add_dlpack(sample, NULL, &in, &(mdog_tensor){sizeof(mdog_tensor), .type = MDOG_IMAGE});
  OK(mdog_call(runtime, sample, NULL, &error));
  assert_int_equal(deletions, 1);
  DLManagedTensor *out;
  void *data = tensor_of(result(0)).data;
  OK(mdog_get_dlpack(sample, result(0), &out, &error));
  in.dl_tensor.dtype.code = kDLInt;
  mdog_add_dlpack(sample, NULL, &in, NULL);
  FAILS(mdog_sample_check(sample, &error), MDOG_ERROR_ARGUMENT, "no dtype");
  assert_int_equal(deletions, 2);
  finish(NULL);
  assert_ptr_equal(out->dl_tensor.data, data);
  assert_int_equal(((uint8_t *)data)[8 + 4], frame[1][4][1]);
  out->deleter(out);
}

static mdog_status step(void *user, mdog_sample *arguments, mdog_sample *results, mdog_error *failure) {
  int64_t number = mdog_get_integer(mdog_at(mdog_values(arguments), 0));
  if (number < 0) return mdog_load_string(runtime, "return print", NULL, failure);
  if (number == 0) return MDOG_OK;
  int64_t local[] = {number, *(int *)user};
  mdog_tensor tensor = mdog_labels(local, 2);
  mdog_add_tensor(results, NULL, &tensor);
  memset(local, 0, sizeof local);
  return MDOG_OK;
}

TEST(recipes_call_the_steps_of_the_host) {
  start((mdog_options){.sandbox = true}, NULL);
  FAILS(mdog_load_string(runtime, "return host.pair", NULL, &error), MDOG_ERROR_SCRIPT,
        "host.pair does not exist");
  int nine = 9;
  OK(mdog_register_step(runtime, "pair", step, &nine, &error));
  OK(mdog_load_string(runtime, PRELUDE "return T.Compose { host.pair }", NULL, &error));
  OK(call_with(4));
  assert_memory_equal(tensor_of(result(0)).data, ((int64_t[]){4, 9}), 16);
  OK(call_with(0));
  assert_int_equal(mdog_kind_of(result(0)), MDOG_INTEGER);
  FAILS(call_with(-1), MDOG_ERROR_SCRIPT, "host.pair: a step cannot use the runtime");
}

TEST(a_broken_reload_or_parameter_changes_nothing) {
  start((mdog_options){0}, PRELUDE "local p = md.parameters { add = 1 } calls = 0 "
                                   "return function(x) calls = calls + 1 return x + p.add, calls end");
  mdog_add_integer(sample, "add", 10);
  OK(mdog_set_parameters(runtime, sample, &error));
  OK(call_with(1));
  FAILS(mdog_load_string(runtime, "calls = 50 error('no')", "new.lua", &error), MDOG_ERROR_SCRIPT,
        "new.lua:1: no");
  assert_non_null(strstr(error.traceback, "new.lua:1: in"));
  FAILS(mdog_load_file(runtime, "no/such.lua", &error), MDOG_ERROR_IO, "no/such.lua");
  mdog_sample_clear(sample);
  mdog_add_integer(sample, "ad", 3);
  FAILS(mdog_set_parameters(runtime, sample, &error), MDOG_ERROR_SCRIPT, "Did you mean \"add\"");
  OK(call_with(1));
  assert_true(mdog_get_integer(result(0)) == 11 && mdog_get_integer(result(1)) == 2);
  mdog_sample_clear(sample);
  mdog_add_nil(sample, "add");
  OK(mdog_set_parameters(runtime, sample, &error));
  OK(mdog_load_string(runtime, "return function(x) return -x end", NULL, &error));
  OK(call_with(1));
  assert_true(mdog_get_integer(result(0)) == -1);
}

static int64_t draw(uint64_t seed, uint64_t index) {
  OK(call_on_frame(&(mdog_call_options){sizeof(mdog_call_options), true, seed, .index = index}));
  return mdog_get_integer(result(0));
}

TEST(a_seeded_call_repeats) {
  start((mdog_options){0}, "return function() return math.random(0) end");
  int64_t first = draw(1, 5);
  assert_true(draw(2, 5) != first && draw(1, 6) != first && draw(1, 5) == first);
}

TEST(the_runtime_works_after_every_kind_of_stop) {
  start((mdog_options){.sandbox = true, .memory_budget = 8 << 20, .time_limit = 2},
        "return function(x) while x == 1 do pcall(function() while true do end end) end "
        "while x == 2 do hoard = { hoard, ('x'):rep(500):rep(500) } end "
        "if x == 3 then local function f() return f() + 1 end f() end return x, #('y'):rep(1000):rep(1000) "
        "end");
  FAILS(call_with(1), MDOG_ERROR_INTERRUPTED, "past the time limit");
  OK(call_with(0));
  FAILS(call_with(2), MDOG_ERROR_MEMORY, "not enough memory");
  OK(call_with(0));
  assert_int_not_equal(call_with(3), MDOG_OK);
  OK(call_with(0));
  assert_in_range(mdog_memory_used(runtime), 1, 8 << 20);
  FAILS(mdog_load_string(runtime, "while true do end", NULL, &error), MDOG_ERROR_INTERRUPTED, "time limit");
  OK(call_with(0));
}

static void *cancel_until(void *done) {
  for (; !atomic_load((atomic_bool *)done); usleep(2000)) mdog_cancel(runtime);
  return NULL;
}

TEST(another_thread_cancels_lua_and_kernels) {
  start((mdog_options){0},
        PRELUDE "return function(x) while x == 1 do end if md.type(x) then for _ = 1, 4 do "
                "x = F.resize(F.resize(x, { 40000, 40000 }), { 256, 256 }) end end return x end");
  atomic_bool done = false;
  pthread_t thread;
  pthread_create(&thread, NULL, cancel_until, &done);
  FAILS(call_with(1), MDOG_ERROR_INTERRUPTED, "cancelled");
  FAILS(call_on_frame(NULL), MDOG_ERROR_INTERRUPTED, "cancelled");
  done = true;
  pthread_join(thread, NULL);
  OK(call_with(0));
}

TEST(another_thread_cancels_a_formula) {
  start((mdog_options){0},
        PRELUDE "local x = md.coordinates(md.zeros { 1, 1 }:expand { 1, 50000000 }):double() "
                "for _ = 1, 300 do x = x:cos() end x = x:byte() "
                "return function(n) return n == 1 and x:max() or n end");
  atomic_bool done = false;
  pthread_t thread;
  pthread_create(&thread, NULL, cancel_until, &done);
  FAILS(call_with(1), MDOG_ERROR_INTERRUPTED, "cancelled");
  done = true;
  pthread_join(thread, NULL);
  OK(call_with(0));
}

static void keep_line(void *user, const char *line) { snprintf(user, 32, "%s", line); }

TEST(a_recipe_prints_to_the_log_and_cannot_exit) {
  char line[32] = "";
  start((mdog_options){.log = keep_line, .log_user = line},
        "return function(x) print('x', x) os.exit(3) end");
  FAILS(call_with(2), MDOG_ERROR_SCRIPT, "cannot end its host");
  assert_string_equal(line, "x\t2");
}

TEST(structs_may_be_older_or_newer) {
  struct {
    mdog_options options;
    int64_t future;
  } newer = {{sizeof newer}};
  OK(mdog_runtime_new(&newer.options, &runtime, &error));
  finish(NULL);
  newer.future = 1;
  FAILS(mdog_runtime_new(&newer.options, &runtime, &error), MDOG_ERROR_ARGUMENT, "does not have");
  FAILS(mdog_runtime_new(&(mdog_options){0}, &runtime, &error), MDOG_ERROR_ARGUMENT, "struct_size");
  OK(mdog_runtime_new(&(mdog_options){offsetof(mdog_options, time_limit), .time_limit = -1}, &runtime,
                      &error));
}

TEST(mistakes_of_the_host_are_errors) {
  start((mdog_options){.max_sample_depth = 2}, NULL);
  FAILS(call_with(1), MDOG_ERROR_ARGUMENT, "no recipe");
  FAILS(mdog_call(runtime, NULL, NULL, &error), MDOG_ERROR_MEMORY, "NULL");
  FAILS(mdog_call(NULL, sample, NULL, &error), MDOG_ERROR_ARGUMENT, "NULL");
  const struct {
    mdog_tensor tensor;
    const char *piece;
  } cases[] = {
      {mdog_image(NULL, MDOG_BGR, 2, 2, 0), "data is NULL"},
      {mdog_image(frame, MDOG_RGB, -2, 2, 0), "negative"},
      {mdog_image(frame, MDOG_RGB, 3, 2, PTRDIFF_MAX), "past all memory"},
      {mdog_boxes((float[4]){0}, 1, 0, 5), "canvas"},
      {mdog_array(&frame[0][0][1], MDOG_FLOAT32, 0, NULL), "multiples"},
      {mdog_array(frame, (mdog_dtype)9, 0, NULL), "dtype"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    add(NULL, cases[i].tensor);
    FAILS(mdog_call(runtime, sample, NULL, &error), MDOG_ERROR_ARGUMENT, cases[i].piece);
  }
  mdog_open_table(sample, NULL);
  FAILS(mdog_sample_check(sample, &error), MDOG_ERROR_ARGUMENT, "not closed");
  for (int i = 0; i < 2; i++) mdog_open_table(sample, NULL);
  FAILS(mdog_call(runtime, sample, NULL, &error), MDOG_ERROR_LIMIT, "sample_depth");
  mdog_add_integer(sample, "named", 1);
  FAILS(mdog_call(runtime, sample, NULL, &error), MDOG_ERROR_ARGUMENT, "no keys");
}

static mdog_status whole_life(ledger *book) {
  mdog_options options = {sizeof options, .sandbox = true, .allocator = counting, .allocator_user = book};
  mdog_status status = mdog_runtime_new(&options, &runtime, &error);
  if (status != MDOG_OK) return status;
  sample = mdog_sample_new(runtime);
  mdog_add_integer(sample, "size", 8);
  status = mdog_set_parameters(runtime, sample, &error);
  if (!status) status = mdog_register_step(runtime, "same", step, NULL, &error);
  const char *source = PRELUDE "return T.Compose { host.same, T.Resize(md.parameters { size = 4 }.size) }";
  if (!status) status = mdog_load_string(runtime, source, NULL, &error);
  if (!status) status = call_on_frame(NULL);
  finish(NULL);
  return status;
}

// Loading moondog's Lua makes most of the requests, so only some of those are tried.
TEST(a_refused_allocation_is_an_error_and_no_leak) {
  ledger all = {0};
  OK(whole_life(&all));
  for (long n = 1; n <= all.requests; n += n < 20 || n > all.requests - 150 ? 1 : 211) {
    ledger book = {.refused = n};
    mdog_status status = whole_life(&book);
    if (status != MDOG_OK && !strstr(error.message, "memory")) fail_msg("request %ld: %s", n, error.message);
    assert_int_equal(book.held, 0);
  }
}

TEST(tensors_that_are_collected_on_a_full_stack_are_freed) {
  static ledger book;
  start((mdog_options){.sandbox = true, .allocator = counting, .allocator_user = &book},
        PRELUDE "local held = md.zeros { 100 } "
                "local function descend() if not pcall(descend) then held = nil collectgarbage() end end "
                "descend() return print");
  finish(NULL);
  assert_int_equal(book.held, 0);
}

TEST(memory_stays_flat) {
  start((mdog_options){0}, PRELUDE "local last return function(image) last = { image.shape } "
                                   "return F.resize(image, { 8, 8 }) end");
  size_t early = 0;
  for (int i = 0; i < 4000; i++) {
    OK(call_on_frame(NULL));
    if (i < 2000 && mdog_memory_used(runtime) > early) early = mdog_memory_used(runtime);
    assert_in_range(mdog_memory_used(runtime), 1, 2 * early);
  }
}

int main(void) {
#define CASE(name) cmocka_unit_test_teardown(name, finish)
  const struct CMUnitTest tests[] = {
      CASE(the_header_has_the_version_of_the_library),
      CASE(values_of_every_kind_come_back),
      CASE(key_points_and_polygons_keep_their_details),
      CASE(every_layout_is_read_and_written),
      CASE(lent_pixels_and_the_output_are_not_copied),
      CASE(the_output_may_be_the_input_and_must_fit),
      CASE(lent_memory_is_neither_written_nor_read_later),
      CASE(dlpack_goes_both_ways_and_outlives_the_runtime),
      CASE(recipes_call_the_steps_of_the_host),
      CASE(a_broken_reload_or_parameter_changes_nothing),
      CASE(a_seeded_call_repeats),
      CASE(the_runtime_works_after_every_kind_of_stop),
      CASE(another_thread_cancels_lua_and_kernels),
      CASE(another_thread_cancels_a_formula),
      CASE(a_recipe_prints_to_the_log_and_cannot_exit),
      CASE(structs_may_be_older_or_newer),
      CASE(mistakes_of_the_host_are_errors),
      CASE(a_refused_allocation_is_an_error_and_no_leak),
      CASE(tensors_that_are_collected_on_a_full_stack_are_freed),
      CASE(memory_stays_flat),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
