// Clamps, roundings and elementary functions in plain float arithmetic. Unlike the C library's they
// vectorise, and give the same bits on every machine.
#ifndef MD_KERNELS_ELEMENTARY_PIXEL_H
#define MD_KERNELS_ELEMENTARY_PIXEL_H

#include "runtime/kernels/pixel.h"

#include <math.h>
#include <string.h>

// Both give `b` if either is NaN.
MD_PIXEL float md_lesser(float a, float b) { return a < b ? a : b; }
MD_PIXEL float md_greater(float a, float b) { return a > b ? a : b; }

// NaN stays.
MD_PIXEL float md_clamp_unit(float value) { return md_lesser(1, md_greater(0, value)); }

// Both saturate, and give 0 for NaN.
MD_PIXEL uint8_t md_truncated_level(float value) {
  return (uint8_t)(int)md_lesser(md_greater(value, 0), 255);
}
MD_PIXEL uint8_t md_rounded_level(float value) { return md_truncated_level(value + 0.5F); }

// Of a normal number above 0.
MD_PIXEL float md_log2(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  int32_t exponent = (int32_t)((uint32_t)bits - 0x3f3504f3U) >> 23; // leaves from 1/sqrt(2) to sqrt(2)
  uint32_t rest = (uint32_t)bits - ((uint32_t)exponent << 23);
  memcpy(&value, &rest, sizeof value);
  float s = (value - 1) / (value + 1), z = s * s; // the series of atanh
  return (float)exponent + s * (2.88539008F + z * (0.961796694F + z * (0.577078016F + z * 0.421F)));
}

// Gives 0 below -126.5 and infinity from 127.5.
MD_PIXEL float md_exp2(float value) {
  value = md_lesser(md_greater(value, -127), 128);
  int32_t biased = (int32_t)(value + 127.5F), bits = biased << 23;
  float scale, f = value - (float)(biased - 127);
  memcpy(&scale, &bits, sizeof scale);
  float tail = 0.0555041087F + f * (0.00961812911F + f * (0.00134F + f * 0.000154035304F));
  return scale * (1 + f * (0.693147181F + f * (0.240226507F + f * tail)));
}

#endif
