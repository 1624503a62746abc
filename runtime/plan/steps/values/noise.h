// Adds Gaussian noise that depends on a key and on each value's position alone.
#ifndef MD_PLAN_STEPS_VALUES_NOISE_H
#define MD_PLAN_STEPS_VALUES_NOISE_H

#include "runtime/plan/plan.h"

// A row's key is md_random_at(key, the row's position among all rows of all planes).
typedef struct md_noise_params {
  uint64_t key;
  double mean; // as fractions of full brightness
  double sigma;
  bool clips;
} md_noise_params;

// Takes uint8 or float32.
extern const md_step_class md_noise_step;

// Takes any dtype but bool.
void md_add_noise(md_chain *chain, md_noise_params params);

#endif
