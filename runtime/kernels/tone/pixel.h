#ifndef MD_KERNELS_TONE_PIXEL_H
#define MD_KERNELS_TONE_PIXEL_H

#include "runtime/kernels/elementary_pixel.h"

MD_PIXEL uint8_t md_linear_u8(uint8_t level, float gain, float offset) {
  return md_truncated_level((float)level * gain + offset);
}

MD_PIXEL float md_linear_f32(float value, float gain, float offset) {
  return md_clamp_unit(value * gain + offset);
}

// `power` is of no meaning unless `value` is above 0. A negative value gives NaN.
MD_PIXEL float md_gained_power(float value, float power, float gain) {
  float otherwise = value == 0 ? 0 : NAN, result = value > 0 ? power : otherwise;
  return gain == 1 ? result : md_clamp_unit(result * gain);
}

// To about 1e-6 of the result. `gamma` is above 0.
MD_PIXEL float md_gamma_f32(float value, float gamma, float gain) {
  return md_gained_power(value, md_exp2(gamma * md_log2(value)), gain);
}

MD_PIXEL uint8_t md_solarized_u8(uint8_t level, uint8_t threshold) {
  return (uint8_t)(level >= threshold ? ~level : level);
}

MD_PIXEL float md_solarized_f32(float value, float threshold) {
  return value >= threshold ? 1 - value : value;
}

// `levels` is a power of two.
MD_PIXEL float md_posterized_f32(float value, float levels) {
  return (float)(int)md_lesser(md_greater(value * levels, 0), levels - 1) * (1 / levels);
}

// What autocontrast makes of a value in a channel from `low` to `high`, which differ.
MD_PIXEL uint8_t md_stretched_u8(uint8_t level, uint8_t low, uint8_t high) {
  return md_truncated_level((float)(level - low) / ((float)(high - low) * (1 / 255.0F)));
}

MD_PIXEL float md_stretched_f32(float value, float low, float span) {
  return md_clamp_unit((value - low) / span);
}

// Pillow's rule, which torchvision follows: the brightest level that occurs takes no share of the range.
MD_PIXEL void md_equalizing_table(uint8_t table[256], const int64_t counts[256]) {
  int64_t others = 0, last = 0;
  for (int level = 0; level < 256; level++) {
    if (counts[level] == 0) continue;
    others += last;
    last = counts[level];
  }
  int64_t share = others / 255, below = share / 2;
  for (int level = 0; level < 256; level++) {
    table[level] = (uint8_t)(share == 0 ? level : below < 255 * share ? below / share : 255);
    below += counts[level];
  }
}

#endif
