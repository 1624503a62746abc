// Pixels to encode.
#ifndef MD_CODEC_PLANES_H
#define MD_CODEC_PLANES_H

#include "runtime/core/cpu.h"
#include "runtime/core/meta.h"

// The samples of a row are adjacent. Strides are in bytes.
typedef struct md_planes {
  const char *data;
  ptrdiff_t row_stride;
  ptrdiff_t plane_stride;
  md_size size;
  int channels;
  int sample_size; // 1 or 2
} md_planes;

// Interleaves the channels of row `y`.
void md_planes_merge_row(md_cpu cpu, const md_planes *planes, int y, uint8_t *out);

#endif
