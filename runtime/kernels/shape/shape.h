// Kernels that draw one row of a shape: how much of each pixel it covers, and the paint that goes there.
#ifndef MD_KERNELS_SHAPE_SHAPE_H
#define MD_KERNELS_SHAPE_SHAPE_H

#include "runtime/core/cpu.h"

#include <stdint.h>

// `stroke` works on whole blocks, and so may write this many floats less 1 past the end.
enum { MD_STROKE_BLOCK = 8 };

// A line segment as one row sees it. The first three are at the row's column 0.
typedef struct md_stroke_row {
  float aside;       // the signed distance from the line
  float before;      // how far the pixel lies before the segment's start, along the line
  float after;       // and past its end
  float aside_slope; // for each column
  float along_slope;
  float outer, inner; // the distances from the segment between which there is ink
  float sharpness;    // 1 over the width of the ramp at those two
} md_stroke_row;

typedef struct md_shape_kernels {
  // Gives the stroke's cover from the column `first` on.
  void (*stroke)(float *cover, const md_stroke_row *row, int first, int width);
  // Moves the row towards `ink` by cover * opacity, both from 0 to 1. That is exact at 0 and at 1.
  void (*paint_u8)(uint8_t *row, const float *cover, int width, float ink, float opacity);
  void (*paint_f32)(float *row, const float *cover, int width, float ink, float opacity);
} md_shape_kernels;

md_shape_kernels md_shape_kernels_for(md_cpu cpu);
void md_shape_use_avx2(md_shape_kernels *kernels);

#endif
