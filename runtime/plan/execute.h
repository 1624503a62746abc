// The CPU executor. A stage is a step that reads an area (or a source), with the row steps after it. Each
// stage runs in strips that stay in the cache, and the last step of all writes straight to the target. The
// last stage of an operand runs in turn with its reader, a strip at a time, so its result is never stored.
#ifndef MD_PLAN_EXECUTE_H
#define MD_PLAN_EXECUTE_H

#include "runtime/plan/plan.h"

// Writes a region of `plan`, which is not empty, densely to `target`.
md_status md_execute_region(md_context *context, md_plan *plan, md_rect region, void *target);

// Computes chosen rows of a plan without the others.
typedef struct md_row_reader md_row_reader;

// Whether `plan` can be read so: it is one frame of a step that `is_formula`, and has no main input.
bool md_can_skip_rows(const md_plan *plan);
// `plan` outlives the reader, and no other plan runs until that is closed. It must be, also after a failure.
md_status md_open_rows(md_context *context, md_plan *plan, md_row_reader **out);
// Writes `count` whole rows from `first` on densely to `target`.
md_status md_read_rows(md_row_reader *reader, int first, int count, void *target);
void md_close_rows(md_row_reader *reader);

// The strides of dense pixels.
md_pixels md_dense_pixels(const md_raster *raster);

#endif
