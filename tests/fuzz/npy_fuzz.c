// What reads as an .npy file must read the same after it is written again.
#include "runtime/codec/npy.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool are_equal(const md_tensor *a, const md_tensor *b) {
  size_t size = (size_t)(md_tensor_count(a) * md_dtype_size(a->dtype));
  return a->dtype == b->dtype && a->ndim == b->ndim &&
         memcmp(a->shape, b->shape, (size_t)a->ndim * sizeof *a->shape) == 0 &&
         (size == 0 || memcmp(md_tensor_bytes(a), md_tensor_bytes(b), size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  md_tensor first = {0}, second = {0};
  md_buffer *file = NULL;
  if (md_npy_decode(&context, data, size, &first) == MD_OK &&
      (md_npy_encode(&context, &first, &file) != MD_OK ||
       md_npy_decode(&context, file->data, file->size, &second) != MD_OK || !are_equal(&first, &second)))
    abort();
  md_buffer_release(file);
  md_tensor_release(&first);
  md_tensor_release(&second);
  md_context_release(&context);
  return 0;
}
