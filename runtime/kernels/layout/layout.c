#include "runtime/kernels/layout/layout.h"

#include <string.h>

static void split3(uint8_t *restrict out, ptrdiff_t plane_stride, const uint8_t *restrict in, int width) {
  for (int x = 0; x < width; x++)
    for (int c = 0; c < 3; c++) out[c * plane_stride + x] = in[3 * x + c];
}

static void split4(uint8_t *restrict out, ptrdiff_t plane_stride, int planes, const uint8_t *restrict in,
                   int width) {
  for (int c = 0; c < planes; c++)
    for (int x = 0; x < width; x++) out[c * plane_stride + x] = in[4 * x + c];
}

static void merge3(uint8_t *restrict out, const uint8_t *restrict in, ptrdiff_t plane_stride, int width) {
  for (int x = 0; x < width; x++)
    for (int c = 0; c < 3; c++) out[3 * x + c] = in[c * plane_stride + x];
}

// Runs `statement` with `bytes` a constant, so that each memcpy in it is one move.
#define FOR_SIZE(size, statement)                                                                            \
  switch (size) {                                                                                            \
  case 1: {                                                                                                  \
    enum { bytes = 1 };                                                                                      \
    statement;                                                                                               \
  } break;                                                                                                   \
  case 2: {                                                                                                  \
    enum { bytes = 2 };                                                                                      \
    statement;                                                                                               \
  } break;                                                                                                   \
  case 4: {                                                                                                  \
    enum { bytes = 4 };                                                                                      \
    statement;                                                                                               \
  } break;                                                                                                   \
  default: {                                                                                                 \
    enum { bytes = 8 };                                                                                      \
    statement;                                                                                               \
  }                                                                                                          \
  }

static void reverse(void *out, const void *in, int width, int size) {
  char *restrict to = out;
  const char *restrict from = in;
  FOR_SIZE(size, for (ptrdiff_t x = 0; x < width; x++)
                     memcpy(to + x * bytes, from + (width - 1 - x) * bytes, bytes))
}

static void look_up(void *out, const uint8_t *in, const void *table, int width, int size) {
  char *restrict to = out;
  const char *restrict entries = table;
  FOR_SIZE(size, for (ptrdiff_t x = 0; x < width; x++) memcpy(to + x * bytes, entries + in[x] * bytes, bytes))
}

static void transpose(void *out, ptrdiff_t out_stride, const void *in, ptrdiff_t in_stride, int width,
                      int height, int size) {
  for (ptrdiff_t y = 0; y < height; y++) {
    char *restrict to = (char *)out + y * out_stride;
    const char *restrict from = (const char *)in + y * size;
    FOR_SIZE(size, for (ptrdiff_t x = 0; x < width; x++) memcpy(to + x * bytes, from + x * in_stride, bytes))
  }
}

static void copy_rows(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                      ptrdiff_t bytes, int rows, md_margins margins) {
  for (ptrdiff_t y = 0; y < rows; y++) {
    uint8_t *to = out + y * out_stride;
    if (margins.left) memset(to, margins.fill, (size_t)margins.left);
    memcpy(to + margins.left, in + y * in_stride, (size_t)bytes);
    if (margins.right) memset(to + margins.left + bytes, margins.fill, (size_t)margins.right);
  }
}

const md_layout_kernels md_layout_portable = {split3, split4, merge3, reverse, look_up, transpose, copy_rows};
