// The steps that change a picture's dtype or range.
#ifndef MD_PLAN_STEPS_VALUES_CONVERT_H
#define MD_PLAN_STEPS_VALUES_CONVERT_H

#include "runtime/plan/plan.h"

typedef enum md_conversion {
  MD_CONVERT_CAST,  // as md_cast_run does
  MD_CONVERT_ROUND, // to the nearest value in an integer dtype's range
  MD_CONVERT_SCALE, // from one dtype's range of brightness to the other's
} md_conversion;

// Its parameters are an md_conversion.
extern const md_step_class md_convert_step;
// Its parameters are two doubles for each channel: the mean, and one over the deviation. It also takes uint8,
// which it first scales to float32.
extern const md_step_class md_normalize_step;

// Adds nothing if the chain has that dtype.
void md_add_convert(md_chain *chain, md_dtype dtype, md_conversion conversion);
// The chain has a float dtype. Each list has one number, or one for each channel.
void md_add_normalize(md_chain *chain, const double *means, int mean_count, const double *deviations,
                      int deviation_count);

// The float dtype in which pixels of `dtype` are filtered.
static inline md_dtype md_working_dtype(md_dtype dtype) {
  return dtype == MD_INT32 || dtype == MD_INT64 || dtype == MD_FLOAT64 ? MD_FLOAT64 : MD_FLOAT32;
}

#endif
