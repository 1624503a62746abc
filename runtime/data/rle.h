// COCO's run-length masks: lengths of alternating runs of 0 and 1, column by column, starting with 0.
// In the index a mask is its height, its width, and then the lengths, which add up to their product.
#ifndef MD_DATA_RLE_H
#define MD_DATA_RLE_H

#include "runtime/core/arena.h"
#include "runtime/core/meta.h"
#include "runtime/geometry/extent.h"
#include "runtime/text/json_writer.h"

// Reads the compressed form, one length at a time. Starts as {text}.
typedef struct md_rle_reader {
  md_span rest;
  int64_t count;
  int64_t earlier[2];
  bool broken;
} md_rle_reader;

// False at the end, and when the text turns out to be `broken`.
bool md_rle_next(md_rle_reader *reader, int64_t *length);

static inline md_size md_rle_size(const md_packed *runs) {
  return (md_size){(int)md_packed_at(runs, 0), (int)md_packed_at(runs, 1)};
}
// Widens an XYXY box to take in the mask.
void md_rle_include(const md_packed *runs, double box[4]);
// The smallest rectangle that holds the mask.
md_rect md_rle_extent(const md_packed *runs);
// Sets the mask's pixels to 1 among the dense pixels of a rectangle that holds it.
void md_rle_paint(const md_packed *runs, md_rect rect, uint8_t *pixels);

// Writes the mask of a plane's pixels that are not 0, which lie `within`. Its counts are a string if
// `compressed`, else a list.
void md_rle_put_json(md_json_writer *json, const char *key, const uint8_t *plane, md_size size,
                     md_rect within, bool compressed);

#endif
