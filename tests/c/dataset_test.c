// Fails each allocation in turn while a data set of each format is opened, read and written again.
#include "runtime/data/writer.h"
#include "runtime/text/paths.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MOST_OPEN_FOLDERS = 16 };

typedef struct ledger {
  long asked;
  long refused; // the one to refuse; 0 for none
  long outstanding;
} ledger;

static void *allocate(void *user, void *block, size_t old_size, size_t new_size) {
  (void)old_size;
  ledger *counts = user;
  if (new_size == 0) {
    counts->outstanding -= block != NULL;
    free(block);
    return NULL;
  }
  if (++counts->asked == counts->refused) return NULL;
  counts->outstanding += block == NULL;
  return realloc(block, new_size);
}

static md_status give_once(md_context *context, void *user, const void **bytes, size_t *size) {
  (void)context;
  const md_buffer **record = user;
  *bytes = *record ? (*record)->data : NULL;
  *size = *record ? (*record)->size : 0;
  *record = NULL;
  return MD_OK;
}

// Writes the first sample, and gives the fingerprint of what was written.
static md_status convert(ledger *counts, const char *input, const char *output, const char *format,
                         uint64_t *fingerprint) {
  md_context context;
  MD_TRY(md_context_init(&context, &(md_heap_options){allocate, counts, .unpooled = true}));
  md_dataset *source = NULL, *written = NULL;
  md_writer *writer = NULL;
  md_buffer *record = NULL;
  md_value call = {0};
  md_status status = md_dataset_open(&context, input, NULL, &source);
  if (status == MD_OK)
    status = md_writer_open(&context, source, &(md_writer_options){output, format}, &writer);
  if (status == MD_OK) status = md_dataset_sample(&context, source, 0, NULL, &call);
  if (status == MD_OK) status = md_writer_write(&context, writer, 0, 0, &call, &record);
  const md_buffer *unread = record;
  if (status == MD_OK)
    status = md_writer_finish(&context, writer, &(md_record_source){give_once, NULL, &unread});
  counts->refused = counts->asked < counts->refused ? 0 : counts->refused;
  if (status == MD_OK) {
    assert_int_equal(MD_OK, md_dataset_open(&context, output, NULL, &written));
    *fingerprint = md_dataset_describe(written)->fingerprint;
  }
  md_value_release(&call);
  md_buffer_release(record);
  md_writer_close(writer);
  md_dataset_release(written);
  md_dataset_release(source);
  md_context_release(&context);
  assert_int_equal(0, counts->outstanding);
  return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(path);
}

static void remove_tree(const char *path) {
  nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void survives_each_failure(void **state) {
  const char *format = *state;
  md_path folder = md_path_join(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "moondog-test-XXXXXX");
  assert_non_null(mkdtemp(folder.text));
  md_path input = md_path_join(folder.text, "in"), output = md_path_join(folder.text, "out");
  uint64_t expected = 0, found = 0;
  assert_int_equal(MD_OK, convert(&(ledger){0}, "examples/shapes", input.text, format, &expected));
  long failures = 0;
  ledger counts;
  for (long number = 1; number == 1 || counts.refused > 0; number++) {
    counts = (ledger){.refused = number};
    md_status status = convert(&counts, input.text, output.text, format, &found);
    if (status == MD_OK) assert_int_equal(expected, found);
    else assert_int_equal(MD_ERROR_MEMORY, status);
    failures += status != MD_OK;
    remove_tree(output.text);
  }
  assert_true(failures > 0);
  remove_tree(folder.text);
}

#define FORMAT(name)                                                                                         \
  { name, survives_each_failure, .initial_state = (name) }

int main(void) {
  const struct CMUnitTest tests[] = {FORMAT("images"), FORMAT("masks"), FORMAT("coco"),
                                     FORMAT("yolo"),   FORMAT("voc"),   FORMAT("webdataset")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
