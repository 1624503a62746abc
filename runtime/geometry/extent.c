#include "runtime/geometry/extent.h"

#include "runtime/core/numbers.h"

#include <stdbool.h>
#include <string.h>

enum { BLANK_BLOCK = 32 };

md_rect md_rect_intersection(md_rect a, md_rect b) {
  int x = MD_MAX(a.x, b.x), right = MD_MIN(a.x + a.width, b.x + b.width);
  int y = MD_MAX(a.y, b.y), bottom = MD_MIN(a.y + a.height, b.y + b.height);
  return x < right && y < bottom ? (md_rect){x, y, right - x, bottom - y} : (md_rect){0};
}

md_rect md_rect_union(md_rect a, md_rect b) {
  if (a.width == 0) return b.width == 0 ? (md_rect){0} : b;
  if (b.width == 0) return a;
  int x = MD_MIN(a.x, b.x), right = MD_MAX(a.x + a.width, b.x + b.width);
  int y = MD_MIN(a.y, b.y), bottom = MD_MAX(a.y + a.height, b.y + b.height);
  return (md_rect){x, y, right - x, bottom - y};
}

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
