#include "runtime/kernels/warp/warp.h"

#include <string.h>

static void project(md_warp_span *restrict span, const md_warp_line *restrict line, int first_column) {
  for (int i = 0; i < span->count; i++) {
    span->x[i] = md_warp_along(line, 0, first_column + i);
    span->y[i] = md_warp_along(line, 1, first_column + i);
  }
  if (!md_warp_line_divides(line)) return;
  for (int i = 0; i < span->count; i++) {
    float divisor = md_warp_along(line, 2, first_column + i);
    span->x[i] /= divisor;
    span->y[i] /= divisor;
  }
}

static void locate(md_warp_span *span, const float *xs, const float *ys, const md_warp_grid *restrict grid,
                   bool nearest) {
  for (int i = 0, count = span->count; i < count; i++) {
    float x = md_warp_clamp(xs[i], grid->low[0], grid->high[0]);
    float y = md_warp_clamp(ys[i], grid->low[1], grid->high[1]);
    float column = nearest ? md_warp_round(x) : md_warp_floor(x);
    float row = nearest ? md_warp_round(y) : md_warp_floor(y);
    span->cells[i] = ((int)row - grid->top) * grid->stride + ((int)column - grid->left);
    if (nearest) continue;
    span->x[i] = x - column + 0.0F; // never -0
    span->y[i] = y - row + 0.0F;
  }
}

static inline void pick_sized(char *restrict out, const char *cells, const md_warp_span *span, size_t size) {
  for (int i = 0; i < span->count; i++, out += size) memcpy(out, cells + (size_t)span->cells[i] * size, size);
}

static void pick(void *out, const void *cells, const md_warp_span *span) { pick_sized(out, cells, span, 4); }

void md_warp_pick_wide(void *out, const void *cells, const md_warp_span *span) {
  pick_sized(out, cells, span, 8);
}

static void mix_levels(uint8_t *restrict out, const uint8_t *cells, int stride, const md_warp_span *span) {
  for (int i = 0; i < span->count; i++, out += 4) {
    const uint8_t *top = cells + (ptrdiff_t)span->cells[i] * 4, *bottom = top + (ptrdiff_t)stride * 4;
    for (int c = 0; c < 4; c++)
      out[c] = md_warp_mix_levels(top[c], top[c + 4], bottom[c], bottom[c + 4], span->x[i], span->y[i]);
  }
}

static void mix_floats(float *restrict out, const float *cells, int stride, const md_warp_span *span) {
  for (int i = 0; i < span->count; i++) {
    const float *top = cells + span->cells[i], *bottom = top + stride;
    out[i] = md_warp_mix_floats(top[0], top[1], bottom[0], bottom[1], span->x[i], span->y[i]);
  }
}

void md_warp_mix_doubles(double *out, const double *cells, int stride, const md_warp_span *span) {
  for (int i = 0; i < span->count; i++) {
    const double *top = cells + span->cells[i], *bottom = top + stride;
    out[i] = md_warp_lerp(md_warp_lerp(top[0], top[1], span->x[i]),
                          md_warp_lerp(bottom[0], bottom[1], span->x[i]), span->y[i]);
  }
}

void md_warp_mix_cubic(double *out, const double *cells, int stride, const md_warp_span *span) {
  for (int i = 0; i < span->count; i++) {
    const double *row = cells + span->cells[i] - stride - 1;
    double column[4];
    for (int j = 0; j < 4; j++) column[j] = md_warp_cubic(row + (ptrdiff_t)j * stride, span->x[i]);
    out[i] = md_warp_cubic(column, span->y[i]);
  }
}

static void join(uint8_t *restrict cells, const uint8_t *row, ptrdiff_t plane_stride, int planes, int width) {
  const uint8_t *from[4];
  for (int c = 0; c < 4; c++) from[c] = row + (c < planes ? c : planes - 1) * plane_stride;
  for (int x = 0; x < width; x++, cells += 4)
    for (int c = 0; c < 4; c++) cells[c] = from[c][x];
}

static void split(uint8_t *restrict row, ptrdiff_t plane_stride, int planes, const uint8_t *cells,
                  int width) {
  for (int c = 0; c < planes; c++)
    for (ptrdiff_t x = 0; x < width; x++) row[c * plane_stride + x] = cells[4 * x + c];
}

const md_warp_kernels md_warp_portable = {project, locate, NULL, pick, mix_levels, mix_floats, join, split};
