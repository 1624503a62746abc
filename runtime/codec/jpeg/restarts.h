// Restart markers, at which decoding can begin, and the index that `moondog pack` adds to find them.
//
// The index is an APP9 segment: "moondog\0", a version byte (1), and big-endian 32-bit offsets from the start
// of the coded data: one for the start of each row of MCUs, and one for the marker that ends the data.
#ifndef MD_CODEC_JPEG_RESTARTS_H
#define MD_CODEC_JPEG_RESTARTS_H

#include "runtime/codec/bytes.h"

#define MD_INDEX_MARKER 0xe9
#define MD_FIRST_RESTART_MARKER 0xd0

// The offset of the first marker from `at` on, or the size of `scan`.
size_t md_jpeg_find_marker(md_bytes scan, size_t at);

static inline bool md_jpeg_has_marker(md_bytes scan, size_t at, size_t marker) {
  return at + 1 < scan.size && scan.data[at] == 0xff && scan.data[at + 1] == marker;
}

// Whether the marker at `at` is the one before the restart interval `interval`, which counts from 0.
static inline bool md_jpeg_is_restart(md_bytes scan, size_t at, size_t interval) {
  return md_jpeg_has_marker(scan, at, MD_FIRST_RESTART_MARKER + (interval - 1) % 8);
}

bool md_jpeg_is_index(int marker, md_bytes body);
size_t md_jpeg_index_size(size_t rows);
// Writes the name and the version. The offsets are 0.
void md_jpeg_clear_index(uint8_t *index, size_t rows);
// `scan` has a restart marker between any two MCUs.
void md_jpeg_fill_index(uint8_t *index, size_t rows, size_t columns, md_bytes scan);
// Where the data of `row` starts, or 0 if the index is absent, of a later version, or made for other data.
size_t md_jpeg_indexed_row(md_bytes index, size_t rows, size_t columns, md_bytes scan, size_t row);

#endif
