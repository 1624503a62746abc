// Separable symmetric blurs with a reflected border, and the sharpness filter.
#ifndef MD_PLAN_STEPS_FILTER_BLUR_H
#define MD_PLAN_STEPS_FILTER_BLUR_H

#include "runtime/plan/plan.h"

// Past this, the roundings of a uint8 blur could add up to half a level, so it runs in float32.
#define MD_MAX_LEVELS_RADIUS 24

typedef struct md_blur_params {
  int radius_x;
  int radius_y;
  // For x and then for y, from the centre outwards, with the centre's halved. For uint8 they are whole
  // multiples of 1 / MD_BLUR_ONE.
  float weights[];
} md_blur_params;

// Both take uint8 or float32. The sharpness step's parameters are a double: the factor.
extern const md_step_class md_blur_step, md_sharpness_step;

// One axis of a Gaussian. With an infinite sigma it is a box.
typedef struct md_blur_axis {
  int radius;
  double sigma;
} md_blur_axis;

// These take any dtype but bool.
void md_add_blur(md_chain *chain, md_blur_axis x, md_blur_axis y);
void md_add_sharpness(md_chain *chain, double factor);

// `rect` with a margin on every side.
static inline md_rect md_grown_rect(md_rect rect, int x, int y) {
  return (md_rect){rect.x - x, rect.y - y, rect.width + 2 * x, rect.height + 2 * y};
}

#endif
