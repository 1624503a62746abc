// Erosion and dilation: the least or the greatest value under a window. What lies outside the picture does
// not count. They take any dtype.
#ifndef MD_PLAN_STEPS_FILTER_MORPHOLOGY_H
#define MD_PLAN_STEPS_FILTER_MORPHOLOGY_H

#include "runtime/plan/plan.h"

// `window` is relative to the pixel, and contains it. The time for each pixel has a bound that does not
// depend on its size.
void md_add_rectangle_extreme(md_chain *chain, bool erodes, md_rect window);

// The window is the elements of `cells` that are not 0, of which there is at least one. The cell at half its
// height and width lies over the pixel. The time goes by the number of runs in its rows.
void md_add_window_extreme(md_chain *chain, bool erodes, const uint8_t *cells, md_size size);

#endif
