// Reference-counted bytes. A buffer with more than one reference is never written to: it is copied first.
// That one rule gives tensors their copy-on-write, and lets a plan keep the values that it was made from.
#ifndef MD_CORE_BUFFER_H
#define MD_CORE_BUFFER_H

#include "runtime/core/context.h"

#include <stdatomic.h>

typedef struct md_buffer {
  atomic_int references;
  char *data;
  size_t size;
  bool padded;    // MD_SLACK bytes past the end may be read
  bool read_only; // lent to us: a writer copies it even as its only holder
  bool exposed;   // others read and write it at will (DLPack): writes go in place, and snapshots copy it
  void (*release)(void *owner);
  void *owner;
} md_buffer;

// These set the message and give NULL when memory runs out.
md_buffer *md_buffer_new(md_context *context, size_t size);
// A read-only buffer over memory that is not ours. `release` may be NULL, and is not called on failure.
md_buffer *md_buffer_borrow(md_context *context, void *data, size_t size, void (*release)(void *owner),
                            void *owner);

// Moves a borrowed buffer's bytes into our own memory and releases the lender's.
md_status md_buffer_adopt(md_context *context, md_buffer *buffer);

md_buffer *md_buffer_retain(md_buffer *buffer);
void md_buffer_release(md_buffer *buffer);

#endif
