// Tensors on a GPU. Such a tensor is a plan that the GPU runs: reading it from the CPU downloads the result,
// and handing it to another library leaves the result where it is.
#ifndef MD_DEVICE_LOCATION_H
#define MD_DEVICE_LOCATION_H

#include "runtime/core/tensor.h"
#include "runtime/device/device.h"

// "cpu" gives NULL. Fails, with the reason, for a GPU that cannot be used.
md_status md_find_location(md_context *context, const char *name, const md_location **out);

// The context's own device for a location, which it opens on first use and keeps.
md_status md_context_device(md_context *context, const md_location *location, md_device **out);

// Makes `device` that one, in place of any other.
void md_context_use_device(md_context *context, md_device *device);

// The values of a tensor that is on a GPU, dense, in a block: the one that they are in already, or a new one.
md_status md_tensor_to_block(md_context *context, const md_tensor *tensor, md_block **out);
// The same as a plain tensor, which holds no other plan.
md_status md_tensor_to_resident(md_context *context, const md_tensor *tensor, md_tensor *out);

// Picks slices of the first dimension without leaving the GPU. `rows` count from 0, and are in range.
md_status md_device_pick_rows(md_context *context, const md_tensor *tensor, const int64_t *rows,
                              int64_t count, md_tensor *out);

#endif
