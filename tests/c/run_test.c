// Fails allocations in turn through two shards and their merge. Each failure names memory and leaks nothing,
// and carrying on afterwards gives the bytes of a run that was never disturbed.
#include "bindings/engine/runs/run.h"
#include "runtime/core/file.h"
#include "runtime/text/paths.h"

#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <cmocka.h>
// clang-format on

#define INPUT "examples/shapes"

enum { SHARDS = 2, STRIDE = 29, MOST_OPEN_FOLDERS = 8 };

static _Atomic long asked, refused, outstanding;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size) {
  (void)user, (void)old_size;
  if (new_size == 0) {
    outstanding -= block != NULL;
    free(block);
    return NULL;
  }
  if (++asked == refused) return NULL;
  outstanding += block == NULL;
  return realloc(block, new_size);
}

static void ignore_progress(void *user, int64_t done, int64_t total) { (void)user, (void)done, (void)total; }
static void ignore_warning(void *user, const char *message) { (void)user, (void)message; }

// Step 1 and 2 are the shards, and step 3 is the merge. Only the caller's thread runs short: a worker's
// failures are those of a loader.
static md_status take_step(md_dataset *dataset, const char *folder, int step) {
  static const char recipe[] = "return require 'moondog'.transforms.CenterCrop(8)";
  md_context context;
  if (md_context_init(&context, &(md_heap_options){allocate, .unpooled = true}) != MD_OK)
    return MD_ERROR_MEMORY;
  md_run_target target = {folder, .progress = ignore_progress, .warn = ignore_warning};
  md_run_options run = {{dataset, {"recipe", recipe, strlen(recipe)}, .workers = 1},
                        INPUT,
                        .target = target,
                        .resume = true,
                        .shard = step,
                        .shards = SHARDS};
  md_run_tally tally;
  md_failure failure;
  md_status status = step <= SHARDS
                         ? md_run(&context, &run, &tally, &failure)
                         : md_merge(&context, &(md_merge_options){&folder, 1, .target = target}, &tally);
  md_context_release(&context);
  assert_int_equal(outstanding, 0);
  const char *message = step <= SHARDS ? failure.message : context.message;
  if (status != MD_OK && (status != MD_ERROR_MEMORY || !strstr(message, "memory")))
    fail_msg("step %d, refusing allocation %ld: %s", step, (long)refused, message);
  return status;
}

static md_context plain;
static uint64_t digest;
static long most_asked; // by any step

static int digest_and_remove(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)place;
  md_buffer *bytes = NULL;
  if (kind == FTW_F) {
    assert_int_equal(md_file_read(&plain, path, INT32_MAX, &bytes), MD_OK);
    uLong name = crc32_z(0, (const Bytef *)path, strlen(path));
    digest += crc32_z(name, (const Bytef *)bytes->data, bytes->size);
  }
  md_buffer_release(bytes);
  return remove(path);
}

// Refuses allocation `number` of each step, unless that is 0. Gives the digest of what was written.
static uint64_t write_disturbed(md_dataset *dataset, const char *folder, long number, int *failures) {
  for (int step = 1; step <= SHARDS + 1; step++) {
    asked = 0;
    refused = number;
    md_status status = take_step(dataset, folder, step);
    refused = 0;
    if (asked > most_asked) most_asked = asked;
    *failures += status != MD_OK;
    if (status != MD_OK) assert_int_equal(take_step(dataset, folder, step), MD_OK);
  }
  digest = 0;
  assert_int_equal(nftw(folder, digest_and_remove, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS), 0);
  return digest;
}

// Every one with --all, and else every few.
static void test_any_allocation_may_fail(void **stride) {
  const char *temporary = getenv("TMPDIR");
  md_path folder = md_path_join(temporary ? temporary : "/tmp", "moondog-XXXXXX");
  assert_non_null(mkdtemp(folder.text));
  md_dataset *dataset;
  assert_int_equal(md_context_init(&plain, NULL), MD_OK);
  assert_int_equal(md_dataset_open(&plain, INPUT, NULL, &dataset), MD_OK);
  int failures = 0;
  uint64_t expected = write_disturbed(dataset, folder.text, 0, &failures);
  for (long number = 1; number <= most_asked; number += *(const int *)*stride)
    assert_int_equal(write_disturbed(dataset, folder.text, number, &failures), expected);
  assert_true(failures > 20);
  md_dataset_release(dataset);
  md_context_release(&plain);
}

int main(int count, char **words) {
  int stride = count > 1 && strcmp(words[1], "--all") == 0 ? 1 : STRIDE;
  const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(test_any_allocation_may_fail, &stride)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
