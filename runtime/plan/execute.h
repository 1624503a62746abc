// The CPU executor. A stage is a step that reads an area (or a source), with the row steps after it. Each
// stage runs in strips that stay in the cache, and the last step of all writes straight to the target.
#ifndef MD_PLAN_EXECUTE_H
#define MD_PLAN_EXECUTE_H

#include "runtime/plan/route.h"

// Writes a region of `plan`, which is not empty, densely to `target`.
md_status md_execute_region(md_context *context, md_plan *plan, md_rect region, void *target);

// Makes the tables of md_table_step that do the work of `count` MD_REACH_VALUE links on uint8, in `owner`'s
// scratch. They come from running those very steps, so the bytes are theirs.
md_status md_tabulate(md_step_run *owner, const md_link *links, int count, const void **tables);
void md_free_step_scratch(md_step_run *run);

// The strides of dense pixels.
md_pixels md_dense_pixels(const md_raster *raster);

#endif
