// The heads that mix a pixel with its neighbours or with a second picture.
#ifndef MD_CUDA_MIXING_CUH
#define MD_CUDA_MIXING_CUH

#include "cuda/pixel.cuh"
#include "runtime/kernels/composite/pixel.h"
#include "runtime/kernels/filter/pixel.h"

__device__ inline void blur(const md_pass &pass, int x, int y, pixel &out) {
  const bool is_down = pass.head == MD_HEAD_BLUR_DOWN;
  const float *weights = constant<const float>(pass, pass.params.blur.weights_at);
  for_planes(pass.planes, [&](int c) {
    auto at = [&](int shift) {
      return is_down ? input_at(pass, c, x, md_border_index(MD_BORDER_REFLECT, y + shift, pass.input_height))
                     : input_at(pass, c, md_border_index(MD_BORDER_REFLECT, x + shift, pass.input_width), y);
    };
    auto fine = [&](int shift) {
      return is_down ? md_fine_of(as_level(at(shift))) : static_cast<int16_t>(at(shift));
    };
    if (pass.in.dtype == MD_FLOAT32) {
      float sum = 0;
      for (int k = 0; k <= pass.params.blur.radius; k++)
        sum += (as_float(at(-k)) + as_float(at(k))) * weights[k];
      out.planes[c] = md_float_bits(sum);
      return;
    }
    int sum = 0;
    for (int k = 0; k <= pass.params.blur.radius; k++)
      sum += md_blur_pair(fine(-k), fine(k), static_cast<int16_t>(weights[k] * MD_BLUR_ONE));
    out.planes[c] = is_down ? static_cast<uint16_t>(sum) : md_level_of(static_cast<int16_t>(sum));
  });
}

template <typename Read> __device__ inline auto sum_of_nine(Read read) {
  auto column = [&](int dx) { return read(dx, -1) + read(dx, 0) + read(dx, 1); };
  return column(-1) + column(0) + column(1);
}

__device__ inline void sharpen(const md_pass &pass, int x, int y, pixel &out) {
  const bool on_rim = x == 0 || y == 0 || x == pass.input_width - 1 || y == pass.input_height - 1;
  for_planes(pass.planes, [&](int c) {
    auto level = [&](int dx, int dy) { return as_level(input_at(pass, c, x + dx, y + dy)); };
    auto value = [&](int dx, int dy) { return as_float(input_at(pass, c, x + dx, y + dy)); };
    if (pass.in.dtype == MD_UINT8)
      out.planes[c] = on_rim ? level(0, 0)
                             : md_sharpened_u8(level(0, 0), static_cast<uint16_t>(sum_of_nine(level)),
                                               pass.params.amount);
    else
      out.planes[c] =
          md_float_bits(on_rim ? md_clamp_unit(value(0, 0))
                               : md_sharpened_f32(value(0, 0), sum_of_nine(value), pass.params.amount));
  });
}

__device__ inline element blended(md_dtype dtype, element a, element b, float weight) {
  return dtype == MD_UINT8 ? md_blended_u8(as_level(a), as_level(b), weight)
                           : md_float_bits(md_blended(as_float(a), as_float(b), weight));
}

__device__ inline void blend(const md_pass &pass, int x, int y, pixel &out) {
  for_planes(pass.planes, [&](int c) {
    out.planes[c] =
        blended(pass.in.dtype, input_at(pass, c, x, y), operand_at(pass, 0, c, x, y), pass.params.amount);
  });
}

__device__ inline void paste(const md_pass &pass, int x, int y, pixel &out) {
  const auto &place = pass.params.paste;
  const int column = x - place.x, row = y - place.y;
  const bool is_covered = column >= 0 && column < place.width && row >= 0 && row < place.height;
  for_planes(pass.planes, [&](int c) {
    out.planes[c] = input_at(pass, c, x, y);
    if (!is_covered) return;
    element patch = operand_at(pass, 0, c, column, row);
    element mask = pass.operands[1].frames > 0 ? operand_at(pass, 1, c, column, row) : 1;
    if (pass.operands[1].dtype == MD_FLOAT32)
      out.planes[c] = blended(pass.in.dtype, out.planes[c], patch, md_clamp_unit(as_float(mask)));
    else if (mask) out.planes[c] = patch;
  });
}

#endif
