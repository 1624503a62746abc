// Between RGB and other colour spaces, with the definitions and ranges of OpenCV. Each works in place.
#ifndef MD_KERNELS_COLOUR_SPACE_PIXEL_H
#define MD_KERNELS_COLOUR_SPACE_PIXEL_H

#include "runtime/kernels/colour/pixel.h"

// ---- HSV

// Hue in degrees.
MD_PIXEL void md_to_hsv_f32(float p[3]) {
  float high = md_greater(p[0], md_greater(p[1], p[2])),
        chroma = high - md_lesser(p[0], md_lesser(p[1], p[2]));
  float hue = 60 * md_hue_f32(p[0], p[1], p[2], high, chroma) / (chroma > 0 ? chroma : 1);
  p[0] = hue < 0 ? hue + 360 : hue;
  p[1] = chroma / (high != 0 ? fabsf(high) : 1);
  p[2] = high;
}

MD_PIXEL void md_from_hsv_f32(float p[3]) {
  float turns = p[0] * (1 / 360.0F), chroma = p[1] * p[2];
  md_from_hue_f32(p, (turns - floorf(turns)) * 6 * chroma, p[2] - chroma, chroma);
}

// The shifts are in the units of uint8 HSV, and `hue` is from 0 to 179. The gains come before them.
typedef struct md_hsv_shift {
  int hue;
  int saturation;
  int value;
  float saturation_gain;
  float value_gain;
} md_hsv_shift;

// Gray has no hue to show, and so gains no saturation.
MD_PIXEL void md_shift_rgb_f32(float p[3], md_hsv_shift shift) {
  md_to_hsv_f32(p);
  p[0] += 2 * (float)shift.hue;
  p[1] = p[1] > 1e-5F ? md_clamp_unit(p[1] * shift.saturation_gain + (float)shift.saturation / 255) : 0;
  p[2] = md_clamp_unit(p[2] * shift.value_gain + (float)shift.value / 255);
  md_from_hsv_f32(p);
}

// The rest of HSV is uint8, with hue in steps of 2 degrees from 0 to 179. Its types are as narrow as can be,
// since they decide how many pixels a compiler puts into a vector.

MD_PIXEL uint8_t md_lesser_u8(uint8_t a, uint8_t b) { return a < b ? a : b; }
MD_PIXEL uint8_t md_greater_u8(uint8_t a, uint8_t b) { return a > b ? a : b; }
MD_PIXEL uint8_t md_excess_u8(uint8_t a, uint8_t b) { return (uint8_t)(md_greater_u8(a, b) - b); }

MD_PIXEL uint8_t md_distance_u8(uint8_t a, uint8_t b) {
  return (uint8_t)(md_greater_u8(a, b) - md_lesser_u8(a, b));
}

// The upper half of a product.
MD_PIXEL uint16_t md_share_u16(uint16_t a, uint16_t b) { return (uint16_t)((uint32_t)a * b >> 16); }

// part * scale / whole, through a reciprocal in 4096ths. That is OpenCV's rounding, and worth matching: one
// step of hue is eight levels of a channel.
MD_PIXEL int16_t md_scaled_ratio(int16_t part, uint8_t whole, float scale) {
  int reciprocal = (int)(scale * 4096 / (float)md_greater_u8(whole, 1) + 0.5F);
  return (int16_t)((part * reciprocal + 2048) >> 12);
}

MD_PIXEL void md_to_hsv_u8(uint8_t p[3]) {
  uint8_t r = p[0], g = p[1], b = p[2], high = md_greater_u8(r, md_greater_u8(g, b));
  uint8_t chroma = (uint8_t)(high - md_lesser_u8(r, md_lesser_u8(g, b)));
  int16_t if_red = (int16_t)(g - b), if_green = (int16_t)(b - r + 2 * chroma);
  int16_t sixths = (int16_t)(r - g + 4 * chroma);
  if (high == g) sixths = if_green;
  if (high == r) sixths = if_red;
  int16_t hue = md_scaled_ratio(sixths, chroma, 30);
  p[0] = (uint8_t)(hue + (hue >> 15 & 180));
  p[1] = (uint8_t)md_scaled_ratio(chroma, high, 255);
  p[2] = high;
}

// A channel lies below the value by `fall` thirtieths of the chroma, which is in 255ths of a level.
MD_PIXEL uint8_t md_hsv_channel(uint8_t value, uint16_t chroma, uint8_t fall) {
  uint16_t drop = md_share_u16(chroma, (uint16_t)(md_lesser_u8(fall, 30) * 2056)); // in 240ths of a level
  return (uint8_t)(value - (uint16_t)(drop + 120) / 240);
}

MD_PIXEL void md_from_hsv_u8(uint8_t p[3]) {
  uint8_t hue = md_lesser_u8(p[0], (uint8_t)(p[0] - 180)), value = p[2];
  uint16_t chroma = (uint16_t)(p[1] * value);
  p[0] = md_hsv_channel(value, chroma, md_excess_u8(60, md_distance_u8(hue, 90)));
  p[1] = md_hsv_channel(value, chroma, md_excess_u8(md_distance_u8(hue, 60), 30));
  p[2] = md_hsv_channel(value, chroma, md_excess_u8(md_distance_u8(hue, 120), 30));
}

// A shift in the form that bytes can take. Of each rise and fall, one is 0.
typedef struct md_hsv_steps {
  uint8_t hue_fall; // from 1 to 180
  uint8_t rises[2]; // of saturation and of value
  uint8_t falls[2];
} md_hsv_steps;

// `hue` is from 0 to 179.
MD_PIXEL md_hsv_steps md_hsv_steps_of(int hue, int saturation, int value) {
  md_hsv_steps steps = {(uint8_t)(180 - hue),
                        {md_saturate_u8(saturation), md_saturate_u8(value)},
                        {md_saturate_u8(-saturation), md_saturate_u8(-value)}};
  return steps;
}

MD_PIXEL uint8_t md_shifted_level(uint8_t level, uint8_t rise, uint8_t fall) {
  return md_excess_u8((uint8_t)(md_lesser_u8(level, (uint8_t)~rise) + rise), fall);
}

MD_PIXEL void md_gain_hsv_u8(uint8_t hsv[3], md_hsv_shift shift) {
  hsv[1] = md_saturate_u8((int)((float)hsv[1] * shift.saturation_gain));
  hsv[2] = md_saturate_u8((int)((float)hsv[2] * shift.value_gain));
}

// Gray has no hue to show, and so gains no saturation.
MD_PIXEL void md_shift_hsv_u8(uint8_t hsv[3], md_hsv_steps steps) {
  uint8_t wraps = hsv[0] < steps.hue_fall ? 255 : 0, has_hue = hsv[1] ? 255 : 0;
  hsv[0] = (uint8_t)(hsv[0] - steps.hue_fall + (wraps & 180));
  hsv[1] = md_shifted_level(hsv[1], steps.rises[0], steps.falls[0]) & has_hue;
  hsv[2] = md_shifted_level(hsv[2], steps.rises[1], steps.falls[1]);
}

// ---- YCrCb, in which 0.5 or 128 stands for no colour

MD_PIXEL void md_to_ycrcb_f32(float p[3]) {
  float y = 0.299F * p[0] + 0.587F * p[1] + 0.114F * p[2];
  p[1] = (p[0] - y) * 0.713F + 0.5F;
  p[2] = (p[2] - y) * 0.564F + 0.5F;
  p[0] = y;
}

MD_PIXEL void md_from_ycrcb_f32(float p[3]) {
  float y = p[0], cr = p[1] - 0.5F, cb = p[2] - 0.5F;
  p[0] = y + 1.403F * cr;
  p[1] = y - 0.714F * cr - 0.344F * cb;
  p[2] = y + 1.773F * cb;
}

// `value` times a constant `factor` below 2, in 64ths and rounded down. `value` is from 0 to 511.
MD_PIXEL int md_fine_times(int value, double factor) {
  return md_share_u16((uint16_t)(value << 7), (uint16_t)(factor * 32768 + 0.5));
}

// Rounds and saturates a number of 64ths, plus a constant `offset` in levels.
MD_PIXEL uint8_t md_level_with(int fine, double offset) {
  int16_t level = (int16_t)((int16_t)(fine + (int)floor(offset * 64 + 33)) >> 6);
  level = (int16_t)(level & ~(level >> 15));
  return (uint8_t)(level < 255 ? level : 255);
}

MD_PIXEL void md_to_ycrcb_u8(uint8_t p[3]) {
  uint8_t y = md_level_with(
      md_fine_times(p[0], 0.299) + md_fine_times(p[1], 0.587) + md_fine_times(p[2], 0.114), 1 / 64.0);
  p[1] = md_level_with(md_fine_times(p[0] - y + 255, 0.713), 128 - 255 * 0.713);
  p[2] = md_level_with(md_fine_times(p[2] - y + 255, 0.564), 128 - 255 * 0.564);
  p[0] = y;
}

MD_PIXEL void md_from_ycrcb_u8(uint8_t p[3]) {
  int y = p[0] << 6, cr = p[1], cb = p[2];
  p[0] = md_level_with(y + md_fine_times(cr, 1.403), -128 * 1.403);
  p[1] = md_level_with(y + md_fine_times(255 - cr, 0.714) + md_fine_times(255 - cb, 0.344),
                       -127 * (0.714 + 0.344));
  p[2] = md_level_with(y + md_fine_times(cb, 1.773), -128 * 1.773);
}

// ---- CIE L*a*b* of sRGB under D65

// Of a number above 0: Newton's steps on its inverse, from a guess made of its bits.
MD_PIXEL float md_cube_root(float value) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = 0x54a21d2a - (int32_t)((float)bits * (1 / 3.0F));
  float inverse, third = value * (1 / 3.0F);
  memcpy(&inverse, &bits, sizeof inverse);
  for (int i = 0; i < 2; i++) inverse *= 4 / 3.0F - third * inverse * (inverse * inverse);
  return value * inverse * inverse;
}

// The power 2.4 is a square times s to the 0.8th, which the polynomial fits from 0.3 to 1.
MD_PIXEL float md_srgb_to_light(float value) {
  float base = (value + 0.055F) * (1 / 1.055F), s = sqrtf(base);
  float rest =
      0.036888023F +
      s * (1.3257859F + s * (-0.76502611F + s * (0.69703684F + s * (-0.3870692F + s * 0.092384526F))));
  return value > 0.04045F ? base * base * rest : value * (1 / 12.92F);
}

// 1 / 2.4 is 1/3 + 1/12. `root` is the light's cube root.
MD_PIXEL float md_light_to_srgb(float light, float root) {
  return light > 0.0031308F ? 1.055F * root * sqrtf(sqrtf(root)) - 0.055F : 12.92F * light;
}

MD_PIXEL float md_lab_curve(float ratio) {
  float root = md_cube_root(md_greater(ratio, 0.008F));
  return ratio > 0.008856F ? root : 7.787F * ratio + 16 / 116.0F;
}

MD_PIXEL float md_lab_ratio(float curve) {
  return curve > 0.206893F ? curve * curve * curve : (curve - 16 / 116.0F) * (1 / 7.787F);
}

// Linear light as fractions of the white point's X, Y and Z, and back.
MD_PIXEL void md_light_to_ratios(float p[3]) {
  float r = p[0], g = p[1], b = p[2];
  p[0] = 0.433953F * r + 0.376219F * g + 0.189828F * b;
  p[1] = 0.212671F * r + 0.715160F * g + 0.072169F * b;
  p[2] = 0.017758F * r + 0.109477F * g + 0.872765F * b;
}

MD_PIXEL void md_ratios_to_light(float p[3]) {
  float x = p[0], y = p[1], z = p[2];
  p[0] = md_clamp_unit(3.079933F * x - 1.537150F * y - 0.542783F * z);
  p[1] = md_clamp_unit(-0.921235F * x + 1.875991F * y + 0.045244F * z);
  p[2] = md_clamp_unit(0.052891F * x - 0.204043F * y + 1.151152F * z);
}

// L goes from 0 to 100.
MD_PIXEL void md_curves_to_lab(float p[3]) {
  float x = p[0], y = p[1], z = p[2];
  p[0] = 116 * y - 16;
  p[1] = 500 * (x - y);
  p[2] = 200 * (y - z);
}

MD_PIXEL void md_lab_to_ratios(float p[3]) {
  float curve = (p[0] + 16) * (1 / 116.0F);
  p[0] = md_lab_ratio(curve + p[1] * (1 / 500.0F));
  p[1] = md_lab_ratio(curve);
  p[2] = md_lab_ratio(curve - p[2] * (1 / 200.0F));
}

#endif
