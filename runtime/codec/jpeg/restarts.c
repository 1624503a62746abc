#include "runtime/codec/jpeg/restarts.h"

#include <string.h>

#define MD_INDEX_NAME "moondog"

enum { VERSION = 1, OFFSETS_START = sizeof MD_INDEX_NAME + 1, EOI = 0xd9 };

size_t md_jpeg_find_marker(md_bytes scan, size_t at) {
  for (; at + 1 < scan.size; at++) {
    const uint8_t *found = memchr(scan.data + at, 0xff, scan.size - at - 1);
    if (!found) break;
    at = (size_t)(found - scan.data);
    if (found[1] != 0 && found[1] != 0xff) return at;
  }
  return scan.size;
}

bool md_jpeg_is_index(int marker, md_bytes body) {
  return marker == MD_INDEX_MARKER && body.size >= OFFSETS_START &&
         memcmp(body.data, MD_INDEX_NAME, sizeof MD_INDEX_NAME) == 0;
}

size_t md_jpeg_index_size(size_t rows) { return OFFSETS_START + 4 * (rows + 1); }

void md_jpeg_clear_index(uint8_t *index, size_t rows) {
  memset(index, 0, md_jpeg_index_size(rows));
  memcpy(index, MD_INDEX_NAME, sizeof MD_INDEX_NAME);
  index[OFFSETS_START - 1] = VERSION;
}

void md_jpeg_fill_index(uint8_t *index, size_t rows, size_t columns, md_bytes scan) {
  size_t at = 0;
  for (size_t row = 1; row <= rows; row++) {
    for (size_t column = 0; column < columns; column++) at = md_jpeg_find_marker(scan, at) + 2;
    size_t offset = row < rows ? at : at - 2;
    for (size_t i = 0; i < 4; i++) index[OFFSETS_START + 4 * row + i] = (uint8_t)(offset >> (24 - 8 * i));
  }
}

size_t md_jpeg_indexed_row(md_bytes index, size_t rows, size_t columns, md_bytes scan, size_t row) {
  if (index.size != md_jpeg_index_size(rows) || index.data[OFFSETS_START - 1] != VERSION || row >= rows)
    return 0;
  const uint8_t *offsets = index.data + OFFSETS_START;
  // Other programs copy segments that they do not know into files whose data they have changed.
  size_t start = md_big32(offsets + 4 * row);
  bool fits = start >= 2 && md_jpeg_is_restart(scan, start - 2, row * columns) &&
              md_jpeg_has_marker(scan, md_big32(offsets + 4 * rows), EOI);
  return fits ? start : 0;
}
