// Decodes a rectangle of a JPEG, a few rows at a time. The pixels are those of a whole decode.
//
// header.c parses the markers, without libjpeg. decode_step.c opens a reader for the region that a plan
// needs. The reader drives libjpeg through a session (session.c, memory.c), and lets scan.c and huffman.c
// replace its entropy decoder where library.c knows its version. pack.c rewrites a file with restart markers
// and an index of them (restarts.c), by which scan.c seeks to a crop.
#ifndef MD_CODEC_JPEG_READER_H
#define MD_CODEC_JPEG_READER_H

#include "runtime/codec/jpeg/header.h"

typedef struct md_jpeg_reader md_jpeg_reader;

typedef struct md_jpeg_request {
  md_image_mode mode;
  int reduction; // 1, 2, 4 or 8: the sides are divided by it, and rounded up. 1 for a lossless file
  int left, top; // in the reduced picture
  md_size size;
} md_jpeg_request;

// `file` outlives the reader. `*out` is to be closed even after a failure.
md_status md_jpeg_open(md_context *context, md_bytes file, const md_jpeg_header *header,
                       const md_jpeg_request *request, md_jpeg_reader **out);
// The next `rows` rows, into planes of bytes.
md_status md_jpeg_read(md_jpeg_reader *reader, int rows, char *out, ptrdiff_t row_stride,
                       ptrdiff_t plane_stride);
// NULL is fine.
void md_jpeg_close(md_jpeg_reader *reader);

#endif
