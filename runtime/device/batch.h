// Running plans on a GPU: any number of different ones together, in as many launches as the longest has
// passes.
#ifndef MD_DEVICE_BATCH_H
#define MD_DEVICE_BATCH_H

#include "runtime/device/program.h"

// The CPU's share, for one tensor, on any thread: decoding, the steps that have no kernel, and the upload of
// only the region that is needed. `out` is all zero, and must be released even after a failure.
md_status md_stage(md_context *context, md_device *device, const md_tensor *tensor, md_program *out);

// Enqueues programs whose `result` is set. `*passes` is NULL, and may get the pinned block that was uploaded
// last, for the caller to release even after a failure.
md_status md_launch_staged(md_context *context, md_device *device, md_program *const *programs, size_t count,
                           md_block **passes);
// Enqueues the programs, whose results all have `size` bytes, and gives a block with those results end to
// end.
md_status md_run_staged(md_context *context, md_device *device, md_program *const *programs, size_t count,
                        size_t size, md_block **out);

#endif
