#ifndef MD_KERNELS_COLOUR_PIXEL_H
#define MD_KERNELS_COLOUR_PIXEL_H

#include "runtime/kernels/elementary_pixel.h"

// torchvision's weights. They sum to 0.9999, so white becomes 254.
#define MD_GRAY_RED 0.2989F
#define MD_GRAY_GREEN 0.587F
#define MD_GRAY_BLUE 0.114F

// Hue is turned in sixteenths of a level, the most for which all fits 16 bits.
#define MD_HUE_BITS 4

// A double holds each sum exactly, so these are the bits of two fused multiply-adds.
MD_PIXEL uint8_t md_gray_u8(uint8_t r, uint8_t g, uint8_t b) {
  float sum = (float)((double)g * MD_GRAY_GREEN + (double)((float)r * MD_GRAY_RED));
  return (uint8_t)(int)(float)((double)b * MD_GRAY_BLUE + (double)sum);
}

MD_PIXEL float md_gray_f32(float r, float g, float b) {
  return r * MD_GRAY_RED + g * MD_GRAY_GREEN + b * MD_GRAY_BLUE;
}

MD_PIXEL float md_saturated(float value, float gray, float factor) { return (value - gray) * factor + gray; }

// Turning the hue keeps a pixel's highest and lowest channel, and so their difference, the chroma. Measured
// in sixths of a turn times the chroma, hue needs no division: each channel is a trapezium over it.
MD_PIXEL void md_from_hue_f32(float rgb[3], float hue, float low, float chroma) {
  rgb[0] = low + md_lesser(md_greater(fabsf(hue - 3 * chroma) - chroma, 0), chroma);
  rgb[1] = low + md_lesser(md_greater(2 * chroma - fabsf(hue - 2 * chroma), 0), chroma);
  rgb[2] = low + md_lesser(md_greater(2 * chroma - fabsf(hue - 4 * chroma), 0), chroma);
}

// From -1 to 5 times the chroma.
MD_PIXEL float md_hue_f32(float r, float g, float b, float high, float chroma) {
  return high == r ? g - b : high == g ? b - r + 2 * chroma : r - g + 4 * chroma;
}

// `sixths` is from -3 to 3.
MD_PIXEL void md_turn_hue_f32(float rgb[3], float sixths) {
  float high = md_greater(rgb[0], md_greater(rgb[1], rgb[2]));
  float low = md_lesser(rgb[0], md_lesser(rgb[1], rgb[2]));
  float chroma = high - low, turn = 6 * chroma;
  float hue = md_hue_f32(rgb[0], rgb[1], rgb[2], high, chroma) + sixths * chroma;
  hue += hue < 0 ? turn : 0;
  hue -= hue > turn ? turn : 0;
  md_from_hue_f32(rgb, hue, low, chroma);
}

// The `shift` of md_turn_hue_u8 for from -0.5 to 0.5 turns.
MD_PIXEL int16_t md_hue_shift(double turns) { return (int16_t)floor(turns * 6 * 8192 + 0.5); }

// torchvision goes back from 0..1 by a factor of 255.999, which adds about a 256th before truncating.
MD_PIXEL uint8_t md_hue_level(int rise, int low, int chroma) {
  int fine = low + (rise < 0 ? 0 : rise > chroma ? chroma : rise);
  return (uint8_t)((fine + (fine >> 8)) >> MD_HUE_BITS);
}

MD_PIXEL int md_distance(int a, int b) { return a < b ? b - a : a - b; }

MD_PIXEL void md_turn_hue_u8(uint8_t rgb[3], int16_t shift) {
  int r = rgb[0] << MD_HUE_BITS, g = rgb[1] << MD_HUE_BITS, b = rgb[2] << MD_HUE_BITS;
  int high = r > g ? r : g, low = r < g ? r : g;
  high = b > high ? b : high;
  low = b < low ? b : low;
  int chroma = high - low, turn = 6 * chroma;
  int hue = high == r ? g - b : high == g ? b - r + 2 * chroma : r - g + 4 * chroma;
  hue += (4 * chroma * shift + (1 << 14)) >> 15;
  hue += hue < 0 ? turn : hue >= turn ? -turn : 0;
  rgb[0] = md_hue_level(md_distance(hue, 3 * chroma) - chroma, low, chroma);
  rgb[1] = md_hue_level(2 * chroma - md_distance(hue, 2 * chroma), low, chroma);
  rgb[2] = md_hue_level(2 * chroma - md_distance(hue, 4 * chroma), low, chroma);
}

#endif
