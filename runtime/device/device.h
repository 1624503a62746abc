// runtime/device runs plans on a GPU. location.c ties a tensor to one. lowering.c turns the steps of its plan
// into passes (pass.h), with lower_geometry.c and lower_values.c for each class of step; the steps that have
// no GPU kernel run on the CPU first. program.c holds one picture's passes and what they need uploaded.
// batch.c launches many programs together, and staged.c gathers them from a loader's workers. resident.c
// makes a result the source of later plans. The kernels are in cuda/, which library.c loads as a table of
// functions (backend.h).
//
// An md_device is one GPU: one stream, and pools of its memory and of pinned memory. Any thread may use it.
// All of our work goes through that stream, in order, so a block of device memory may be released as soon as
// its last use is enqueued.
#ifndef MD_DEVICE_DEVICE_H
#define MD_DEVICE_DEVICE_H

#include "runtime/core/buffer.h"
#include "runtime/device/backend.h"

typedef struct md_device md_device;

// CUDA's handles for its default streams, which DLPack uses too.
enum { MD_LEGACY_STREAM = 1, MD_PER_THREAD_STREAM = 2 };

typedef struct md_block {
  char *data;
  size_t capacity;
  md_memory memory;
  md_device *device;
  atomic_int references;
  void *event;    // of pinned memory: after its last copy
  bool is_lent;   // another stream may still be reading it
  void *borrower; // that stream
  struct md_block *next;
} md_block;

// Fails, with the reason, where there is no CUDA library, driver or device.
md_status md_device_count(md_context *context, int *count);

md_status md_device_open(md_context *context, int index, md_device **out);
md_device *md_device_retain(md_device *device);
// It lives on until its last block is released. NULL is fine.
void md_device_release(md_device *device);
int md_device_index(const md_device *device);

md_status md_block_new(md_context *context, md_device *device, md_memory memory, size_t size, md_block **out);
md_block *md_block_retain(md_block *block);
void md_block_release(md_block *block);
// Makes `stream` wait for all that is enqueued so far, and keeps the block from reuse while that stream needs
// it.
md_status md_block_lend(md_context *context, md_block *block, void *stream);

// These enqueue.
md_status md_device_upload(md_context *context, void *to, md_block *pinned, size_t size);
md_status md_device_copy(md_context *context, md_device *device, void *to, const void *from, size_t size);
md_status md_device_launch(md_context *context, md_device *device, const md_pass *passes, int count,
                           int width, int height, bool has_expressions);
// These wait.
md_status md_device_download(md_context *context, md_device *device, void *to, const void *from, size_t size);
md_status md_block_await(md_context *context, const md_block *pinned); // for its last upload
md_status md_device_finish(md_context *context, md_device *device);

#endif
