#include "runtime/geometry/extent.h"

#include "runtime/core/numbers.h"

#include <stdbool.h>
#include <string.h>

enum { BLANK_BLOCK = 32 };

static bool is_blank(const uint8_t *bytes) {
  uint64_t words[BLANK_BLOCK / sizeof(uint64_t)];
  memcpy(words, bytes, sizeof words);
  return (words[0] | words[1] | words[2] | words[3]) == 0;
}

int md_leading_blanks(const uint8_t *bytes, int count) {
  int first = 0;
  while (first + BLANK_BLOCK <= count && is_blank(bytes + first)) first += BLANK_BLOCK;
  while (first < count && !bytes[first]) first++;
  return first;
}

int md_trailing_blanks(const uint8_t *bytes, int count) {
  int end = count;
  while (end >= BLANK_BLOCK && is_blank(bytes + end - BLANK_BLOCK)) end -= BLANK_BLOCK;
  while (end > 0 && !bytes[end - 1]) end--;
  return count - end;
}

md_rect md_find_object(const uint8_t *plane, ptrdiff_t row_stride, md_rect region) {
  int left = region.width, right = 0, top = -1, bottom = 0;
  for (int y = region.y; y < region.y + region.height; y++) {
    const uint8_t *row = plane + y * row_stride + region.x;
    int first = md_leading_blanks(row, region.width);
    if (first == region.width) continue;
    left = MD_MIN(left, first);
    right = region.width - md_trailing_blanks(row + right, region.width - right);
    if (top < 0) top = y;
    bottom = y + 1;
  }
  return top < 0 ? (md_rect){0} : (md_rect){region.x + left, top, right - left, bottom - top};
}
