// The steps that map each value on its own, in any dtype but bool. Integers are truncated.
#ifndef MD_PLAN_STEPS_COLOUR_TONE_H
#define MD_PLAN_STEPS_COLOUR_TONE_H

#include "runtime/plan/plan.h"

// value * gain + offset, clamped to the range of brightness.
typedef struct md_linear_params {
  double gain;
  int offset_count; // 1, or one for each channel
  double offsets[]; // as fractions of full brightness
} md_linear_params;

typedef struct md_gamma_params {
  double gamma;
  double gain;
} md_gamma_params;

extern const md_step_class md_linear_step, md_gamma_step;
// Its parameters are a double: the value from which it inverts.
extern const md_step_class md_solarize_step;
// Its parameters are an int: the bits that it keeps, at most 8.
extern const md_step_class md_posterize_step;

// The gain and the offsets are within MD_MAX_GAIN.
void md_add_linear(md_chain *chain, double gain, const double *offsets, int offset_count);
void md_add_gamma(md_chain *chain, double gamma, double gain);
void md_add_solarize(md_chain *chain, double threshold);
void md_add_posterize(md_chain *chain, int bits);

#endif
