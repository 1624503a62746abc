// Pixels that are in a GPU's memory. To a plan they are a source: passes read them in place, and the CPU
// downloads them.
#ifndef MD_DEVICE_RESIDENT_H
#define MD_DEVICE_RESIDENT_H

#include "runtime/device/device.h"
#include "runtime/plan/plan.h"

// Its parameters are a pointer to the md_block, whose values are dense.
extern const md_step_class md_resident_step;

static inline md_block *md_resident_block(const md_plan *plan) { return *(md_block *const *)plan->params; }

// A plain tensor over the values in `block`, which it retains.
md_status md_resident_tensor(md_context *context, md_block *block, const md_location *location,
                             md_dtype dtype, int ndim, const int64_t *shape, md_tensor *out);

#endif
