#ifndef MD_KERNELS_COMPOSITE_PIXEL_H
#define MD_KERNELS_COMPOSITE_PIXEL_H

#include "runtime/kernels/elementary_pixel.h"

// Exactly `a` at a weight of 0, and `b` at 1.
MD_PIXEL float md_blended(float a, float b, float weight) { return a * (1 - weight) + b * weight; }

MD_PIXEL uint8_t md_blended_u8(uint8_t a, uint8_t b, float weight) {
  return md_rounded_level((float)(b - a) * weight + (float)a);
}

#endif
