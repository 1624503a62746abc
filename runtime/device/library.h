// Finds the GPU library: MOONDOG_CUDA_LIBRARY, or else libmoondog_cuda.so beside this code or on the loader's
// path.
#ifndef MD_DEVICE_LIBRARY_H
#define MD_DEVICE_LIBRARY_H

#include "runtime/core/context.h"
#include "runtime/device/backend.h"

// It is looked for once in a process, and stays loaded.
md_status md_load_backend(md_context *context, const md_backend **out);

#endif
