// What happens to a pixel's values between a pass's head and its store.
#ifndef MD_CUDA_POINTS_CUH
#define MD_CUDA_POINTS_CUH

#include "cuda/pixel.cuh"
#include "runtime/kernels/colour/pixel.h"
#include "runtime/kernels/colour_space/pixel.h"
#include "runtime/kernels/convert/pixel.h"
#include "runtime/kernels/tone/pixel.h"

__device__ inline element gray_of(md_dtype dtype, const pixel &p) {
  if (dtype == MD_UINT8)
    return md_gray_u8(as_level(p.planes[0]), as_level(p.planes[1]), as_level(p.planes[2]));
  return md_float_bits(md_gray_f32(as_float(p.planes[0]), as_float(p.planes[1]), as_float(p.planes[2])));
}

__device__ inline void saturate(const md_pass_point &point, pixel &p) {
  const element gray = gray_of(point.dtype, p);
  for_planes(3, [&](int c) {
    element &bits = p.planes[c];
    if (point.dtype == MD_UINT8)
      bits = md_truncated_level(md_saturated(as_level(bits), as_level(gray), point.amount));
    else bits = md_float_bits(md_clamp_unit(md_saturated(as_float(bits), as_float(gray), point.amount)));
  });
}

__device__ inline void turn_hue(const md_pass_point &point, pixel &p) {
  uint8_t levels[] = {as_level(p.planes[0]), as_level(p.planes[1]), as_level(p.planes[2])};
  float values[] = {as_float(p.planes[0]), as_float(p.planes[1]), as_float(p.planes[2])};
  if (point.dtype == MD_UINT8) md_turn_hue_u8(levels, static_cast<int16_t>(point.number));
  else md_turn_hue_f32(values, point.amount);
  for_planes(3, [&](int c) { p.planes[c] = point.dtype == MD_UINT8 ? levels[c] : md_float_bits(values[c]); });
}

__device__ inline void shift_hsv(md_dtype dtype, md_hsv_shift shift, pixel &p) {
  if (dtype != MD_UINT8) {
    float values[] = {as_float(p.planes[0]), as_float(p.planes[1]), as_float(p.planes[2])};
    md_shift_rgb_f32(values, shift);
    for_planes(3, [&](int c) { p.planes[c] = md_float_bits(values[c]); });
    return;
  }
  uint8_t levels[] = {as_level(p.planes[0]), as_level(p.planes[1]), as_level(p.planes[2])};
  md_to_hsv_u8(levels);
  md_gain_hsv_u8(levels, shift);
  md_shift_hsv_u8(levels, md_hsv_steps_of(shift.hue, shift.saturation, shift.value));
  md_from_hsv_u8(levels);
  for_planes(3, [&](int c) { p.planes[c] = levels[c]; });
}

__device__ inline void choose_channels(const int *sources, pixel &p) {
  const pixel given = p;
  for_planes(MD_PASS_PLANES, [&](int c) {
    for_planes(MD_PASS_PLANES, [&](int source) {
      if (sources[c] == source) p.planes[c] = given.planes[source];
    });
  });
}

// For the kinds that treat each value on its own.
__device__ inline element map_value(const md_pass &pass, const md_pass_point &point, int plane,
                                    element bits) {
  const char *data = constant<const char>(pass, point.data_at + pass.frame * point.frame_stride);
  const float *own = reinterpret_cast<const float *>(data) + MD_POINT_FLOATS * plane;
  const float value = as_float(bits);
  switch (point.kind) {
  case MD_POINT_LOOK_UP:
    return load_element(data + (plane * int64_t{256} + as_level(bits)) * point.number, point.number);
  case MD_POINT_CONTRAST: {
    float offset = static_cast<float>(*reinterpret_cast<const double *>(data) * point.scale);
    return point.dtype == MD_UINT8 ? md_linear_u8(as_level(bits), point.amount, offset)
                                   : md_float_bits(md_linear_f32(value, point.amount, offset));
  }
  case MD_POINT_NORMALIZE: return md_float_bits(md_normalized(value, own[0], own[1]));
  case MD_POINT_LINEAR: return md_float_bits(md_linear_f32(value, own[0], own[1]));
  case MD_POINT_GAMMA:
    return md_float_bits(md_gamma_f32(value, point.amount, static_cast<float>(point.scale)));
  case MD_POINT_SOLARIZE: return md_float_bits(md_solarized_f32(value, point.amount));
  case MD_POINT_POSTERIZE: return md_float_bits(md_posterized_f32(value, point.amount));
  case MD_POINT_TO_LEVELS: return md_float_to_level(value);
  case MD_POINT_ROUND_TO_LEVELS: return md_truncated_level(rintf(value));
  case MD_POINT_TO_FLOAT16: return md_float_to_float16(value);
  default: return md_float_to_bfloat16(value);
  }
}

__device__ inline void apply_points(const md_pass &pass, pixel &p) {
  int planes = pass.planes;
  for (int i = 0; i < pass.point_count; i++) {
    const md_pass_point &point = pass.points[i];
    switch (point.kind) {
    case MD_POINT_CHANNELS:
      choose_channels(constant<const int>(pass, point.data_at), p);
      planes = point.number;
      break;
    case MD_POINT_GRAY:
      p.planes[0] = gray_of(point.dtype, p);
      planes = 1;
      break;
    case MD_POINT_SATURATION: saturate(point, p); break;
    case MD_POINT_HUE: turn_hue(point, p); break;
    case MD_POINT_HSV_SHIFT:
      shift_hsv(point.dtype, *constant<const md_hsv_shift>(pass, point.data_at), p);
      break;
    default:
      for_planes(planes,
                 [&](int c) { p.planes[c] = map_value(pass, point, pass.first_plane + c, p.planes[c]); });
    }
  }
}

#endif
