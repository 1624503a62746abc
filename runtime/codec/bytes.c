#include "runtime/codec/bytes.h"

#include "runtime/core/numbers.h"

#include <string.h>

size_t md_bytes_take(md_bytes *bytes, void *out, size_t count) {
  count = MD_MIN(count, bytes->size);
  memcpy(out, bytes->data, count);
  *bytes = (md_bytes){bytes->data + count, bytes->size - count};
  return count;
}
