// Formats that the program reads, and the library that hosts embed does not. Each gives a file's first
// picture.
#ifndef MD_CODEC_OPTIONAL_READERS_H
#define MD_CODEC_OPTIONAL_READERS_H

#include "runtime/codec/picture.h"

extern const md_picture_reader md_bmp_reader, md_gif_reader, md_tiff_reader, md_webp_reader;

// Sample `index` of a row of samples of 1, 2, 4 or 8 bits, the first in the highest bits.
static inline uint8_t md_packed_sample(const uint8_t *row, size_t index, int bits) {
  size_t position = index * (size_t)bits;
  return (uint8_t)(row[position / 8] >> (8 - bits - (int)(position % 8)) & ((1 << bits) - 1));
}

#endif
