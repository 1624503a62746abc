// What all readers share.
#include "runtime/codec/picture.h"

#include <string.h>

md_status md_fail_truncated(md_context *context) {
  return md_fail(context, MD_ERROR_FORMAT, "the file is truncated");
}

md_status md_fail_array(md_context *context, int channels, md_dtype dtype) {
  return md_fail(context, MD_ERROR_FORMAT,
                 "it holds %d channel%s of %s, and no ordinary picture. Read it with mode = \"unchanged\"",
                 channels, channels == 1 ? "" : "s", md_dtype_names[dtype]);
}

// Up to four are channels. Else the two sides of a square tile are equal, whatever the number of its bands.
bool md_has_channels_last(const int64_t shape[3]) {
  if ((shape[0] <= 4) != (shape[2] <= 4)) return shape[2] <= 4;
  if (shape[0] == shape[1] || shape[1] == shape[2]) return shape[0] == shape[1];
  return shape[2] <= shape[0];
}

md_status md_check_image_pixels(md_context *context, md_size size) {
  if (size.height <= 0 || size.width <= 0)
    return md_fail(context, MD_ERROR_FORMAT, "the picture claims to be %d x %d", size.height, size.width);
  if ((int64_t)size.height * size.width <= context->limits.image_pixels) return MD_OK;
  return md_fail(context, MD_ERROR_LIMIT, "%d x %d pixels are past the limit image_pixels, which is %lld",
                 size.height, size.width, (long long)context->limits.image_pixels);
}

md_status md_picture_allocate(md_context *context, md_picture *picture, md_size size, int channels,
                              int bits) {
  MD_TRY(md_check_image_pixels(context, size));
  size_t total;
  int64_t shape[] = {channels, size.height, size.width};
  MD_TRY(md_dense_size(context, bits == 16 ? MD_UINT16 : MD_UINT8, 3, shape, &total));
  picture->size = size;
  picture->channels = channels;
  picture->bits = bits;
  picture->row_size = total / (size_t)size.height;
  picture->pixels = md_alloc(context, total);
  return picture->pixels ? MD_OK : MD_ERROR_MEMORY;
}

void md_picture_fill(md_picture *picture, int byte) {
  memset(picture->pixels, byte, picture->row_size * (size_t)picture->size.height);
}

md_status md_name_failure(md_context *context, md_status status, const char *name, md_image_format format) {
  if (status == MD_OK || status == MD_ERROR_INTERRUPTED) return status;
  if (status == MD_ERROR_FORMAT && format != MD_IMAGE_UNKNOWN)
    md_set_message(context, "cannot decode this %s: %s", md_image_format_name(format), context->message);
  return name ? md_fail(context, status, "%s: %s", name, context->message) : status;
}
