// From tensors to files' bytes.
#include "runtime/codec/image.h"
#include "runtime/codec/jpeg/writer.h"
#include "runtime/codec/png/png.h"
#include "runtime/core/numbers.h"

#include <limits.h>
#include <string.h>

enum { DEFAULT_QUALITY = 95 };

// The bits of the index are dealt to the three channels in turn, each filled from its top bit down.
void md_palette_default(md_palette *out) {
  *out = (md_palette){.count = 256};
  for (int index = 0; index < 256; index++)
    for (int bit = 0; bit < 8; bit++)
      out->colors[index][bit % 3] |= (uint8_t)((index >> bit & 1) << (7 - bit / 3));
}

static int64_t channels_of(const md_tensor *tensor) { return tensor->ndim == 3 ? tensor->shape[0] : 1; }

static bool is_one_picture(const md_tensor *tensor) {
  int ndim = tensor->ndim;
  if (ndim != 2 && ndim != 3) return false;
  return md_tensor_count(tensor) > 0 && MD_MAX(tensor->shape[ndim - 1], tensor->shape[ndim - 2]) <= INT_MAX;
}

static md_planes planes_of(const md_tensor *dense) {
  md_size size = {(int)dense->shape[dense->ndim - 2], (int)dense->shape[dense->ndim - 1]};
  ptrdiff_t sample = md_dtype_size(dense->dtype), row = sample * size.width;
  return (md_planes){md_tensor_bytes(dense),  row,        row * size.height, size,
                     (int)channels_of(dense), (int)sample};
}

static bool holds_arrays(md_image_format format) {
  const md_picture_reader *reader = md_picture_reader_of(format);
  return reader && reader->write_array;
}

static md_status check_image(md_context *context, const md_tensor *image, const md_encode_options *options) {
  bool jpeg = options->format == MD_IMAGE_JPEG;
  int64_t channels = channels_of(image);
  if (!jpeg && options->format != MD_IMAGE_PNG && !holds_arrays(options->format))
    return md_fail(context, MD_ERROR_ARGUMENT, "this build of moondog does not write %s",
                   md_image_format_name(options->format));
  if (options->quality < 0 || options->quality > 100)
    return md_fail(context, MD_ERROR_ARGUMENT, "quality must be from 1 to 100, got %d", options->quality);
  if (!is_one_picture(image))
    return md_fail(context, MD_ERROR_ARGUMENT, "expected one picture, C x H x W or H x W, got %s",
                   md_tensor_text(image).text);
  if (holds_arrays(options->format)) return MD_OK;
  if (image->dtype != MD_UINT8 && (jpeg || image->dtype != MD_UINT16))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s, got %s. Convert it first: F.to_dtype(image, \"uint8\", { scale = true })",
                   jpeg ? "JPEG holds uint8" : "PNG holds uint8 or uint16", md_tensor_text(image).text);
  if (jpeg ? channels != 1 && channels != 3 : channels > 4)
    return md_fail(context, MD_ERROR_ARGUMENT, "%s channels, got %s",
                   jpeg ? "JPEG holds 1 or 3" : "PNG holds 1 to 4", md_tensor_text(image).text);
  return MD_OK;
}

md_status md_image_encode(md_context *context, const md_tensor *image, const md_encode_options *options,
                          md_buffer **out) {
  MD_TRY(check_image(context, image, options));
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, image, image->dtype, &dense));
  md_planes planes = planes_of(&dense);
  md_tensor_set_dense_shape(&dense, 3, (int64_t[]){planes.channels, planes.size.height, planes.size.width});
  md_status status;
  if (options->format == MD_IMAGE_PNG) status = md_png_write(context, &planes, NULL, out);
  else if (options->format == MD_IMAGE_JPEG)
    status = md_jpeg_write(context, &planes, options->quality ? options->quality : DEFAULT_QUALITY, out);
  else status = md_picture_reader_of(options->format)->write_array(context, &dense, options->layout, out);
  md_tensor_release(&dense);
  return status;
}

// The narrowest dtype that holds the values of an integer mask.
static md_status mask_dtype(md_context *context, const md_tensor *mask, md_dtype *out) {
  *out = MD_UINT8;
  if (md_dtype_size(mask->dtype) == 1) return MD_OK;
  md_tensor wide = {0};
  MD_TRY(md_tensor_dense(context, mask, MD_INT64, &wide));
  const int64_t *values = md_tensor_bytes(&wide);
  int64_t low = 0, high = 0;
  for (int64_t i = 0, count = md_tensor_count(&wide); i < count; i++) {
    low = MD_MIN(low, values[i]);
    high = MD_MAX(high, values[i]);
  }
  md_tensor_release(&wide);
  if (high > UINT8_MAX) *out = MD_UINT16;
  if (low >= 0 && high <= UINT16_MAX) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "a PNG mask holds values from 0 to 65535, got %lld",
                 (long long)(low < 0 ? low : high));
}

md_status md_mask_encode(md_context *context, const md_tensor *mask, const md_palette *palette,
                         md_buffer **out) {
  if (!is_one_picture(mask) || channels_of(mask) != 1 || md_dtype_is_float(mask->dtype))
    return md_fail(context, MD_ERROR_ARGUMENT, "a PNG mask holds one H x W plane of integers, got %s",
                   md_tensor_text(mask).text);
  md_dtype dtype;
  MD_TRY(mask_dtype(context, mask, &dtype));
  md_palette colors;
  md_palette_default(&colors);
  if (palette) memcpy(colors.colors, palette->colors, (size_t)palette->count * sizeof colors.colors[0]);
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, mask, dtype, &dense));
  md_planes planes = planes_of(&dense);
  md_status status = md_png_write(context, &planes, dtype == MD_UINT8 ? &colors : NULL, out);
  md_tensor_release(&dense);
  return status;
}
