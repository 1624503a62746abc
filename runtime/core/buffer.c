#include "runtime/core/buffer.h"

#include <string.h>

md_buffer *md_buffer_new(md_context *context, size_t size) {
  _Static_assert(sizeof(md_buffer) <= MD_SLACK, "the bytes follow the header and keep the block's alignment");
  md_buffer *buffer = md_alloc(context, MD_SLACK + size);
  if (!buffer) return NULL;
  *buffer = (md_buffer){.references = 1, .data = (char *)buffer + MD_SLACK, .size = size, .padded = true};
  return buffer;
}

md_buffer *md_buffer_borrow(md_context *context, void *data, size_t size, void (*release)(void *owner),
                            void *owner) {
  md_buffer *buffer = md_alloc(context, sizeof *buffer);
  if (!buffer) return NULL;
  *buffer = (md_buffer){
      .references = 1, .data = data, .size = size, .read_only = true, .release = release, .owner = owner};
  return buffer;
}

md_status md_buffer_adopt(md_context *context, md_buffer *buffer) {
  char *copy = md_alloc(context, buffer->size);
  if (!copy) return MD_ERROR_MEMORY;
  if (buffer->size) memcpy(copy, buffer->data, buffer->size);
  if (buffer->release) buffer->release(buffer->owner);
  buffer->data = copy;
  buffer->padded = true;
  buffer->read_only = buffer->exposed = false;
  buffer->release = md_free;
  buffer->owner = copy;
  return MD_OK;
}

md_buffer *md_buffer_retain(md_buffer *buffer) {
  if (buffer) atomic_fetch_add(&buffer->references, 1);
  return buffer;
}

void md_buffer_release(md_buffer *buffer) {
  if (!buffer || atomic_fetch_sub(&buffer->references, 1) > 1) return;
  if (buffer->release) buffer->release(buffer->owner);
  md_free(buffer);
}
