// The steps that mix or choose among the channels of each pixel.
#ifndef MD_PLAN_STEPS_COLOUR_COLOUR_H
#define MD_PLAN_STEPS_COLOUR_COLOUR_H

#include "runtime/plan/plan.h"

// These three take three channels of uint8 or float32. The gray step has no parameters, and the others have a
// double: the saturation factor, or the hue shift in turns.
extern const md_step_class md_gray_step, md_saturation_step, md_hue_step;
// Its parameters are an int for each channel of the output: the channel of the input, from 0.
extern const md_step_class md_channels_step;

// These take three channels of any dtype but bool.
void md_add_gray(md_chain *chain);
void md_add_saturation(md_chain *chain, double factor);
void md_add_hue(md_chain *chain, double turns);

void md_add_channels(md_chain *chain, int *sources, int count);

// A `describe` for parameters that are one double.
void md_describe_number(const void *params, char *text, size_t size);

#endif
