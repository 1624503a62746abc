// Rewriting a JPEG so that any crop of it decodes without the rest.
#ifndef MD_CODEC_JPEG_PACK_H
#define MD_CODEC_JPEG_PACK_H

#include "runtime/codec/bytes.h"

// Gives an ordinary sequential JPEG with the same coefficients and metadata, a restart marker between any two
// MCUs, and an index of them. A damaged file is an error. `*out` is NULL for a sound file whose pixels would
// change, such as a progressive one that leaves out its last scans, and for a lossless file, which has no
// coefficients.
md_status md_jpeg_pack(md_context *context, md_bytes file, md_buffer **out);

#endif
