// The table that a GPU library gives the runtime. It is loaded at run time, so the runtime links none of
// CUDA. Valid C and C++.
#ifndef MD_DEVICE_BACKEND_H
#define MD_DEVICE_BACKEND_H

#include "runtime/device/pass.h"

#include <stddef.h>

// The library is built with the runtime that loads it, and must be of the same version.
#define MD_BACKEND_SYMBOL "mdog_cuda_backend"

typedef enum md_memory { MD_MEMORY_DEVICE, MD_MEMORY_PINNED } md_memory;

// Each function gives 0, or a code for `explain`. Streams and events are the vendor's handles. All but the
// first three act on the device that `select` last chose on this thread.
typedef struct md_backend {
  const char *version;
  size_t pass_size;
  int out_of_memory; // the code

  const char *(*explain)(int code);
  int (*count)(int *devices);
  // Gives the device that was selected before, for the caller to put back: the host may use CUDA too.
  int (*select)(int device, int *previous);

  int (*allocate)(md_memory memory, size_t size, void **out);
  int (*free)(md_memory memory, void *block);

  int (*new_stream)(void **out);
  int (*free_stream)(void *stream);
  int (*new_event)(void **out);
  int (*free_event)(void *event);
  int (*record)(void *event, void *stream);
  int (*query)(void *event); // not 0 while the event is still to come
  int (*await)(void *event);
  int (*make_wait)(void *stream, void *event);
  int (*finish)(void *stream);

  // These only enqueue their work.
  int (*upload)(void *to, const void *from, size_t size, void *stream);
  int (*download)(void *to, const void *from, size_t size, void *stream);
  int (*copy)(void *to, const void *from, size_t size, void *stream);
  // One launch for `count` independent passes, which are in device memory. None is wider or higher than
  // given.
  int (*launch)(const md_pass *passes, int count, int width, int height, int has_expressions, void *stream);
} md_backend;

#endif
