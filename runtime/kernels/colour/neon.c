#include "runtime/kernels/simd/neon.h"
#include "runtime/kernels/colour/loops.h"

static inline uint8x16x3_t load_pixels(const md_channel_rows *planes, int x) {
  uint8x16x3_t pixels;
  for (int c = 0; c < 3; c++) pixels.val[c] = vld1q_u8((const uint8_t *)planes->rows[c] + x);
  return pixels;
}

// Of a quarter of the pixels, before it is truncated.
static inline float32x4_t gray_of(uint8x16x3_t pixels, int quarter) {
  float32x4_t sum = to_floats(pixels.val[0], quarter) * MD_GRAY_RED;
  sum = vfmaq_n_f32(sum, to_floats(pixels.val[1], quarter), MD_GRAY_GREEN);
  return vfmaq_n_f32(sum, to_floats(pixels.val[2], quarter), MD_GRAY_BLUE);
}

static void gray_u8_neon(uint8_t *out, const md_channel_rows *in, int width) {
  if (width < 16) {
    gray_u8(out, in, width);
    return;
  }
  const md_channel_rows from = *in;
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    float32x4_t grays[4];
    for (int i = 0; i < 4; i++) grays[i] = gray_of(load_pixels(&from, x), i);
    vst1q_u8(out + x, truncated_levels(grays));
  }
}

static void saturate_u8_neon(const md_channel_rows *out, const md_channel_rows *in, int width, float factor) {
  if (width < 16) {
    saturate_u8(out, in, width, factor);
    return;
  }
  const md_channel_rows from = *in, to = *out;
  for (int x = 0; x < width; x = next_block(x, 16, width)) {
    uint8x16x3_t pixels = load_pixels(&from, x);
    float32x4_t grays[4], values[4];
    for (int i = 0; i < 4; i++) grays[i] = vrndmq_f32(gray_of(pixels, i));
    for (int c = 0; c < 3; c++) {
      for (int i = 0; i < 4; i++) values[i] = (to_floats(pixels.val[c], i) - grays[i]) * factor + grays[i];
      vst1q_u8((uint8_t *)to.rows[c] + x, truncated_levels(values));
    }
  }
}

static inline uint8x8_t hue_level(uint16x8_t rise, uint16x8_t low, uint16x8_t chroma) {
  uint16x8_t fine = low + vminq_u16(rise, chroma);
  return vshrn_n_u16(vsraq_n_u16(fine, fine, 8), MD_HUE_BITS);
}

// md_turn_hue_u8 of eight pixels.
static inline void turn_hue(uint8x8_t rgb[3], int16_t shift) {
  uint16x8_t r = vshll_n_u8(rgb[0], MD_HUE_BITS), g = vshll_n_u8(rgb[1], MD_HUE_BITS);
  uint16x8_t b = vshll_n_u8(rgb[2], MD_HUE_BITS);
  uint16x8_t high = vmaxq_u16(r, vmaxq_u16(g, b)), low = vminq_u16(r, vminq_u16(g, b));
  uint16x8_t chroma = high - low, two = chroma + chroma, four = two + two, turn = two + four;

  uint16x8_t hue =
      vbslq_u16(vceqq_u16(high, r), g - b, vbslq_u16(vceqq_u16(high, g), b - r + two, r - g + four));
  hue += vreinterpretq_u16_s16(vqrdmulhq_n_s16(vreinterpretq_s16_u16(four), shift));
  // A negative hue has wrapped round, and is large: the least of these three is the one within a turn.
  hue = vminq_u16(hue, vminq_u16(hue + turn, hue - turn));

  rgb[0] = hue_level(vqsubq_u16(vabdq_u16(hue, two + chroma), chroma), low, chroma);
  rgb[1] = hue_level(vqsubq_u16(two, vabdq_u16(hue, two)), low, chroma);
  rgb[2] = hue_level(vqsubq_u16(two, vabdq_u16(hue, four)), low, chroma);
}

static void turn_hue_u8_neon(const md_channel_rows *out, const md_channel_rows *in, int width,
                             int16_t shift) {
  if (width < 8) {
    turn_hue_u8(out, in, width, shift);
    return;
  }
  const md_channel_rows from = *in, to = *out;
  for (int x = 0; x < width; x = next_block(x, 8, width)) {
    uint8x8_t rgb[3];
    for (int c = 0; c < 3; c++) rgb[c] = vld1_u8((const uint8_t *)from.rows[c] + x);
    turn_hue(rgb, shift);
    for (int c = 0; c < 3; c++) vst1_u8((uint8_t *)to.rows[c] + x, rgb[c]);
  }
}

static uint32_t sum_u8_neon(const uint8_t *in, int width) {
  uint32x4_t sums = vdupq_n_u32(0);
  int x = 0;
  for (; x + 32 <= width; x += 32)
    sums = vpadalq_u16(sums, vpadalq_u8(vpaddlq_u8(vld1q_u8(in + x)), vld1q_u8(in + x + 16)));
  return vaddvq_u32(sums) + sum_u8(in + x, width - x);
}

void md_colour_use_neon(md_colour_kernels *kernels) {
  *kernels = colour_loops;
  kernels->gray_u8 = gray_u8_neon;
  kernels->saturate_u8 = saturate_u8_neon;
  kernels->turn_hue_u8 = turn_hue_u8_neon;
  kernels->sum_u8 = sum_u8_neon;
}
