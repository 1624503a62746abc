// Rectangles of pixels, and the one that a mask occupies.
#ifndef MD_GEOMETRY_EXTENT_H
#define MD_GEOMETRY_EXTENT_H

#include <stddef.h>
#include <stdint.h>

typedef struct md_rect {
  int x;
  int y;
  int width;
  int height;
} md_rect;

// A rectangle is empty if its width is 0. Both of these give {0} for an empty result.
md_rect md_rect_intersection(md_rect a, md_rect b);
// The smallest rectangle that holds both.
md_rect md_rect_union(md_rect a, md_rect b);

// The bounds of the bytes that are not 0, within `region` of a plane. They are all 0 if there is none.
md_rect md_find_object(const uint8_t *plane, ptrdiff_t row_stride, md_rect region);
// The number of bytes of 0 at the start and at the end of `count`.
int md_leading_blanks(const uint8_t *bytes, int count);
int md_trailing_blanks(const uint8_t *bytes, int count);

#endif
