#ifndef MD_KERNELS_SPACE_LOOPS_H
#define MD_KERNELS_SPACE_LOOPS_H

#include "runtime/kernels/space.h"
#include "runtime/kernels/space_pixel.h"

// A loop vectorises only when all of its pixel's arithmetic is inlined.
#define FLAT __attribute__((flatten))

static FLAT void change_u8(const md_planes *out, const md_planes *in, int width, md_space_change change) {
  switch (change) {
  case MD_RGB_TO_HSV: MD_MAP_PLANES(uint8_t, out, in, width, md_to_hsv_u8(pixel)); break;
  case MD_HSV_TO_RGB: MD_MAP_PLANES(uint8_t, out, in, width, md_from_hsv_u8(pixel)); break;
  case MD_RGB_TO_YCRCB: MD_MAP_PLANES(uint8_t, out, in, width, md_to_ycrcb_u8(pixel)); break;
  case MD_YCRCB_TO_RGB: MD_MAP_PLANES(uint8_t, out, in, width, md_from_ycrcb_u8(pixel)); break;
  case MD_RGB_TO_LAB: MD_MAP_PLANES(uint8_t, out, in, width, md_to_lab_u8(pixel)); break;
  default: MD_MAP_PLANES(uint8_t, out, in, width, md_from_lab_u8(pixel));
  }
}

static FLAT void change_f32(const md_planes *out, const md_planes *in, int width, md_space_change change) {
  switch (change) {
  case MD_RGB_TO_HSV: MD_MAP_PLANES(float, out, in, width, md_to_hsv_f32(pixel)); break;
  case MD_HSV_TO_RGB: MD_MAP_PLANES(float, out, in, width, md_from_hsv_f32(pixel)); break;
  case MD_RGB_TO_YCRCB: MD_MAP_PLANES(float, out, in, width, md_to_ycrcb(pixel, 0.5F)); break;
  case MD_YCRCB_TO_RGB: MD_MAP_PLANES(float, out, in, width, md_from_ycrcb(pixel, 0.5F)); break;
  case MD_RGB_TO_LAB: MD_MAP_PLANES(float, out, in, width, md_to_lab_f32(pixel)); break;
  default: MD_MAP_PLANES(float, out, in, width, md_from_lab_f32(pixel));
  }
}

static FLAT void shift_hsv_u8(const md_planes *out, const md_planes *in, int width, md_hsv_shift shift) {
  MD_MAP_PLANES(uint8_t, out, in, width, md_shift_hsv_u8(pixel, shift.hue, shift.saturation, shift.value));
}

#undef FLAT

static const md_space_kernels space_loops = {change_u8, change_f32, shift_hsv_u8};

#endif
