#ifndef MD_KERNELS_CONVERT_PIXEL_H
#define MD_KERNELS_CONVERT_PIXEL_H

#include "runtime/kernels/pixel.h"

// Just under 256, so that each level gets an equal share of 0 to 1, and 1 itself is 255.
#define MD_LEVELS_IN_ONE 255.999F

MD_PIXEL float md_level_to_float(uint8_t level, float scale) { return (float)level * scale; }

// Truncates. NaN gives 0.
MD_PIXEL uint8_t md_float_to_level(float value) {
  float level = value * MD_LEVELS_IN_ONE;
  return (uint8_t)(level > 0 ? (level < 255 ? level : 255) : 0);
}

MD_PIXEL float md_normalized(float value, float mean, float inverse_deviation) {
  return (value - mean) * inverse_deviation;
}

#endif
