// Finding a file's reader, and what all readers share.
#include "runtime/codec/picture.h"

#include "runtime/codec/jpeg/header.h"
#include "runtime/codec/png/png.h"

#include <string.h>

md_status md_fail_truncated(md_context *context) {
  return md_fail(context, MD_ERROR_FORMAT, "the file is truncated");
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

static const md_picture_reader *find_reader(md_image_format format) {
  if (format == MD_IMAGE_PNG) return &md_png_reader;
  const md_picture_reader *const *more = md_optional_picture_readers;
  while (more && *more && (*more)->format != format) more++;
  return more ? *more : NULL;
}

static md_status fail_unread(md_context *context, md_bytes file, md_image_format format) {
  if (file.size == 0) return md_fail(context, MD_ERROR_FORMAT, "the file is empty");
  if (format == MD_IMAGE_UNKNOWN)
    return md_fail(context, MD_ERROR_FORMAT, "this is not a picture in any known format");
  return md_fail(context, MD_ERROR_FORMAT, "%s does not read the format. Convert the file to JPEG or PNG",
                 format <= MD_IMAGE_TIFF ? "this build of moondog" : "moondog");
}

md_status md_picture_read(md_context *context, md_bytes file, md_picture *out) {
  md_image_format format = md_image_format_of(file.data, file.size);
  const md_picture_reader *reader = find_reader(format);
  return reader ? reader->read(context, file, out) : fail_unread(context, file, format);
}

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  if (out->format == MD_IMAGE_JPEG) return md_jpeg_probe(context, file, out);
  const md_picture_reader *reader = find_reader(out->format);
  return reader ? reader->probe(context, file, out) : fail_unread(context, file, out->format);
}

md_status md_image_probe(md_context *context, const md_buffer *bytes, const char *name, md_image_info *out) {
  *out = (md_image_info){md_image_format_of(bytes->data, bytes->size), .dtype = MD_UINT8};
  md_status status = probe(context, md_bytes_of(bytes), out);
  if (status == MD_OK && (out->stored.height <= 0 || out->stored.width <= 0))
    status = md_check_image_pixels(context, out->stored);
  if (out->orientation == 0) out->orientation = 1;
  out->upright = out->orientation > 4 ? (md_size){out->stored.width, out->stored.height} : out->stored;
  return md_name_failure(context, status, name, out->format);
}
