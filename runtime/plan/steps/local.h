// Filters that are not separable. A pad goes before each, so the steps themselves know no border: the window
// of the output's (x, y) has its top left corner at the input's (x, y).
#ifndef MD_PLAN_STEPS_LOCAL_H
#define MD_PLAN_STEPS_LOCAL_H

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
// Takes uint8. It has no parameters: its window is as much wider than a pixel as its input is than its
// output.
extern const md_step_class md_median_step;

// Both take any dtype but bool. `weights` holds the window's rows, whose centre is at (width / 2, height /
// 2).
void md_add_correlate(md_chain *chain, const double *weights, md_size window, md_border border);
// `size` is odd. The edge repeats.
void md_add_median(md_chain *chain, int size);

#endif
