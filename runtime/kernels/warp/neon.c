#include "runtime/kernels/warp/warp.h"

#include "runtime/kernels/simd/block.h"

#include <arm_neon.h>

static inline float32x4_t along(const md_warp_line *line, int axis, float32x4_t columns) {
  return vaddq_f32(vdupq_n_f32(line->start[axis]), vmulq_n_f32(columns, line->slope[axis]));
}

static void project(md_warp_span *restrict span, const md_warp_line *restrict line, int first_column) {
  static const float lanes[4] = {0, 1, 2, 3};
  float32x4_t columns = vaddq_f32(vdupq_n_f32((float)first_column), vld1q_f32(lanes));
  bool divides = md_warp_line_divides(line);
  for (int i = 0, count = span->count; i < count; i += 4) {
    float32x4_t x = along(line, 0, columns), y = along(line, 1, columns);
    if (divides) {
      float32x4_t divisor = along(line, 2, columns);
      x = vdivq_f32(x, divisor);
      y = vdivq_f32(y, divisor);
    }
    vst1q_f32(span->x + i, x);
    vst1q_f32(span->y + i, y);
    columns = vaddq_f32(columns, vdupq_n_f32(4));
  }
}

static inline float32x4_t clamped(const float *positions, const md_warp_grid *grid, int axis) {
  float32x4_t value = vld1q_f32(positions), low = vdupq_n_f32(grid->low[axis]);
  return vminq_f32(vbslq_f32(vcgtq_f32(value, low), value, low), vdupq_n_f32(grid->high[axis]));
}

static void locate(md_warp_span *span, const float *xs, const float *ys, const md_warp_grid *restrict grid,
                   bool nearest) {
  for (int i = 0, count = span->count; i < count; i += 4) {
    float32x4_t x = clamped(xs + i, grid, 0), y = clamped(ys + i, grid, 1);
    int32x4_t column = nearest ? vcvtnq_s32_f32(x) : vcvtmq_s32_f32(x);
    int32x4_t row = nearest ? vcvtnq_s32_f32(y) : vcvtmq_s32_f32(y);
    vst1q_s32(span->cells + i, vmlaq_n_s32(vsubq_s32(column, vdupq_n_s32(grid->left)),
                                           vsubq_s32(row, vdupq_n_s32(grid->top)), grid->stride));
    if (nearest) continue;
    vst1q_f32(span->x + i, vsubq_f32(x, vrndmq_f32(x)));
    vst1q_f32(span->y + i, vsubq_f32(y, vrndmq_f32(y)));
  }
}

// The cells at[0] to at[3], and then their right neighbours.
static inline uint32x4x2_t four_pairs(const void *cells, const int32_t *at) {
  uint8x8_t pairs[4];
  for (int i = 0; i < 4; i++) pairs[i] = vld1_u8((const uint8_t *)cells + (ptrdiff_t)at[i] * 4);
  return vuzpq_u32(vreinterpretq_u32_u8(vcombine_u8(pairs[0], pairs[1])),
                   vreinterpretq_u32_u8(vcombine_u8(pairs[2], pairs[3])));
}

// Four pixels of four channels, in 16 bits each.
static inline int16x8x2_t mix_across(uint32x4x2_t pairs, uint8x16_t right) {
  uint8x16_t left = vsubq_u8(vdupq_n_u8(MD_WARP_ACROSS), right);
  uint8x16_t a = vreinterpretq_u8_u32(pairs.val[0]), b = vreinterpretq_u8_u32(pairs.val[1]);
  uint16x8_t low = vmlal_u8(vmull_u8(vget_low_u8(a), vget_low_u8(left)), vget_low_u8(b), vget_low_u8(right));
  uint16x8_t high = vmlal_high_u8(vmull_high_u8(a, left), b, right);
  return (int16x8x2_t){{vreinterpretq_s16_u16(low), vreinterpretq_s16_u16(high)}};
}

static inline uint8x8_t mix_down(int16x8_t top, int16x8_t bottom, uint32x4_t down) {
  int16x8_t fall = vqrdmulhq_s16(vsubq_s16(top, bottom), vreinterpretq_s16_u32(down));
  return vqrshrun_n_s16(vsubq_s16(top, fall), 7);
}

// Whole weights, which a product with `repeat` spreads through each 32 bits.
static inline uint32x4_t weights(const float *fractions, float one, uint32_t repeat) {
  return vmulq_n_u32(vcvtnq_u32_f32(vmulq_n_f32(vld1q_f32(fractions), one)), repeat);
}

static void mix_levels(uint8_t *out, const uint8_t *cells, int stride, const md_warp_span *span) {
  for (int i = 0, count = span->count; i < count; i += 4, out += 16) {
    uint8x16_t right = vreinterpretq_u8_u32(weights(span->x + i, MD_WARP_ACROSS, 0x01010101));
    uint32x4_t down = weights(span->y + i, MD_WARP_DOWN, 0x00010001);
    int16x8x2_t top = mix_across(four_pairs(cells, span->cells + i), right);
    int16x8x2_t bottom = mix_across(four_pairs(cells + (ptrdiff_t)stride * 4, span->cells + i), right);
    vst1q_u8(out, vcombine_u8(mix_down(top.val[0], bottom.val[0], vzip1q_u32(down, down)),
                              mix_down(top.val[1], bottom.val[1], vzip2q_u32(down, down))));
  }
}

static inline float32x4_t lerp(float32x4_t from, float32x4_t to, const float *fractions) {
  return vaddq_f32(from, vmulq_f32(vsubq_f32(to, from), vld1q_f32(fractions)));
}

static inline float32x4_t mix_row(const float *cells, const int32_t *at, const float *fractions) {
  uint32x4x2_t pairs = four_pairs(cells, at);
  return lerp(vreinterpretq_f32_u32(pairs.val[0]), vreinterpretq_f32_u32(pairs.val[1]), fractions);
}

static void mix_floats(float *out, const float *cells, int stride, const md_warp_span *span) {
  for (int i = 0, count = span->count; i < count; i += 4) {
    float32x4_t top = mix_row(cells, span->cells + i, span->x + i);
    float32x4_t bottom = mix_row(cells + stride, span->cells + i, span->x + i);
    vst1q_f32(out + i, lerp(top, bottom, span->y + i));
  }
}

static void join(uint8_t *cells, const uint8_t *row, ptrdiff_t plane_stride, int planes, int width) {
  if (width < 16) {
    md_warp_portable.join(cells, row, plane_stride, planes, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16x4_t channels;
    for (int c = 0; c < 4; c++)
      channels.val[c] = vld1q_u8(row + (c < planes ? c : planes - 1) * plane_stride + x);
    vst4q_u8(cells + (ptrdiff_t)x * 4, channels);
  }
}

static void split(uint8_t *row, ptrdiff_t plane_stride, int planes, const uint8_t *cells, int width) {
  if (width < 16) {
    md_warp_portable.split(row, plane_stride, planes, cells, width);
    return;
  }
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16x4_t channels = vld4q_u8(cells + (ptrdiff_t)x * 4);
    for (int c = 0; c < 4; c++)
      if (c < planes) vst1q_u8(row + c * plane_stride + x, channels.val[c]);
  }
}

// The portable `pick` is a load and a store for each pixel, which NEON cannot better.
void md_warp_use_neon(md_warp_kernels *kernels) {
  *kernels = (md_warp_kernels){project, locate, NULL, kernels->pick, mix_levels, mix_floats, join, split};
}
