// The heads that read from another position: (x, y) is in the step's output.
#ifndef MD_CUDA_SAMPLING_CUH
#define MD_CUDA_SAMPLING_CUH

#include "cuda/pixel.cuh"

__device__ inline void pick(const md_pass &pass, int x, int y, pixel &out) {
  const auto &params = pass.params.pick;
  const int *m = params.matrix;
  int column = md_border_index(params.border, m[0] * x + m[1] * y + m[2], pass.input_width);
  int row = md_border_index(params.border, m[3] * x + m[4] * y + m[5], pass.input_height);
  for_planes(pass.planes, [&](int c) {
    int64_t plane = pass.first_plane + c;
    if (column < 0 || row < 0) {
      out.planes[c] = constant<const element>(pass, params.fill_at)[plane];
      return;
    }
    if (params.planes_at >= 0) plane = constant<const int64_t>(pass, params.planes_at)[plane];
    out.planes[c] = load_element(address(pass.in, plane, column - pass.in.x, row - pass.in.y), pass.in.size);
  });
}

__device__ inline void nearest(const md_pass &pass, int x, int y, pixel &out) {
  int column = md_nearest_source(&pass.params.nearest.across, x),
      row = md_nearest_source(&pass.params.nearest.down, y);
  for_planes(pass.planes, [&](int c) { out.planes[c] = input_at(pass, c, column, row); });
}

struct level_sums {
  using value = uint8_t;
  using weight = int16_t;
  using sum = int;
  static __device__ value finish(sum total) { return md_tap_sum_to_level(total); }
  static __device__ element bits(value result) { return result; }
};

struct float_sums {
  using value = float;
  using weight = float;
  using sum = float;
  static __device__ value finish(sum total) { return total; }
  static __device__ element bits(value result) { return md_float_bits(result); }
};

// The taps of one output. Without weights it is the input at `first` itself.
template <typename Sums> struct taps_of {
  const typename Sums::weight *weights = nullptr;
  int first, length = 1;

  __device__ taps_of(const md_pass &pass, const md_pass_taps &taps, int output) : first(output) {
    if (taps.stride == 0) return;
    weights = constant<const typename Sums::weight>(pass, taps.weights_at) +
              static_cast<int64_t>(output) * taps.stride;
    first = constant<const int>(pass, taps.first_at)[output];
    length = constant<const int>(pass, taps.length_at)[output];
  }

  template <typename Read> __device__ typename Sums::value apply(Read read) const {
    if (!weights) return read(0);
    typename Sums::sum total = weights[0] * read(0);
    for (int k = 1; k < length; k++) total += weights[k] * read(k);
    return Sums::finish(total);
  }
};

// Both axes at once. Each row's sum is rounded, as it is between the CPU's two steps.
template <typename Sums> __device__ inline void resample(const md_pass &pass, int x, int y, pixel &out) {
  const taps_of<Sums> across(pass, pass.params.resample.across, x - pass.x);
  const taps_of<Sums> down(pass, pass.params.resample.down, y - pass.y);
  const int64_t row_stride = pass.in.row_stride;
  for_planes(pass.planes, [&](int c) {
    const char *corner = address(pass.in, pass.first_plane + c, across.first, down.first);
    out.planes[c] = Sums::bits(down.apply([&](int row) {
      const auto *values = reinterpret_cast<const typename Sums::value *>(corner + row * row_stride);
      return across.apply([&](int column) { return values[column]; });
    }));
  });
}

__device__ inline float warp_position(const md_pass &pass, const md_warp_line &line, int axis, int x, int y) {
  const auto &params = pass.params.warp;
  float position = md_warp_along(&line, axis, x);
  if (md_warp_line_divides(&line)) position /= md_warp_along(&line, 2, x);
  const int map = pass.operands[0].channels > 1 ? 0 : axis; // both may be the channels of one operand
  if (pass.operands[map].frames > 0)
    position += params.gains[axis] * as_float(operand_at(pass, map, axis - pass.first_plane, x, y));
  if (params.border >= MD_BORDER_REFLECT)
    position = md_warp_fold(params.border, position, axis ? pass.input_height : pass.input_width);
  int start = axis ? pass.in.y : pass.in.x, length = axis ? pass.in.height : pass.in.width;
  return md_warp_clamp(position, static_cast<float>(start - 1), static_cast<float>(start + length));
}

__device__ inline void warp(const md_pass &pass, int x, int y, pixel &out) {
  const auto &params = pass.params.warp;
  const md_warp_line line = constant<const md_warp_line>(pass, params.lines_at)[y - pass.y];
  const bool is_nearest = params.sampling == MD_SAMPLE_NEAREST;
  float across = warp_position(pass, line, 0, x, y), down = warp_position(pass, line, 1, x, y);
  const float left = is_nearest ? md_warp_round(across) : md_warp_floor(across);
  const float top = is_nearest ? md_warp_round(down) : md_warp_floor(down);
  across -= left;
  down -= top;
  int columns[2], rows[2];
  for (int i = 0; i < 2; i++) {
    columns[i] = md_border_index(params.border, static_cast<int>(left) + i - pass.in.x, pass.in.width);
    rows[i] = md_border_index(params.border, static_cast<int>(top) + i - pass.in.y, pass.in.height);
  }
  for_planes(pass.planes, [&](int c) {
    auto tap = [&](int i, int j) {
      if (columns[i] < 0 || rows[j] < 0)
        return constant<const element>(pass, params.fill_at)[pass.first_plane + c];
      return load_element(address(pass.in, pass.first_plane + c, columns[i], rows[j]), pass.in.size);
    };
    if (is_nearest) out.planes[c] = tap(0, 0);
    else if (pass.in.dtype == MD_UINT8)
      out.planes[c] = md_warp_mix_levels(as_level(tap(0, 0)), as_level(tap(1, 0)), as_level(tap(0, 1)),
                                         as_level(tap(1, 1)), across, down);
    else
      out.planes[c] = md_float_bits(md_warp_mix_floats(
          as_float(tap(0, 0)), as_float(tap(1, 0)), as_float(tap(0, 1)), as_float(tap(1, 1)), across, down));
  });
}

#endif
