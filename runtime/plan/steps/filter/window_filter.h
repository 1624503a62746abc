// Filters over a window. A pad goes before each, so the steps themselves know no border: the window
// of the output's (x, y) has its top left corner at the input's (x, y).
#ifndef MD_PLAN_STEPS_FILTER_WINDOW_FILTER_H
#define MD_PLAN_STEPS_FILTER_WINDOW_FILTER_H

#include "runtime/kernels/border_pixel.h"
#include "runtime/plan/plan.h"

typedef struct md_filter_tap {
  int x;
  int y;
  float weight;
} md_filter_tap;

typedef struct md_correlate_params {
  int shift; // uint8: the weights are rounded to this many bits of fraction
  int count; // even
  md_filter_tap taps[];
} md_correlate_params;

// Takes uint8 or float32.
extern const md_step_class md_correlate_step;
// These take uint8. They have no parameters: each side of the window is the input's less the output's,
// plus 1.
extern const md_step_class md_median_step, md_box_step;

// All take any dtype but bool.

// `weights` holds the window's rows. Its centre is at half of its sides, rounded down.
void md_add_correlate(md_chain *chain, const double *weights, md_size window, md_border border);
// The sides are odd. The border is reflected.
void md_add_box_blur(md_chain *chain, md_size window);
// `size` is odd. The edge repeats.
void md_add_median(md_chain *chain, int size);

#endif
