// What lies beyond a picture's edge.
#ifndef MD_KERNELS_BORDER_PIXEL_H
#define MD_KERNELS_BORDER_PIXEL_H

#include "runtime/kernels/pixel.h"

// From MD_BORDER_REFLECT on, a border shows the picture again.
typedef enum md_border {
  MD_BORDER_CONSTANT,
  MD_BORDER_EDGE,      // aaa|abc
  MD_BORDER_REFLECT,   // dcb|abcd
  MD_BORDER_SYMMETRIC, // cba|abc
  MD_BORDER_WRAP,      // bcd|abcd
} md_border;

// The index in [0, length) that stands for `index`, or -1 for the constant.
MD_PIXEL int md_border_index(md_border border, int index, int length) {
  if (index >= 0 && index < length) return index;
  if (border == MD_BORDER_CONSTANT) return -1;
  if (border == MD_BORDER_EDGE || length == 1) return index < 0 ? 0 : length - 1;
  int period = border == MD_BORDER_WRAP ? length : 2 * length - (border == MD_BORDER_REFLECT ? 2 : 0);
  int phase = index < 0 ? index + period : index;
  if (phase < 0 || phase >= period)
    phase = (index % period + period) % period; // this divides, so it is skipped where possible
  return phase < length ? phase : period - phase - (border == MD_BORDER_SYMMETRIC);
}

#endif
