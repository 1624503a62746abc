#include "runtime/geometry/jumps.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <string.h>

enum { BLOCK = 4 };

static size_t blocks_in(int pixels) { return (size_t)(pixels + BLOCK - 1) / BLOCK; }

// Where NaN begins is a jump too. There are no branches, so that the loop over a row is vectorized.
static inline int jumps_at(float before, float value, float after, float least) {
  return (fabsf(before - 2 * value + after) > least) | ((before != before) ^ (after != after)) |
         ((value != value) ^ (after != after));
}

// Sets a flag for each value of the row. An end of a row or a column is judged with its neighbour.
static int flag_row(const float *row, ptrdiff_t down, int width, float least, uint8_t *restrict flags) {
  int any = 0;
  for (int x = 0; x < width; x++) flags[x] = (uint8_t)jumps_at(row[x - down], row[x], row[x + down], least);
  for (int x = 1; x < width - 1; x++) flags[x] |= (uint8_t)jumps_at(row[x - 1], row[x], row[x + 1], least);
  for (int x = 0; x < width; x++) any |= flags[x];
  return any;
}

static void mark_row(md_jumps *jumps, const md_tensor *map, int y, const uint8_t *flags) {
  size_t columns = blocks_in(jumps->canvas.width), row = (size_t)y / BLOCK;
  size_t end = map->shape[0] == 1 ? blocks_in(jumps->canvas.height) : row + 1;
  for (; row < end; row++)
    for (int x = 0; x < jumps->canvas.width; x++)
      jumps->marks[row * columns + (size_t)x / BLOCK] |= flags[map->shape[1] == 1 ? 0 : x];
}

md_status md_jumps_scan(md_context *context, md_jumps *jumps, const md_tensor *map, double unit) {
  int height = (int)map->shape[0], width = (int)map->shape[1];
  uint8_t *flags = md_alloc(context, (size_t)width);
  md_status status = flags ? MD_OK : MD_ERROR_MEMORY;
  for (int y = 0; y < height && status == MD_OK; y++) {
    const float *row = (const float *)md_tensor_bytes(map) + (size_t)y * (size_t)width;
    if (!flag_row(row, y > 0 && y < height - 1 ? width : 0, width, (float)(jumps->least * unit), flags))
      continue;
    if (!jumps->marks)
      jumps->marks =
          md_alloc_zeroed(context, blocks_in(jumps->canvas.height) * blocks_in(jumps->canvas.width));
    if (jumps->marks) mark_row(jumps, map, y, flags);
    else status = MD_ERROR_MEMORY;
  }
  md_free(flags);
  return status;
}

bool md_jumps_within(const md_jumps *jumps, md_point low, md_point high) {
  if (!jumps->marks) return false;
  // A pixel further, for a jump between the last two of a row or a column.
  size_t left = (size_t)MD_MAX(low.x - 1, 0) / BLOCK,
         right = blocks_in(MD_MIN((int)high.x + 2, jumps->canvas.width));
  size_t top = (size_t)MD_MAX(low.y - 1, 0) / BLOCK,
         bottom = blocks_in(MD_MIN((int)high.y + 2, jumps->canvas.height));
  for (size_t row = top; row < bottom; row++)
    if (memchr(jumps->marks + row * blocks_in(jumps->canvas.width) + left, 1, right - left)) return true;
  return false;
}
