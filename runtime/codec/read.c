// Hands a file to the reader of its format.
#include "runtime/codec/jpeg/header.h"
#include "runtime/codec/npy.h"
#include "runtime/codec/png/png.h"
#include "runtime/core/file.h"

const md_picture_reader *md_picture_reader_of(md_image_format format) {
  if (format == MD_IMAGE_PNG) return &md_png_reader;
  if (format == MD_IMAGE_NPY) return &md_npy_reader;
  const md_picture_reader *const *more = md_optional_picture_readers;
  while (more && *more && (*more)->format != format) more++;
  return more ? *more : NULL;
}

static md_status fail_unread(md_context *context, md_bytes file, md_image_format format) {
  if (file.size == 0) return md_fail(context, MD_ERROR_FORMAT, "the file is empty");
  MD_TRY(md_refuse_lfs_pointer(context, NULL, file.data, file.size));
  if (format == MD_IMAGE_UNKNOWN)
    return md_fail(context, MD_ERROR_FORMAT, "this is not a picture in any known format");
  return md_fail(context, MD_ERROR_FORMAT, "%s does not read the format. Convert the file to JPEG or PNG",
                 format <= MD_IMAGE_TIFF ? "this build of moondog" : "moondog");
}

md_status md_picture_read(md_context *context, md_bytes file, md_picture *out) {
  md_image_format format = md_image_format_of(file.data, file.size);
  const md_picture_reader *reader = md_picture_reader_of(format);
  return reader ? reader->read(context, file, out) : fail_unread(context, file, format);
}

static md_status probe(md_context *context, md_bytes file, md_image_info *out) {
  if (out->format == MD_IMAGE_JPEG) return md_jpeg_probe(context, file, out);
  const md_picture_reader *reader = md_picture_reader_of(out->format);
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

void md_settle_layout(md_image_info *info, md_band_layout layout) {
  if (info->format != MD_IMAGE_NPY || info->layout.has_no_axis || info->layout.is_planar == layout.is_planar)
    return;
  md_size size = info->stored;
  info->stored =
      layout.is_planar ? (md_size){size.width, info->channels} : (md_size){info->channels, size.height};
  info->upright = info->stored;
  info->channels = layout.is_planar ? size.height : size.width;
  info->layout.is_planar = layout.is_planar;
}
