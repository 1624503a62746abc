// Between RGB and other colour spaces, with the definitions and ranges of OpenCV. Each works in place.
#ifndef MD_KERNELS_SPACE_PIXEL_H
#define MD_KERNELS_SPACE_PIXEL_H

#include "runtime/kernels/colour_pixel.h"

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

// part * scale / whole, through a reciprocal in 4096ths. That is OpenCV's rounding, and worth matching: one
// step of hue is eight levels of a channel.
MD_PIXEL int md_scaled_ratio(float part, float whole, float scale) {
  float reciprocal = (float)(int)(scale * 4096 / md_greater(whole, 1) + 0.5F);
  return (int)(part * reciprocal + 2048) >> 12;
}

// Hue in steps of 2 degrees, from 0 to 179.
MD_PIXEL void md_hsv_of_levels(int hsv[3], float r, float g, float b) {
  float high = md_greater(r, md_greater(g, b)), chroma = high - md_lesser(r, md_lesser(g, b));
  int hue = md_scaled_ratio(md_hue_f32(r, g, b, high, chroma), chroma, 30);
  hsv[0] = hue < 0 ? hue + 180 : hue;
  hsv[1] = md_scaled_ratio(chroma, high, 255);
  hsv[2] = (int)high;
}

// `hue` is below 360.
MD_PIXEL void md_levels_of_hsv(uint8_t rgb[3], int hue, float saturation, float value) {
  float chroma = saturation * value * (1 / 255.0F), values[3];
  md_from_hue_f32(values, (float)(hue < 180 ? hue : hue - 180) * (1 / 30.0F) * chroma, value - chroma,
                  chroma);
  for (int c = 0; c < 3; c++) rgb[c] = (uint8_t)(int)(values[c] + 0.5F);
}

MD_PIXEL void md_to_hsv_u8(uint8_t p[3]) {
  int hsv[3];
  md_hsv_of_levels(hsv, p[0], p[1], p[2]);
  for (int c = 0; c < 3; c++) p[c] = (uint8_t)hsv[c];
}

MD_PIXEL void md_from_hsv_u8(uint8_t p[3]) { md_levels_of_hsv(p, p[0], p[1], p[2]); }

// `hue` is from 0 to 179. Gray has no hue to show, and so gains no saturation.
MD_PIXEL void md_shift_hsv_u8(uint8_t rgb[3], int hue, int saturation, int value) {
  int hsv[3];
  md_hsv_of_levels(hsv, rgb[0], rgb[1], rgb[2]);
  float s = md_lesser(md_greater((float)(hsv[1] + saturation), 0), 255);
  float v = md_lesser(md_greater((float)(hsv[2] + value), 0), 255);
  md_levels_of_hsv(rgb, hsv[0] + hue, hsv[1] ? s : 0, v);
}

// ---- YCrCb, in which `middle` stands for no colour

MD_PIXEL void md_to_ycrcb(float p[3], float middle) {
  float y = 0.299F * p[0] + 0.587F * p[1] + 0.114F * p[2];
  p[1] = (p[0] - y) * 0.713F + middle;
  p[2] = (p[2] - y) * 0.564F + middle;
  p[0] = y;
}

MD_PIXEL void md_from_ycrcb(float p[3], float middle) {
  float y = p[0], cr = p[1] - middle, cb = p[2] - middle;
  p[0] = y + 1.403F * cr;
  p[1] = y - 0.714F * cr - 0.344F * cb;
  p[2] = y + 1.773F * cb;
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

// 1 / 2.4 is 1/3 + 1/12.
MD_PIXEL float md_light_to_srgb(float light) {
  float root = md_cube_root(md_greater(light, 0.003F));
  return light > 0.0031308F ? 1.055F * root * sqrtf(sqrtf(root)) - 0.055F : 12.92F * light;
}

MD_PIXEL float md_lab_curve(float ratio) {
  float root = md_cube_root(md_greater(ratio, 0.008F));
  return ratio > 0.008856F ? root : 7.787F * ratio + 16 / 116.0F;
}

MD_PIXEL float md_lab_ratio(float curve) {
  return curve > 0.206893F ? curve * curve * curve : (curve - 16 / 116.0F) * (1 / 7.787F);
}

// L from 0 to 100. The matrices have the white point divided in.
MD_PIXEL void md_to_lab_f32(float p[3]) {
  float r = md_srgb_to_light(md_clamp_unit(p[0])), g = md_srgb_to_light(md_clamp_unit(p[1]));
  float b = md_srgb_to_light(md_clamp_unit(p[2]));
  float x = md_lab_curve(0.433953F * r + 0.376219F * g + 0.189828F * b);
  float y = md_lab_curve(0.212671F * r + 0.715160F * g + 0.072169F * b);
  float z = md_lab_curve(0.017758F * r + 0.109477F * g + 0.872765F * b);
  p[0] = 116 * y - 16;
  p[1] = 500 * (x - y);
  p[2] = 200 * (y - z);
}

MD_PIXEL void md_from_lab_f32(float p[3]) {
  float curve = (p[0] + 16) * (1 / 116.0F);
  float x = md_lab_ratio(curve + p[1] * (1 / 500.0F)), y = md_lab_ratio(curve);
  float z = md_lab_ratio(curve - p[2] * (1 / 200.0F));
  p[0] = md_light_to_srgb(md_clamp_unit(3.079933F * x - 1.537150F * y - 0.542783F * z));
  p[1] = md_light_to_srgb(md_clamp_unit(-0.921235F * x + 1.875991F * y + 0.045244F * z));
  p[2] = md_light_to_srgb(md_clamp_unit(0.052891F * x - 0.204043F * y + 1.151152F * z));
}

// ---- The last two in uint8, where L goes to 255, and 128 stands for no colour

MD_PIXEL void md_set_levels(uint8_t p[3], float a, float b, float c) {
  p[0] = md_rounded_level(a);
  p[1] = md_rounded_level(b);
  p[2] = md_rounded_level(c);
}

MD_PIXEL void md_to_ycrcb_u8(uint8_t p[3]) {
  float v[3] = {(float)p[0], (float)p[1], (float)p[2]};
  md_to_ycrcb(v, 128);
  md_set_levels(p, v[0], v[1], v[2]);
}

MD_PIXEL void md_from_ycrcb_u8(uint8_t p[3]) {
  float v[3] = {(float)p[0], (float)p[1], (float)p[2]};
  md_from_ycrcb(v, 128);
  md_set_levels(p, v[0], v[1], v[2]);
}

MD_PIXEL void md_to_lab_u8(uint8_t p[3]) {
  float v[3] = {(float)p[0] * (1 / 255.0F), (float)p[1] * (1 / 255.0F), (float)p[2] * (1 / 255.0F)};
  md_to_lab_f32(v);
  md_set_levels(p, v[0] * 2.55F, v[1] + 128, v[2] + 128);
}

MD_PIXEL void md_from_lab_u8(uint8_t p[3]) {
  float v[3] = {(float)p[0] * (1 / 2.55F), (float)(p[1] - 128), (float)(p[2] - 128)};
  md_from_lab_f32(v);
  md_set_levels(p, v[0] * 255, v[1] * 255, v[2] * 255);
}

#endif
