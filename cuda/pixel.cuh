// A pixel in a thread's registers, and reading it from a pass's memory.
#ifndef MD_CUDA_PIXEL_CUH
#define MD_CUDA_PIXEL_CUH

#include "runtime/core/half.h"
#include "runtime/device/pass.h"

#include <cuda_runtime.h>

// The bits of one element of any dtype.
using element = uint64_t;

struct pixel {
  element planes[MD_PASS_PLANES];
};

// A constant loop bound with a test inside, so that the loop unrolls and the planes stay in registers.
template <typename Body> __device__ inline void for_planes(int count, Body body) {
#pragma unroll
  for (int c = 0; c < MD_PASS_PLANES; c++)
    if (c < count) body(c);
}

__device__ inline float as_float(element bits) { return md_float_from_bits(static_cast<uint32_t>(bits)); }
__device__ inline uint8_t as_level(element bits) { return static_cast<uint8_t>(bits); }

template <typename T> __device__ inline T *constant(const md_pass &pass, int64_t at) {
  return reinterpret_cast<T *>(pass.constants + at);
}

__device__ inline element load_element(const char *at, int size) {
  if (size == 1) return *reinterpret_cast<const uint8_t *>(at);
  if (size == 4) return *reinterpret_cast<const uint32_t *>(at);
  return size == 2 ? *reinterpret_cast<const uint16_t *>(at) : *reinterpret_cast<const uint64_t *>(at);
}

__device__ inline void store_element(char *at, int size, element bits) {
  if (size == 4) *reinterpret_cast<uint32_t *>(at) = static_cast<uint32_t>(bits);
  else if (size == 1) *reinterpret_cast<uint8_t *>(at) = static_cast<uint8_t>(bits);
  else if (size == 2) *reinterpret_cast<uint16_t *>(at) = static_cast<uint16_t>(bits);
  else *reinterpret_cast<uint64_t *>(at) = bits;
}

// A surface's `offset` is already at the pass's frame. The column and row count from the surface's corner.
__device__ inline char *address(const md_surface &surface, int64_t plane, int column, int row) {
  return surface.base + surface.offset + plane * surface.plane_stride + row * surface.row_stride +
         static_cast<int64_t>(column) * surface.size;
}

// The pass's plane `c`, at a position in the whole input.
__device__ inline element input_at(const md_pass &pass, int c, int x, int y) {
  return load_element(address(pass.in, pass.first_plane + c, x - pass.in.x, y - pass.in.y), pass.in.size);
}

// At a position in the whole operand. An axis of one element is broadcast.
__device__ inline element operand_at(const md_pass &pass, int slot, int c, int x, int y) {
  const md_surface &operand = pass.operands[slot];
  return load_element(address(operand, operand.channels > 1 ? pass.first_plane + c : 0,
                              operand.width > 1 ? x - operand.x : 0, operand.height > 1 ? y - operand.y : 0),
                      operand.size);
}

#endif
