// Resizing: by a filter, one axis at a time, or by the nearest pixel.
#ifndef MD_PLAN_STEPS_GEOMETRY_RESAMPLE_H
#define MD_PLAN_STEPS_GEOMETRY_RESAMPLE_H

#include "runtime/kernels/resample/resample.h"
#include "runtime/plan/plan.h"

// Indexed by md_interpolation; ends with NULL.
extern const char *const md_interpolation_names[];

// Their parameters are an md_axis. They take uint8, float32 and float64.
extern const md_step_class md_resample_x_step, md_resample_y_step;

// The taps of `count` outputs from `start` on, for pixels of the run's dtype, in the run's scratch. Their
// `first` counts from the input `origin`.
md_status md_make_taps(md_step_run *run, const md_axis *axis, int start, int count, int origin,
                       md_taps *taps);

// Takes any dtype.
void md_add_resize(md_chain *chain, md_size size, md_interpolation interpolation, bool antialias);

#endif
