// libjpeg's own opinion of a file.
#ifndef MD_CODEC_JPEG_VERIFY_H
#define MD_CODEC_JPEG_VERIFY_H

#include "runtime/codec/bytes.h"

// Bytes that belong to nothing. Decoding passes over them, as every other reader does.
typedef struct md_jpeg_strays {
  int64_t in_header;   // these are harmless
  int64_t after_codes; // padding, or a sign that the codes went astray and the picture is garbled
} md_jpeg_strays;

// Reads all codes of a file that md_jpeg_check has passed, to its very end.
md_status md_jpeg_verify(md_context *context, md_bytes file, md_jpeg_strays *out);

#endif
