// The source that decodes a JPEG: only the region that is wanted, a strip at a time.
#ifndef MD_CODEC_JPEG_DECODE_STEP_H
#define MD_CODEC_JPEG_DECODE_STEP_H

#include "runtime/codec/jpeg/header.h"
#include "runtime/plan/plan.h"

typedef struct md_decode_params {
  md_buffer *file; // counted
  md_jpeg_header header;
  md_image_mode mode;
  bool fast;     // a reduction may be folded into it
  int reduction; // 1, 2, 4 or 8
  char name[];   // for messages; may be empty
} md_decode_params;

extern const md_step_class md_decode_step;

// The picture as it is stored. `name` may be NULL.
void md_add_decode(md_chain *chain, const md_decode_params *params, const char *name);

// Call it before a resize to `size`. If the chain only crops, flips and transposes a `fast` source, and is at
// least four times that size, the source is replaced by one that decodes at 1/2, 1/4 or 1/8 of the scale.
void md_reduce_fast_source(md_chain *chain, md_size size);

#endif
