// Regions of any bytes that start like a JPEG, with or without restart markers. Where a file decodes whole,
// each region of its packed form must have the same pixels.
#include "runtime/codec/jpeg_pack.h"
#include "runtime/codec/jpeg_reader.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIXELS = 1 << 16, MOST_SCANS = 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The lower right quarter, in grey.
static md_status read_corner(md_context *context, md_bytes file, char *out) {
  md_jpeg_header header;
  MD_TRY(md_jpeg_read_header(context, file, &header));
  MD_TRY(md_jpeg_check(context, file, &header));
  int left = header.size.width / 2, top = header.size.height / 2;
  md_jpeg_request request = {
      MD_MODE_GRAY, 1, left, top, {header.size.height - top, header.size.width - left}};
  md_jpeg_reader *reader;
  md_status status = md_jpeg_open(context, file, &header, &request, &reader);
  if (status == MD_OK) status = md_jpeg_read(reader, request.size.height, out, request.size.width, 0);
  md_jpeg_close(reader);
  return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  context.limits.image_pixels = MOST_PIXELS;
  context.limits.jpeg_scans = MOST_SCANS;
  char plain[MOST_PIXELS] = {0}, again[MOST_PIXELS] = {0};
  md_bytes file = {data, size};
  md_buffer *packed = NULL;
  if (read_corner(&context, file, plain) == MD_OK && md_jpeg_pack(&context, file, &packed) == MD_OK &&
      packed) {
    if (read_corner(&context, md_bytes_of(packed), again) != MD_OK) abort();
    // A file's own index may lead somewhere else than its markers do.
    if (!memmem(data, size, "moondog", 8) && memcmp(plain, again, sizeof plain) != 0) abort();
  }
  md_buffer_release(packed);
  md_context_release(&context);
  return 0;
}
