#ifndef MD_KERNELS_FILTER_PIXEL_H
#define MD_KERNELS_FILTER_PIXEL_H

#include "runtime/kernels/elementary_pixel.h"

// A blur of uint8 keeps "fine" values, in 64ths of a level, so that the sum of two fits an int16. Its weights
// are in 32768ths.
#define MD_FINE_BITS 6
#define MD_BLUR_ONE 32768

// The share of two fine values at the same distance from the centre.
MD_PIXEL int16_t md_blur_pair(int16_t a, int16_t b, int16_t weight) {
  return (int16_t)((((int16_t)(a + b) * weight >> 14) + 1) >> 1);
}

MD_PIXEL int16_t md_fine_of(uint8_t level) { return (int16_t)(level << MD_FINE_BITS); }
MD_PIXEL uint8_t md_level_of(int16_t fine) { return md_saturate_u8((fine + 32) >> MD_FINE_BITS); }

// Sharpness moves a pixel by `amount` of the way to a 3 x 3 mean in which it counts five times. `around` is
// the sum of all nine.
MD_PIXEL uint8_t md_sharpened_u8(uint8_t centre, uint16_t around, float amount) {
  int smooth = (uint16_t)(around + 4 * centre + 6) / 13;
  return md_truncated_level((float)(smooth - centre) * amount + (float)centre);
}

MD_PIXEL float md_sharpened_f32(float centre, float around, float amount) {
  return md_clamp_unit(((around + 4 * centre) * (1 / 13.0F) - centre) * amount + centre);
}

#endif
