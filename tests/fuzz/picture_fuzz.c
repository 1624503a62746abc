// BMP, PNG, GIF, TIFF, WebP and NPY. What decodes must have the shape that its header gave, in every mode.
#include "runtime/ops/decode.h"

#include <stdlib.h>

enum { MOST_PIXELS = 1 << 14, MOST_BYTES = 1 << 24 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void decode(md_context *context, md_buffer *bytes, const md_image_info *info) {
  md_image_mode mode = (md_image_mode)(bytes->size % (MD_MODE_UNCHANGED + 1));
  md_tensor image = {0}, mask = {0};
  if (md_image_decode(context, bytes, &(md_decode_options){.mode = mode}, &image) == MD_OK) {
    if (image.shape[1] != info->upright.height || image.shape[2] != info->upright.width) abort();
    if (mode == MD_MODE_UNCHANGED && image.dtype != info->dtype) abort();
    if (md_mask_decode(context, bytes, NULL, NULL, &mask) == MD_OK && mask.shape[1] != image.shape[2])
      abort();
  }
  md_tensor_release(&image);
  md_tensor_release(&mask);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  md_context context;
  if (md_context_init(&context, &(md_heap_options){.unpooled = true}) != MD_OK) return 0;
  context.limits.image_pixels = MOST_PIXELS;
  context.limits.tensor_bytes = MOST_BYTES;
  md_buffer *bytes = md_buffer_borrow(&context, (void *)data, size, NULL, NULL);
  md_image_info info;
  if (bytes && md_image_probe(&context, bytes, NULL, &info) == MD_OK) decode(&context, bytes, &info);
  md_buffer_release(bytes);
  md_context_release(&context);
  return 0;
}
