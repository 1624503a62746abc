// Kernels that sample a picture at arbitrary positions. They read a plane of 32-bit cells, each a float or
// four uint8 channels, with a rim around it. So one load serves all colours, and no kernel tests for an edge.
#ifndef MD_KERNELS_WARP_WARP_H
#define MD_KERNELS_WARP_WARP_H

#include "runtime/kernels/level.h"
#include "runtime/kernels/warp/pixel.h"

#include <stdbool.h>
#include <stddef.h>

enum { MD_WARP_BLOCK = 8, MD_WARP_SPAN = 256 };

// A piece of a row of the result.
typedef struct md_warp_span {
  int count;             // a multiple of MD_WARP_BLOCK
  float x[MD_WARP_SPAN]; // positions, until they are located; then their fractions
  float y[MD_WARP_SPAN];
  int32_t cells[MD_WARP_SPAN]; // the nearest one, or the one at the top left
} md_warp_span;

// How positions become cells. They are first clamped to the rim.
typedef struct md_warp_grid {
  float low[2]; // x, y
  float high[2];
  int left; // the position of the first cell
  int top;
  int stride; // in cells
} md_warp_grid;

typedef struct md_warp_kernels {
  void (*project)(md_warp_span *span, const md_warp_line *line, int first_column);
  // The positions `xs` and `ys` may be the span's own.
  void (*locate)(md_warp_span *span, const float *xs, const float *ys, const md_warp_grid *grid,
                 bool nearest);
  // Does both in one pass. It is NULL where that would be no faster.
  void (*follow)(md_warp_span *span, const md_warp_line *line, int first_column, const md_warp_grid *grid,
                 bool nearest);

  void (*pick)(void *out, const void *cells, const md_warp_span *span);
  void (*mix_levels)(uint8_t *out, const uint8_t *cells, int stride, const md_warp_span *span);
  void (*mix_floats)(float *out, const float *cells, int stride, const md_warp_span *span);

  // Between cells and rows of 1 to 4 planes. `join` repeats the last plane in the bytes that are left over.
  void (*join)(uint8_t *cells, const uint8_t *row, ptrdiff_t plane_stride, int planes, int width);
  void (*split)(uint8_t *row, ptrdiff_t plane_stride, int planes, const uint8_t *cells, int width);
} md_warp_kernels;

void md_warp_use_avx2(md_warp_kernels *kernels);
void md_warp_use_neon(md_warp_kernels *kernels);

extern const md_warp_kernels md_warp_portable;

static inline md_warp_kernels md_warp_kernels_for(md_cpu cpu) {
  md_warp_kernels kernels = md_warp_portable;
  MD_USE_AVX2(cpu, md_warp_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_warp_use_neon(&kernels));
  return kernels;
}

// The rarer dtypes and bicubic sampling use cells of 64 bits.
void md_warp_pick_wide(void *out, const void *cells, const md_warp_span *span);
void md_warp_mix_doubles(double *out, const double *cells, int stride, const md_warp_span *span);
void md_warp_mix_cubic(double *out, const double *cells, int stride, const md_warp_span *span);

#endif
