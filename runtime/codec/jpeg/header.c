#include "runtime/codec/jpeg/header.h"

#include "runtime/codec/exif.h"
#include "runtime/codec/jpeg/library.h"
#include "runtime/codec/jpeg/restarts.h"
#include "runtime/codec/picture.h"

#include <string.h>

enum {
  TEM = 0x01,
  SOF0 = 0xc0,
  DHT = 0xc4,
  JPG = 0xc8,
  DAC = 0xcc,
  SOF15 = 0xcf,
  RST0 = 0xd0,
  EOI = 0xd9,
  APP1 = 0xe1
};

// Huffman codes spend a bit or more on each block, and the widest component has a block for this many pixels.
enum { MOST_PIXELS_PER_BIT = 8 * 8 * 4 };

static bool is_frame(int marker) {
  return marker >= SOF0 && marker <= SOF15 && marker != DHT && marker != JPG && marker != DAC;
}

int md_jpeg_next_segment(md_bytes file, size_t *at, md_bytes *body) {
  for (; *at + 4 <= file.size; ++*at) {
    const uint8_t *start = file.data + *at;
    int marker = start[1];
    if (start[0] != 0xff || marker <= TEM || marker == 0xff || (marker >= RST0 && marker < EOI)) continue;
    size_t length = md_big16(start + 2);
    if (length < 2) length = 2;
    if (marker == EOI || length > file.size - *at - 2) return 0;
    *body = (md_bytes){start + 4, length - 2};
    *at += 2 + length;
    return marker;
  }
  return 0;
}

static md_status read_frame(md_context *context, int marker, md_bytes body, md_jpeg_header *out) {
  if (body.size < 6 || out->components) return md_fail(context, MD_ERROR_FORMAT, "its header is damaged");
  if (body.data[0] != 8)
    return md_fail(context, MD_ERROR_FORMAT, "it has %d bits a sample, and only 8 are read", body.data[0]);
  out->size = (md_size){(int)md_big16(body.data + 1), (int)md_big16(body.data + 3)};
  out->components = body.data[5];
  out->progressive = (marker & 3) == 2;
  out->lossless = (marker & 3) == 3;
  out->arithmetic = marker > JPG;
  if (out->components == 1 || out->components == 3 || out->components == 4) return MD_OK;
  return md_fail(context, MD_ERROR_FORMAT, "it has %d components, and not 1, 3 or 4", out->components);
}

md_status md_jpeg_read_header(md_context *context, md_bytes file, md_jpeg_header *out) {
  *out = (md_jpeg_header){.scan_offset = 2};
  for (int marker = 0; marker != MD_SCAN_MARKER;) {
    md_bytes body = {0};
    marker = md_jpeg_next_segment(file, &out->scan_offset, &body);
    if (!marker) return md_fail_truncated(context);
    if (is_frame(marker)) MD_TRY(read_frame(context, marker, body, out));
    if (md_jpeg_is_index(marker, body)) {
      out->index_offset = (size_t)(body.data - file.data);
      out->index_size = body.size;
    }
    if (marker == APP1 && !out->orientation && body.size >= 5 && memcmp(body.data, "Exif", 5) == 0)
      out->orientation = md_exif_orientation(body);
  }
  if (!out->orientation) out->orientation = 1;
  return out->components ? MD_OK : md_fail(context, MD_ERROR_FORMAT, "it has no frame header");
}

md_status md_jpeg_probe(md_context *context, md_bytes file, md_image_info *out) {
  md_jpeg_header header;
  MD_TRY(md_jpeg_read_header(context, file, &header));
  out->stored = header.size;
  out->channels = header.components;
  out->orientation = header.orientation;
  return MD_OK;
}

md_status md_jpeg_check_scans(md_context *context, int64_t count) {
  if (count <= context->limits.jpeg_scans) return MD_OK;
  return md_fail(context, MD_ERROR_LIMIT, "it has more scans than the limit jpeg_scans, which is %lld",
                 (long long)context->limits.jpeg_scans);
}

// Entropy-coded data holds no segment marker, so md_jpeg_next_segment skips it as stray bytes.
static int64_t count_scans(md_bytes file, size_t at) {
  int64_t count = 1;
  md_bytes body;
  for (int marker = MD_SCAN_MARKER; marker; count += marker == MD_SCAN_MARKER) {
    at = md_jpeg_find_marker(file, at);
    marker = md_jpeg_next_segment(file, &at, &body);
  }
  return count;
}

md_status md_jpeg_check(md_context *context, md_bytes file, const md_jpeg_header *header) {
  static const uint8_t end[] = {0xff, EOI};
  MD_TRY(md_check_image_pixels(context, header->size));
  if (header->lossless && !md_jpeg_loaded_library()->has_lossless)
    return md_fail(context, MD_ERROR_FORMAT,
                   "it is a lossless JPEG, which %s cannot decode. Use libjpeg-turbo 3, or save it as a PNG",
                   md_jpeg_loaded_library()->name);
  md_bytes scans = {file.data + header->scan_offset, file.size - header->scan_offset};
  int64_t least_bits = (int64_t)header->size.height * header->size.width / MOST_PIXELS_PER_BIT;
  if (!header->arithmetic && scans.size < (size_t)least_bits / 8) return md_fail_truncated(context);
  if (header->progressive) MD_TRY(md_jpeg_check_scans(context, count_scans(file, header->scan_offset)));
  if (scans.size >= sizeof end && memcmp(scans.data + scans.size - sizeof end, end, sizeof end) == 0)
    return MD_OK;
  // Cameras append previews and clips. Coded data never holds this pair of bytes.
  return memmem(scans.data, scans.size, end, sizeof end) ? MD_OK : md_fail_truncated(context);
}
