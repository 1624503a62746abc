#ifndef MD_KERNELS_NOISE_PIXEL_H
#define MD_KERNELS_NOISE_PIXEL_H

#include "runtime/kernels/elementary_pixel.h"

// The random bits at column `x` of the row whose key is `key`: three rounds of multiplying and shifting.
MD_PIXEL uint32_t md_noise_bits(uint64_t key, uint32_t x) {
  uint32_t bits = (x + (uint32_t)key) * 0x9e3779b1U;
  bits = (bits ^ bits >> 16 ^ (uint32_t)(key >> 32)) * 0x7feb352dU;
  bits = (bits ^ bits >> 15) * 0x846ca68bU;
  return bits ^ bits >> 16;
}

// An odd multiple of 2 to the -24th, and so between -1 and 1.
MD_PIXEL float md_signed_uniform(uint32_t bits) {
  return (float)((int32_t)bits >> 7 | 1) * (1 / 16777216.0F);
}

// The next three turn such a `u` into a standard normal value, out to 5.4 deviations. The polynomials are
// those of Giles, "Approximating the erfinv function" (2011).
MD_PIXEL float md_normal_depth(float u) { return -0.693147181F * md_log2((1 - u) * (1 + u)); }

// One value in 300 is this far into the tail.
#define MD_TAIL_DEPTH 5

MD_PIXEL float md_normal_in_middle(float u, float depth) {
  float a = depth - 2.5F;
  float sum = -4.39150654e-6F + a * (-3.5233877e-6F + a * (3.43273939e-7F + a * 2.81022636e-8F));
  sum = -0.00417768164F + a * (-0.00125372503F + a * (0.00021858087F + a * sum));
  return 1.41421356F * u * (1.50140941F + a * (0.246640727F + a * sum));
}

MD_PIXEL float md_normal_in_tail(float u, float depth) {
  float b = sqrtf(depth) - 3;
  float sum = -0.00367342844F + b * (0.00134934322F + b * (0.000100950558F + b * -0.000200214257F));
  sum = 0.00943887047F + b * (-0.0076224613F + b * (0.00573950773F + b * sum));
  return 1.41421356F * u * (2.83297682F + b * (1.00167406F + b * sum));
}

// `noise` is in levels, and is truncated before it is added. Unclipped, the sum wraps around.
MD_PIXEL uint8_t md_noisy_u8(uint8_t level, float noise, int clips) {
  int sum = level + (int)md_lesser(md_greater(noise, -32768), 32767);
  return clips ? md_saturate_u8(sum) : (uint8_t)sum;
}

MD_PIXEL float md_noisy_f32(float value, float noise, int clips) {
  return clips ? md_clamp_unit(value + noise) : value + noise;
}

#endif
