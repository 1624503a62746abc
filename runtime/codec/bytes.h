// Reading the bytes and integers of a file.
#ifndef MD_CODEC_BYTES_H
#define MD_CODEC_BYTES_H

#include "runtime/core/buffer.h"

static inline uint32_t md_big16(const uint8_t *at) { return (uint32_t)at[0] << 8 | at[1]; }
static inline uint32_t md_big32(const uint8_t *at) { return md_big16(at) << 16 | md_big16(at + 2); }
static inline uint32_t md_little16(const uint8_t *at) { return (uint32_t)at[1] << 8 | at[0]; }
static inline uint32_t md_little32(const uint8_t *at) { return md_little16(at + 2) << 16 | md_little16(at); }

typedef struct md_bytes {
  const uint8_t *data;
  size_t size;
} md_bytes;

static inline md_bytes md_bytes_of(const md_buffer *buffer) {
  return (md_bytes){(const uint8_t *)buffer->data, buffer->size};
}

// Moves up to `count` bytes from the start of `bytes` to `out`, and gives how many there were.
size_t md_bytes_take(md_bytes *bytes, void *out, size_t count);

#endif
