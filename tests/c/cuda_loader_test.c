// A batch on a GPU leaves by DLPack. The GPU is the stand-in, whose memory the test can read.
#include "bindings/host/moondog.h"

#include <dlpack/dlpack.h>
#include <libgen.h>
#include <math.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ROWS = 4, SIDE = 16, BYTES = ROWS * 3 * SIDE * SIDE, PER_THREAD_STREAM = 2 };

static mdog_error error;

static void require(mdog_status status) {
  if (status != MDOG_OK) fail_msg("%s", error.message);
}

// The loader is gone by then.
static mdog_sample *first_batch(const char *device) {
  mdog_loader_options options = {sizeof options,
                                 .dataset = "examples/shapes/annotations/instances.json",
                                 .recipe_source =
                                     "return require('moondog').transforms.RandomResizedCrop(16)",
                                 .device = device,
                                 .batch_size = ROWS,
                                 .workers = 3};
  mdog_loader *loader;
  mdog_loader_event event;
  mdog_sample *batch = mdog_sample_new(NULL);
  require(mdog_loader_new(&options, &loader, &error));
  require(mdog_loader_next(loader, INFINITY, batch, &event, &error));
  mdog_loader_free(loader);
  return batch;
}

static const mdog_value *value_at(const mdog_sample *batch, size_t position) {
  return mdog_at(mdog_values(batch), position);
}

static void makes_the_consumer_wait_and_copies_nothing(void **state) {
  (void)state;
  mdog_sample *on_cpu = first_batch("cpu"), *on_gpu = first_batch("cuda:1");
  mdog_tensor expected = {sizeof expected}, described = {sizeof described};
  assert_true(mdog_get_tensor(value_at(on_cpu, 0), &expected) &&
              mdog_get_tensor(value_at(on_gpu, 0), &described));
  assert_true(described.data == NULL && described.type == MDOG_IMAGE);
  assert_int_equal(mdog_get_gpu(value_at(on_gpu, 0)), 1);
  assert_int_equal(mdog_get_gpu(mdog_at(mdog_field(value_at(on_gpu, 1), "boxes"), 0)), -1);

  DLManagedTensor *first, *second;
  require(mdog_get_dlpack_on(on_gpu, value_at(on_gpu, 0), PER_THREAD_STREAM, &first, &error));
  require(mdog_get_dlpack(on_gpu, value_at(on_gpu, 0), &second, &error));
  assert_ptr_equal(first->dl_tensor.data, second->dl_tensor.data);
  second->deleter(second);
  mdog_sample_free(on_gpu);

  const DLTensor *lent = &first->dl_tensor;
  assert_true(lent->device.device_type == kDLCUDA && lent->device.device_id == 1 && lent->dtype.bits == 8);
  assert_memory_equal(lent->shape, expected.shape, 4 * sizeof(int64_t));
  assert_memory_equal(lent->strides, expected.strides, 4 * sizeof(int64_t));
  ASAN_UNPOISON_MEMORY_REGION(lent->data, BYTES);
  assert_memory_equal(lent->data, expected.data, BYTES); // the stand-in runs only what is waited for
  first->deleter(first);
  mdog_sample_free(on_cpu);
}

static void *delete_tensor(void *managed) {
  ((DLManagedTensor *)managed)->deleter(managed);
  return NULL;
}

// The stand-in aborts if the other thread's own stream is waited for.
static void waits_for_the_consumers_own_stream_from_another_thread(void **state) {
  (void)state;
  mdog_sample *batch = first_batch("cuda");
  DLManagedTensor *lent;
  require(mdog_get_dlpack_on(batch, value_at(batch, 0), PER_THREAD_STREAM, &lent, &error));
  mdog_sample_free(batch);
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, delete_tensor, lent), 0);
  assert_int_equal(pthread_join(thread, NULL), 0);
}

int main(int count, char **words) {
  (void)count;
  char library[4096];
  snprintf(library, sizeof library, "%s/libcuda_stand_in.so", dirname(words[0]));
  setenv("MOONDOG_CUDA_LIBRARY", library, true);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(makes_the_consumer_wait_and_copies_nothing),
      cmocka_unit_test(waits_for_the_consumers_own_stream_from_another_thread)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
