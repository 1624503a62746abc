// The CPU executor. A stage is a step that reads an area (or a source), with the row steps after it. Each
// stage runs in strips that stay in the cache, and the last step of all writes straight to the target. The
// last stage of an operand runs in turn with its reader, a strip at a time, so its result is never stored.
#ifndef MD_PLAN_EXECUTE_H
#define MD_PLAN_EXECUTE_H

#include "runtime/plan/plan.h"

// Writes a region of `plan`, which is not empty, densely to `target`.
md_status md_execute_region(md_context *context, md_plan *plan, md_rect region, void *target);

// The strides of dense pixels.
md_pixels md_dense_pixels(const md_raster *raster);

#endif
