// What the targets for data sets share: the input becomes a file beside a picture, and whatever opens is read
// and written again. Written in its own format, it must open without an error and with all its samples.
#ifndef MD_FUZZ_DATASET_H
#define MD_FUZZ_DATASET_H

#include "runtime/data/format.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { HEIGHT = 20, WIDTH = 40, MOST_SAMPLES = 8, MOST_CLASSES = 300, MOST_OPEN_FOLDERS = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(md_context *context, bool holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "expected %s; the last message: %s\n", what, context->message);
  abort();
}

static md_path scratch_path(const char *name) {
  static md_path folder;
  if (!*folder.text) {
    folder = md_path_join(getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", "moondog-fuzz-XXXXXX");
    if (!mkdtemp(folder.text)) abort();
  }
  return md_path_join(folder.text, name);
}

static void put(md_context *context, const char *name, const void *data, size_t size) {
  md_path path = scratch_path(name);
  require(context, md_make_folders(context, md_path_parent(path.text).text) == MD_OK, "a scratch folder");
  FILE *file = fopen(path.text, "wbe");
  require(context, file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "a scratch file");
}

static void put_picture(md_context *context, const char *name) {
  if (md_is_file(scratch_path(name).text)) return;
  md_tensor image;
  md_buffer *bytes = NULL;
  require(context,
          md_tensor_zeros(context, MD_UINT8, 3, (int64_t[]){3, HEIGHT, WIDTH}, &image) == MD_OK &&
              md_image_encode(context, &image, &(md_encode_options){MD_IMAGE_JPEG}, &bytes) == MD_OK,
          "a picture");
  put(context, name, bytes->data, bytes->size);
  md_buffer_release(bytes);
  md_tensor_release(&image);
}

typedef struct written {
  md_buffer *records[MOST_SAMPLES];
  int count, next;
} written;

static md_status next_record(md_context *context, void *user, const void **bytes, size_t *size) {
  (void)context;
  written *w = user;
  const md_buffer *record = w->next < w->count ? w->records[w->next++] : NULL;
  *bytes = record ? record->data : NULL;
  *size = record ? record->size : 0;
  return MD_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
  (void)facts, (void)kind, (void)place;
  return remove(path);
}

static void require_whole(md_context *context, const char *folder, int count, md_script_runner *run_script) {
  md_dataset *dataset;
  md_dataset_options options = {.run_script = run_script};
  require(context, md_dataset_open(context, folder, &options, &dataset) == MD_OK, "the output to open");
  for (int64_t i = 0; i < dataset->facts.problem_count; i++)
    require(context, dataset->facts.problems[i].severity != MD_ERROR, dataset->facts.problems[i].message);
  require(context, dataset->facts.length == count, "all samples in the output");
  md_dataset_release(dataset);
}

static void write_again(md_context *context, md_dataset *dataset, const char *kind,
                        md_script_runner *run_script) {
  md_path folder = scratch_path("out");
  md_writer *writer;
  md_writer_options options = {folder.text, kind};
  require(context, md_writer_open(context, dataset, &options, &writer) == MD_OK, "a writer");
  written w = {0};
  for (int64_t i = 0; i < dataset->facts.length && i < MOST_SAMPLES; i++) {
    md_path stem = md_path_format("/%s/", writer->stems[i]);
    require(context, !strstr(stem.text, "/.") && !strstr(stem.text, "//"), "a name within the output folder");
    const char *path = md_dataset_item_at(dataset, i).path;
    md_path own = scratch_path("");
    md_value call;
    if (strncmp(path, own.text, strlen(own.text)) != 0 || strstr(path, "/../")) continue; // not our file
    if (md_dataset_sample(context, dataset, i, NULL, &call) != MD_OK) continue;
    w.count += md_writer_write(context, writer, i, 0, &call, &w.records[w.count]) == MD_OK;
    md_value_release(&call);
  }
  md_status status = md_writer_finish(context, writer, &(md_record_source){next_record, NULL, &w});
  if (status == MD_OK && strcmp(kind, dataset->facts.written_as) == 0 && w.count > 0)
    require_whole(context, folder.text, w.count, run_script);
  while (w.count > 0) md_buffer_release(w.records[--w.count]);
  md_writer_close(writer);
  nftw(folder.text, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static md_context new_context(void) {
  md_context context;
  if (md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) abort();
  context.limits.image_pixels = 1 << 16;
  return context;
}

// Opens `name` within the scratch folder "in", and releases the context. `size` chooses the format to write.
static void try_dataset_with(md_context *context, const char *name, size_t size, md_dataset_options options) {
  md_dataset *dataset;
  if (md_dataset_open(context, md_path_join(scratch_path("in").text, name).text, &options, &dataset) ==
      MD_OK) {
    md_format_list formats = md_list_formats();
    size_t count = 1;
    while (formats.names[count]) count++;
    const char *other = formats.names[size / 2 % count];
    if (dataset->facts.class_count <= MOST_CLASSES)
      write_again(context, dataset, size % 2 ? other : dataset->facts.written_as, options.run_script);
    md_dataset_release(dataset);
  }
  md_context_release(context);
}

static inline void try_dataset(md_context *context, const char *name, size_t size) {
  try_dataset_with(context, name, size, (md_dataset_options){0});
}

#endif
