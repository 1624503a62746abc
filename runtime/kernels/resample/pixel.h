// Which inputs make an output of a resize, and with what weights.
#ifndef MD_KERNELS_RESAMPLE_PIXEL_H
#define MD_KERNELS_RESAMPLE_PIXEL_H

#include "runtime/kernels/pixel.h"

#include <math.h>

typedef enum md_interpolation {
  MD_NEAREST,
  MD_NEAREST_EXACT,
  MD_BILINEAR,
  MD_BICUBIC,
  MD_LANCZOS,  // of three lobes, as Pillow's
  MD_LANCZOS4, // of four, as OpenCV's
  MD_AREA      // each input counts by the share of the output that it covers
} md_interpolation;

// The fraction bits of the weights of uint8 pixels.
#define MD_TAP_BITS 14

typedef struct md_axis {
  int from; // the input's length
  int to;   // the output's
  md_interpolation interpolation;
  int antialias;
} md_axis;

typedef struct md_tap_span {
  int first;
  int length;
  double centre; // in the input's continuous coordinates
} md_tap_span;

MD_PIXEL int md_nearest_source(const md_axis *axis, int output) {
  int64_t half_steps = 2 * (int64_t)output + (axis->interpolation == MD_NEAREST_EXACT);
  return (int)(half_steps * axis->from / (2 * (int64_t)axis->to));
}

// Antialiasing widens the filter by the factor of a reduction.
MD_PIXEL double md_filter_width(const md_axis *axis) {
  return axis->antialias && axis->from > axis->to ? (double)axis->from / axis->to : 1;
}

MD_PIXEL int md_filter_radius(const md_axis *axis) {
  return axis->interpolation == MD_AREA ? 1 : (int)axis->interpolation - MD_BILINEAR + 1;
}

MD_PIXEL md_tap_span md_filter_span(const md_axis *axis, int output) {
  double centre = (double)axis->from / axis->to * (output + 0.5);
  double reach = md_filter_radius(axis) * md_filter_width(axis);
  int first = (int)(centre - reach + 0.5), end = (int)(centre + reach + 0.5);
  if (axis->interpolation == MD_AREA) {
    first = (int)((int64_t)output * axis->from / axis->to);
    end = (int)((((int64_t)output + 1) * axis->from + axis->to - 1) / axis->to);
    if (!axis->antialias && end > first + 2) end = first + 2;
  }
  if (first < 0) first = 0;
  if (end > axis->from) end = axis->from;
  md_tap_span span = {first, end - first, centre};
  return span;
}

MD_PIXEL double md_filter(const md_axis *axis, double distance) {
  double x = fabs(distance);
  if (x >= md_filter_radius(axis)) return 0;
  if (axis->interpolation == MD_BILINEAR) return 1 - x;
  if (axis->interpolation ==
      MD_BICUBIC) { // Keys' cubic, with Pillow's constant when antialiasing, else OpenCV's
    double a = axis->antialias ? -0.5 : -0.75;
    return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : a * (x - 1) * (x - 2) * (x - 2);
  }
  double angle = 3.14159265358979323846 * x, lobes = md_filter_radius(axis);
  return x == 0 ? 1 : lobes * sin(angle) * sin(angle / lobes) / (angle * angle);
}

// The length of the output that an input covers. The last input of a span takes all the rest.
MD_PIXEL double md_covered_length(const md_axis *axis, const md_tap_span *span, int input) {
  double half = 0.5 * axis->from / axis->to;
  double start = input == span->first ? span->centre - half : input;
  return (input == span->first + span->length - 1 ? span->centre + half : input + 1) - start;
}

// Not yet divided by the sum over the span. Without antialiasing the edge pixels repeat, and so take the
// weights of what lies beyond them.
MD_PIXEL double md_filter_weight(const md_axis *axis, const md_tap_span *span, int input,
                                 double inverse_width) {
  if (axis->interpolation == MD_AREA) return md_covered_length(axis, span, input);
  double distance = input + 0.5 - span->centre;
  double weight = md_filter(axis, distance * inverse_width);
  for (int beyond = 1; !axis->antialias && beyond <= md_filter_radius(axis); beyond++) {
    if (input == 0) weight += md_filter(axis, distance - beyond);
    if (input == axis->from - 1) weight += md_filter(axis, distance + beyond);
  }
  return weight;
}

MD_PIXEL uint8_t md_tap_sum_to_level(int sum) {
  return md_saturate_u8((sum + (1 << (MD_TAP_BITS - 1))) >> MD_TAP_BITS);
}

#endif
