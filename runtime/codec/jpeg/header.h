// What a JPEG's segments say, up to its first scan. Reading them costs far less than starting libjpeg.
#ifndef MD_CODEC_JPEG_HEADER_H
#define MD_CODEC_JPEG_HEADER_H

#include "runtime/codec/bytes.h"
#include "runtime/codec/image.h"

typedef struct md_jpeg_header {
  md_size size;
  int components; // 1, 3 or 4
  int orientation;
  bool progressive, arithmetic, lossless;
  size_t scan_offset;              // of the first scan's coded data
  size_t index_offset, index_size; // of the body of the segment that restarts.h describes, or 0
} md_jpeg_header;

#define MD_SCAN_MARKER 0xda

// Moves `*at` past the next segment, and gives its marker, or 0 if the file ends first. Like libjpeg, it
// passes over stray bytes between segments.
int md_jpeg_next_segment(md_bytes file, size_t *at, md_bytes *body);

// `file` may be only the start of one.
md_status md_jpeg_read_header(md_context *context, md_bytes file, md_jpeg_header *out);
md_status md_jpeg_probe(md_context *context, md_bytes file, md_image_info *out);
// Checks the limits, and that the file has its end: a decoder that stops below a crop would not notice.
md_status md_jpeg_check(md_context *context, md_bytes file, const md_jpeg_header *header);
md_status md_jpeg_check_scans(md_context *context, int64_t count);

#endif
