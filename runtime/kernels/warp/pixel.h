// Where a warp reads, and how it mixes what it finds. Positions are in the source, with pixel centres at
// whole numbers.
#ifndef MD_KERNELS_WARP_PIXEL_H
#define MD_KERNELS_WARP_PIXEL_H

#include "runtime/kernels/border_pixel.h"

#include <math.h>

// Positions are float32, which tells quarter pixels apart up to here.
#define MD_MAX_WARP_SIDE (1 << 21)

// The weights of uint8 pixels: these stand for 1.
#define MD_WARP_ACROSS 128
#define MD_WARP_DOWN 32767

typedef enum md_sampling { MD_SAMPLE_NEAREST, MD_SAMPLE_BILINEAR, MD_SAMPLE_BICUBIC } md_sampling;

// A row of the result is a line in the source: x, y and the projective divisor at column 0, and their slopes.
typedef struct md_warp_line {
  float start[3];
  float slope[3];
} md_warp_line;

// `matrix` has three rows, and takes a pixel of the result to its position.
MD_PIXEL md_warp_line md_warp_line_of(const double *matrix, int row) {
  md_warp_line line;
  for (int i = 0; i < 3; i++, matrix += 3) {
    line.start[i] = (float)(matrix[1] * row + matrix[2]);
    line.slope[i] = (float)matrix[0];
  }
  return line;
}

MD_PIXEL int md_warp_line_divides(const md_warp_line *line) {
  return line->start[2] != 1 || line->slope[2] != 0;
}

MD_PIXEL float md_warp_along(const md_warp_line *line, int axis, int column) {
  return line->start[axis] + line->slope[axis] * (float)column;
}

// NaN gives `low`.
MD_PIXEL float md_warp_clamp(float position, float low, float high) {
  position = position > low ? position : low;
  return position < high ? position : high;
}

// Halves go to the even number. Beside 1.5 * 2^23 a float's last place is 1, so the addition does it.
MD_PIXEL float md_warp_round(float position) { return (position + 12582912.0F) - 12582912.0F; }

MD_PIXEL float md_warp_floor(float position) {
  float nearest = md_warp_round(position);
  return nearest > position ? nearest - 1 : nearest;
}

// The position inside the picture that a mirrored or wrapped border shows at `position`.
MD_PIXEL float md_warp_fold(md_border border, float position, int length) {
  float first = border == MD_BORDER_REFLECT ? 0 : -0.5F;
  float span = (float)(length - 1) - 2 * first;
  if (position >= first && position <= first + span) return position;
  if (span == 0) return 0;
  if (border == MD_BORDER_WRAP) {
    float rest = fmodf(position - first, span);
    return first + (rest < 0 ? rest + span : rest);
  }
  float phase = fabsf(position - first);
  if (phase > 2 * span) phase = fmodf(phase, 2 * span);
  return first + (phase > span ? 2 * span - phase : phase);
}

// `across` and `down` are the position's fractions. The roundings are those of 16-bit vector lanes.
MD_PIXEL uint8_t md_warp_mix_levels(int top_left, int top_right, int bottom_left, int bottom_right,
                                    float across, float down) {
  int right = (int)md_warp_round(across * MD_WARP_ACROSS), left = MD_WARP_ACROSS - right;
  int top = top_left * left + top_right * right, bottom = bottom_left * left + bottom_right * right;
  int fall = ((top - bottom) * (int)md_warp_round(down * MD_WARP_DOWN) + (1 << 14)) >> 15;
  return (uint8_t)((top - fall + MD_WARP_ACROSS / 2) / MD_WARP_ACROSS);
}

MD_PIXEL float md_warp_mix_floats(float top_left, float top_right, float bottom_left, float bottom_right,
                                  float across, float down) {
  float top = top_left + (top_right - top_left) * across;
  float bottom = bottom_left + (bottom_right - bottom_left) * across;
  return top + (bottom - top) * down;
}

MD_PIXEL double md_warp_lerp(double from, double to, double fraction) {
  return from + (to - from) * fraction;
}

// Keys' cubic with a = -0.75 through four values, at `fraction` of the way from the second to the third.
MD_PIXEL double md_warp_cubic(const double *values, double fraction) {
  double t = fraction, u = 1 - fraction;
  double before = -0.75 * t * u * u, after = -0.75 * u * t * t, next = (1.25 * u - 2.25) * u * u + 1;
  return values[1] + before * (values[0] - values[1]) + next * (values[2] - values[1]) +
         after * (values[3] - values[1]);
}

#endif
