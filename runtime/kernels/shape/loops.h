#ifndef MD_KERNELS_SHAPE_LOOPS_H
#define MD_KERNELS_SHAPE_LOOPS_H

#include "runtime/kernels/composite/pixel.h"
#include "runtime/kernels/shape/shape.h"

// A stroke is its outer edge less its inner one. So one that is thinner than the ramp gets fainter.
static void stroke(float *restrict cover, const md_stroke_row *restrict row, int first, int width) {
  int whole_blocks = (width + MD_STROKE_BLOCK - 1) & -MD_STROKE_BLOCK;
  for (int x = 0; x < whole_blocks; x++) {
    float column = (float)(first + x), along = column * row->along_slope;
    float aside = row->aside + column * row->aside_slope;
    float beyond = md_greater(md_greater(row->before - along, row->after + along), 0);
    float distance = sqrtf(aside * aside + beyond * beyond);
    cover[x] = md_clamp_unit((row->outer - distance) * row->sharpness + 0.5F) -
               md_clamp_unit((row->inner - distance) * row->sharpness + 0.5F);
  }
}

static inline uint8_t painted_level(uint8_t level, float ink, float weight) {
  return (uint8_t)(int)((ink - (float)level) * weight + (float)level + 0.5F);
}

static void paint_u8(uint8_t *restrict row, const float *cover, int width, float ink, float opacity) {
  for (int x = 0; x < width; x++) row[x] = painted_level(row[x], ink, cover[x] * opacity);
}

static void paint_f32(float *restrict row, const float *cover, int width, float ink, float opacity) {
  for (int x = 0; x < width; x++) {
    float weight = cover[x] * opacity, mixed = md_blended(row[x], ink, weight);
    row[x] = weight == 0 ? row[x] : weight == 1 ? ink : mixed;
  }
}

static const md_shape_kernels shape_loops = {stroke, paint_u8, paint_f32};

#endif
