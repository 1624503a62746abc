#ifndef MD_KERNELS_COLOUR_SPACE_LOOPS_H
#define MD_KERNELS_COLOUR_SPACE_LOOPS_H

#include "runtime/kernels/colour_space/colour_space.h"
#include "runtime/kernels/colour_space/pixel.h"

#include <stdbool.h>

// A loop vectorises only when all of its pixel's arithmetic is inlined.
#define FLAT __attribute__((flatten))

// Long arithmetic goes over a chunk in several short loops, whose iterations the processor can overlap.
enum { CHUNK = 256 };

// Takes values from 0 to 1.
static FLAT void to_lab(float values[3][CHUNK], int count) {
  md_channel_rows all = {{values[0], values[1], values[2]}};
  for (int c = 0; c < 3; c++)
    for (int x = 0; x < count; x++) values[c][x] = md_srgb_to_light(values[c][x]);
  MD_MAP_PIXELS(float, &all, &all, count, md_light_to_ratios(pixel));
  for (int c = 0; c < 3; c++)
    for (int x = 0; x < count; x++) values[c][x] = md_lab_curve(values[c][x]);
  MD_MAP_PIXELS(float, &all, &all, count, md_curves_to_lab(pixel));
}

static FLAT void from_lab(float values[3][CHUNK], int count) {
  md_channel_rows all = {{values[0], values[1], values[2]}};
  MD_MAP_PIXELS(float, &all, &all, count, (md_lab_to_ratios(pixel), md_ratios_to_light(pixel)));
  for (int c = 0; c < 3; c++) {
    float roots[CHUNK];
    for (int x = 0; x < count; x++) roots[x] = md_cube_root(md_greater(values[c][x], 0.003F));
    for (int x = 0; x < count; x++) values[c][x] = md_light_to_srgb(values[c][x], roots[x]);
  }
}

static void change_lab_f32(const md_channel_rows *out, const md_channel_rows *in, int width, bool to) {
  for (int start = 0; start < width; start += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK;
    float values[3][CHUNK];
    for (int c = 0; c < 3; c++) {
      const float *given = (const float *)in->rows[c] + start;
      for (int x = 0; x < count; x++) values[c][x] = to ? md_clamp_unit(given[x]) : given[x];
    }
    (to ? to_lab : from_lab)(values, count);
    for (int c = 0; c < 3; c++)
      memcpy((float *)out->rows[c] + start, values[c], (size_t)count * sizeof(float));
  }
}

static void change_lab_u8(const md_channel_rows *out, const md_channel_rows *in, int width, bool to) {
  // A level is its float times a gain, plus an offset: for RGB, and for Lab. Neither way leaves the levels.
  static const float gains[2][3] = {{255, 255, 255}, {2.55F, 1, 1}}, offsets[2][3] = {{0}, {0, 128, 128}};
  for (int start = 0; start < width; start += CHUNK) {
    int count = width - start < CHUNK ? width - start : CHUNK;
    float values[3][CHUNK];
    for (int c = 0; c < 3; c++) {
      const uint8_t *levels = (const uint8_t *)in->rows[c] + start;
      for (int x = 0; x < count; x++)
        values[c][x] = ((float)levels[x] - offsets[!to][c]) * (1 / gains[!to][c]);
    }
    (to ? to_lab : from_lab)(values, count);
    for (int c = 0; c < 3; c++) {
      uint8_t *levels = (uint8_t *)out->rows[c] + start;
      for (int x = 0; x < count; x++)
        levels[x] = (uint8_t)(int)(values[c][x] * gains[to][c] + (offsets[to][c] + 0.5F));
    }
  }
}

static FLAT void change_u8(const md_channel_rows *out, const md_channel_rows *in, int width,
                           md_colour_space_change change) {
  switch (change) {
  case MD_RGB_TO_HSV: MD_MAP_PIXELS(uint8_t, out, in, width, md_to_hsv_u8(pixel)); break;
  case MD_HSV_TO_RGB: MD_MAP_PIXELS(uint8_t, out, in, width, md_from_hsv_u8(pixel)); break;
  case MD_RGB_TO_YCRCB: MD_MAP_PIXELS(uint8_t, out, in, width, md_to_ycrcb_u8(pixel)); break;
  case MD_YCRCB_TO_RGB: MD_MAP_PIXELS(uint8_t, out, in, width, md_from_ycrcb_u8(pixel)); break;
  default: change_lab_u8(out, in, width, change == MD_RGB_TO_LAB);
  }
}

static FLAT void change_f32(const md_channel_rows *out, const md_channel_rows *in, int width,
                            md_colour_space_change change) {
  switch (change) {
  case MD_RGB_TO_HSV: MD_MAP_PIXELS(float, out, in, width, md_to_hsv_f32(pixel)); break;
  case MD_HSV_TO_RGB: MD_MAP_PIXELS(float, out, in, width, md_from_hsv_f32(pixel)); break;
  case MD_RGB_TO_YCRCB: MD_MAP_PIXELS(float, out, in, width, md_to_ycrcb_f32(pixel)); break;
  case MD_YCRCB_TO_RGB: MD_MAP_PIXELS(float, out, in, width, md_from_ycrcb_f32(pixel)); break;
  default: change_lab_f32(out, in, width, change == MD_RGB_TO_LAB);
  }
}

static FLAT void shift_hsv_u8(const md_channel_rows *out, const md_channel_rows *in, int width,
                              md_hsv_shift shift) {
  md_hsv_steps steps = md_hsv_steps_of(shift.hue, shift.saturation, shift.value);
  MD_MAP_PIXELS(uint8_t, out, in, width, md_to_hsv_u8(pixel));
  if (shift.saturation_gain != 1 || shift.value_gain != 1)
    MD_MAP_PIXELS(uint8_t, out, out, width, md_gain_hsv_u8(pixel, shift));
  MD_MAP_PIXELS(uint8_t, out, out, width, md_shift_hsv_u8(pixel, steps));
  MD_MAP_PIXELS(uint8_t, out, out, width, md_from_hsv_u8(pixel));
}

static FLAT void shift_hsv_f32(const md_channel_rows *out, const md_channel_rows *in, int width,
                               md_hsv_shift shift) {
  MD_MAP_PIXELS(float, out, in, width, md_shift_rgb_f32(pixel, shift));
}

#undef FLAT

static const md_colour_space_kernels colour_space_loops = {change_u8, change_f32, shift_hsv_u8,
                                                           shift_hsv_f32};

#endif
