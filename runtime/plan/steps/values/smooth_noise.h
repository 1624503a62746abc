// A source of gradient noise in Perlin's manner, summed over octaves. A value depends on a key, its plane and
// its position alone.
#ifndef MD_PLAN_STEPS_VALUES_SMOOTH_NOISE_H
#define MD_PLAN_STEPS_VALUES_SMOOTH_NOISE_H

#include "runtime/plan/plan.h"

enum { MD_MOST_OCTAVES = 16 };

typedef struct md_smooth_noise_params {
  uint64_t key;
  double cell_width, cell_height; // of the first octave's lattice, in pixels: at least 1
  int octaves;                    // each has cells of half the size
  double persistence;             // each octave's weight, as a share of the one before
  int top, left;                  // where the result's corner lies in the endless field
} md_smooth_noise_params;

// `output` is float32. The values lie between -1 and 1.
void md_add_smooth_noise(md_chain *chain, md_raster output, md_smooth_noise_params params);

#endif
