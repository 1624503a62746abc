// Regions of any bytes that start like a JPEG, with or without restart markers. Where a file decodes whole, a
// region of it, and of its packed form, must have the same pixels.
#include "runtime/codec/jpeg/pack.h"
#include "runtime/codec/jpeg/reader.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIXELS = 1 << 14, MOST_SCANS = 20, CHANNELS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// `out` has the whole picture's layout.
static md_status read_region(md_context *context, md_bytes file, const md_jpeg_request *request, char *out) {
  md_jpeg_header header;
  MD_TRY(md_jpeg_read_header(context, file, &header));
  md_jpeg_reader *reader;
  ptrdiff_t row = header.size.width;
  md_status status = md_jpeg_open(context, file, &header, request, &reader);
  if (status == MD_OK)
    status = md_jpeg_read(reader, request->size.height, out + request->top * row + request->left, row,
                          MOST_PIXELS);
  md_jpeg_close(reader);
  return status;
}

static md_jpeg_request draw_region(md_random *random, md_size size) {
  int left = (int)md_random_up_to(random, (uint64_t)size.width - 1);
  int top = (int)md_random_up_to(random, (uint64_t)size.height - 1);
  int width = 1 + (int)md_random_up_to(random, (uint64_t)(size.width - left - 1));
  int height = 1 + (int)md_random_up_to(random, (uint64_t)(size.height - top - 1));
  return (md_jpeg_request){MD_MODE_RGB, 1, left, top, {height, width}};
}

static void require_same(md_context *context, md_bytes file, const md_jpeg_request *region,
                         const char *whole) {
  char again[CHANNELS * MOST_PIXELS];
  memcpy(again, whole, sizeof again);
  if (read_region(context, file, region, again) != MD_OK || memcmp(again, whole, sizeof again) != 0) abort();
}

static void try_file(md_context *context, md_bytes file, const md_jpeg_header *header) {
  md_random random = md_random_seeded(file.size + file.data[file.size / 2]);
  md_jpeg_request all = {MD_MODE_RGB, 1, .size = header->size}, region = draw_region(&random, header->size);
  char whole[CHANNELS * MOST_PIXELS] = {0};
  read_region(context, file, &region, whole); // it may pass over damage, and need only come back
  if (read_region(context, file, &all, whole) != MD_OK) return;
  // A file's own index may lead somewhere else than its markers do.
  if (!header->index_size) require_same(context, file, &region, whole);
  md_buffer *packed = NULL;
  if (md_jpeg_pack(context, file, &packed) == MD_OK && packed)
    require_same(context, md_bytes_of(packed), &region, whole);
  md_buffer_release(packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  context.limits.image_pixels = MOST_PIXELS;
  context.limits.jpeg_scans = MOST_SCANS;
  md_bytes file = {data, size};
  md_jpeg_header header;
  if (md_jpeg_read_header(&context, file, &header) == MD_OK &&
      md_jpeg_check(&context, file, &header) == MD_OK)
    try_file(&context, file, &header);
  md_context_release(&context);
  return 0;
}
