#include "runtime/codec/bytes.h"

#include "runtime/core/numbers.h"

#include <string.h>

size_t md_bytes_take(md_bytes *bytes, void *out, size_t count) {
  count = MD_MIN(count, bytes->size);
  memcpy(out, bytes->data, count);
  *bytes = (md_bytes){bytes->data + count, bytes->size - count};
  return count;
}

md_status md_byte_sink_reserve(md_context *context, md_byte_sink *sink, size_t more) {
  if (sink->buffer && sink->buffer->size - sink->size >= more) return MD_OK;
  md_buffer *larger = md_buffer_new(context, sink->size + MD_MAX(more, sink->size));
  if (!larger) return MD_ERROR_MEMORY;
  if (sink->buffer) memcpy(larger->data, sink->buffer->data, sink->size);
  md_buffer_release(sink->buffer);
  sink->buffer = larger;
  return MD_OK;
}

md_status md_byte_sink_append(md_context *context, md_byte_sink *sink, const void *data, size_t size) {
  MD_TRY(md_byte_sink_reserve(context, sink, size));
  memcpy(sink->buffer->data + sink->size, data, size);
  sink->size += size;
  return MD_OK;
}

md_status md_byte_sink_end(md_byte_sink *sink, md_status status, md_buffer **out) {
  if (status == MD_OK) {
    sink->buffer->size = sink->size;
    *out = sink->buffer;
  } else {
    md_buffer_release(sink->buffer);
  }
  *sink = (md_byte_sink){0};
  return status;
}
