#include "runtime/ops/decode.h"

#include "runtime/codec/jpeg/decode_step.h"
#include "runtime/codec/picture.h"
#include "runtime/codec/samples.h"
#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/plan/steps/geometry/orient.h"

#include <math.h>
#include <string.h>

enum { ROWS_PER_POLL = 64 };

const char *const md_image_mode_names[] = {"RGB", "GRAY", "RGBA", "unchanged", NULL};

static const md_decode_options defaults = {0};

static void add_orientation(md_chain *chain, int orientation) {
  if (orientation > 4) md_add_transpose(chain);
  if (orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7) md_add_flip_x(chain);
  if (orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8) md_add_flip_y(chain);
}

static md_status give_type(md_context *context, md_type type, bool lazy, md_tensor *out) {
  out->meta.type = type;
  md_status status = lazy ? MD_OK : md_tensor_settle(context, out);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}

// ---- JPEG

// A lazy plan copies borrowed bytes that their owner could later change or free.
static md_status keep_bytes(md_context *context, md_buffer *bytes, bool lazy, md_buffer **out) {
  bool is_safe = !lazy || (!bytes->exposed && (!bytes->read_only || bytes->release));
  *out = is_safe ? md_buffer_retain(bytes) : md_buffer_new(context, bytes->size);
  if (*out && !is_safe) memcpy((*out)->data, bytes->data, bytes->size);
  return *out ? MD_OK : MD_ERROR_MEMORY;
}

static md_status decode_jpeg(md_context *context, md_buffer *bytes, const md_decode_options *options,
                             md_tensor *out) {
  md_decode_params params = {.mode = options->mode, .fast = options->fast, .reduction = 1};
  md_status status = md_jpeg_read_header(context, md_bytes_of(bytes), &params.header);
  if (status == MD_OK) status = md_jpeg_check(context, md_bytes_of(bytes), &params.header);
  if (status == MD_OK) status = keep_bytes(context, bytes, options->lazy, &params.file);
  MD_TRY(md_name_failure(context, status, options->name, MD_IMAGE_JPEG));
  md_chain chain = md_chain_empty(context);
  md_add_decode(&chain, &params, options->name);
  md_buffer_release(params.file);
  if (!options->ignore_orientation) add_orientation(&chain, params.header.orientation);
  MD_TRY(md_chain_end(&chain, out));
  out->meta.range.alpha = options->mode == MD_MODE_RGBA;
  return give_type(context, MD_IMAGE, options->lazy, out);
}

// ---- The other formats, which are decoded whole

static md_status image_of(md_context *context, const md_picture *picture, md_image_mode mode,
                          md_tensor *out) {
  md_samples samples = {picture->channels, picture->bits,
                        .palette = picture->palette.count ? &picture->palette : NULL,
                        .transparency = &picture->transparency};
  md_dtype dtype = mode == MD_MODE_UNCHANGED && picture->bits == 16 ? MD_UINT16 : MD_UINT8;
  int64_t shape[] = {md_mode_channels(mode, picture->channels), picture->size.height, picture->size.width};
  MD_TRY(md_tensor_new(context, dtype, 3, shape, out));
  out->meta.range.alpha = mode == MD_MODE_RGBA || (shape[0] % 2 == 0 && !picture->ends_in_band);
  for (int y = 0; y < picture->size.height; y++) {
    if (y % ROWS_PER_POLL == 0) MD_TRY(md_poll(context));
    md_samples_to_planes(context->cpu, &samples, picture->pixels + (size_t)y * picture->row_size,
                         picture->size.width, mode, (char *)md_tensor_bytes(out) + y * out->strides[1],
                         out->strides[0]);
  }
  return MD_OK;
}

static md_status fail_colors(md_context *context) {
  return md_fail(
      context, MD_ERROR_FORMAT,
      "this picture holds colours, and a mask holds class numbers. Save it as a grey or palette PNG");
}

static md_status mask_of(md_context *context, const md_picture *picture, md_tensor *out) {
  size_t sample = picture->bits == 16 ? 2 : 1, step = sample * (size_t)picture->channels;
  int64_t shape[] = {picture->size.height, picture->size.width}, count = shape[0] * shape[1];
  const uint8_t *pixel = picture->pixels;
  for (int64_t i = 0; picture->channels >= 3 && i < count; i++, pixel += step)
    if (memcmp(pixel, pixel + sample, 2 * sample) != 0) return fail_colors(context);
  MD_TRY(md_tensor_new(context, sample == 2 ? MD_INT32 : MD_UINT8, 2, shape, out));
  md_cast_run(out->dtype, md_tensor_bytes(out), md_dtype_size(out->dtype), sample == 2 ? MD_UINT16 : MD_UINT8,
              picture->pixels, (ptrdiff_t)step, count);
  return MD_OK;
}

static md_status read_picture(md_context *context, md_bytes file, md_image_mode mode, md_type type,
                              md_palette *palette, md_tensor *out) {
  md_picture picture = {0};
  md_status status = md_picture_read(context, file, &picture);
  if (status == MD_OK)
    status = type == MD_MASK ? mask_of(context, &picture, out) : image_of(context, &picture, mode, out);
  md_free(picture.pixels);
  if (palette) *palette = picture.palette;
  return status;
}

// ---- Arrays

static md_status check_class_numbers(md_context *context, const md_tensor *plane) {
  enum { CHUNK = 1024 };
  const char *elements = md_tensor_bytes(plane);
  for (int64_t done = 0, count = md_tensor_count(plane); done < count; done += CHUNK) {
    double values[CHUNK];
    int64_t length = MD_MIN(count - done, CHUNK);
    md_cast_row(MD_FLOAT64, values, plane->dtype, elements + done * md_dtype_size(plane->dtype), length);
    for (int64_t i = 0; i < length; i++)
      if (!(fabs(values[i]) <= INT32_MAX) || values[i] != floor(values[i]))
        return md_fail(context, MD_ERROR_FORMAT,
                       "a mask holds whole class numbers that fit int32, and this file has %.10g", values[i]);
  }
  return MD_OK;
}

static md_status mask_of_array(md_context *context, const md_tensor *array, md_tensor *out) {
  if (array->shape[0] != 1)
    return md_fail(context, MD_ERROR_FORMAT, "a mask is one plane of class numbers, and this file has %d",
                   (int)array->shape[0]);
  MD_TRY(check_class_numbers(context, array));
  MD_TRY(md_tensor_dense(context, array, md_dtype_size(array->dtype) == 1 ? MD_UINT8 : MD_INT32, out));
  md_tensor_set_dense_shape(out, 2, array->shape + 1);
  return MD_OK;
}

static md_status image_of_array(md_context *context, const md_tensor *array, bool has_alpha, md_tensor *out) {
  MD_TRY(md_tensor_dense(context, array, array->dtype, out));
  // Wide integers are measurements, such as heights or CT numbers, and never span their dtype.
  bool is_measured = array->dtype == MD_INT32 || array->dtype == MD_INT64;
  out->meta.range = (md_range){is_measured ? MD_RANGE_UNSTATED : MD_RANGE_UNKNOWN, .alpha = has_alpha};
  return MD_OK;
}

static md_status read_array(md_context *context, md_bytes file, const md_image_info *info, md_type type,
                            md_tensor *out) {
  md_tensor array = {0};
  md_status status = md_picture_reader_of(info->format)->read_array(context, file, info, &array);
  if (status == MD_OK)
    status = type == MD_MASK ? mask_of_array(context, &array, out)
                             : image_of_array(context, &array, info->has_alpha, out);
  md_tensor_release(&array);
  return status;
}

static md_status decode_whole(md_context *context, md_buffer *bytes, const md_decode_options *options,
                              md_type type, md_palette *palette, md_tensor *out) {
  md_image_info info;
  MD_TRY(md_image_probe(context, bytes, options->name, &info));
  if (options->layout) md_settle_layout(&info, *options->layout);
  if (palette) *palette = (md_palette){0};
  md_tensor stored = {0};
  md_status status = info.is_array && (type == MD_MASK || options->mode == MD_MODE_UNCHANGED)
                         ? read_array(context, md_bytes_of(bytes), &info, type, &stored)
                         : read_picture(context, md_bytes_of(bytes), options->mode, type, palette, &stored);
  if (status == MD_OK) {
    md_chain chain = md_chain_begin(context, &stored);
    if (!options->ignore_orientation) add_orientation(&chain, info.orientation);
    status = md_chain_end(&chain, out);
  }
  md_tensor_release(&stored);
  if (status == MD_OK) status = give_type(context, type, options->lazy, out);
  return md_name_failure(context, status, options->name, info.format);
}

// ---- Entry points

md_status md_image_decode(md_context *context, md_buffer *bytes, const md_decode_options *options,
                          md_tensor *out) {
  if (!options) options = &defaults;
  if (md_image_format_of(bytes->data, bytes->size) == MD_IMAGE_JPEG)
    return decode_jpeg(context, bytes, options, out);
  return decode_whole(context, bytes, options, MD_IMAGE, NULL, out);
}

md_status md_mask_decode(md_context *context, md_buffer *bytes, const md_decode_options *options,
                         md_palette *palette, md_tensor *out) {
  if (!options) options = &defaults;
  if (md_image_format_of(bytes->data, bytes->size) != MD_IMAGE_JPEG)
    return decode_whole(context, bytes, options, MD_MASK, palette, out);
  md_set_message(context,
                 "a JPEG cannot be a mask, since its compression changes class numbers along every edge. "
                 "Threshold it, and save it as a PNG");
  return md_name_failure(context, MD_ERROR_FORMAT, options->name, MD_IMAGE_UNKNOWN);
}

static md_status read_file(md_context *context, const char *path, const md_decode_options *options,
                           md_type type, md_palette *palette, md_tensor *out) {
  md_decode_options named = options ? *options : defaults;
  if (!named.name) named.name = path;
  md_buffer *bytes;
  MD_TRY(md_file_read(context, path, context->limits.tensor_bytes, &bytes));
  md_status status = type == MD_MASK ? md_mask_decode(context, bytes, &named, palette, out)
                                     : md_image_decode(context, bytes, &named, out);
  md_buffer_release(bytes);
  return status;
}

md_status md_image_read(md_context *context, const char *path, const md_decode_options *options,
                        md_tensor *out) {
  return read_file(context, path, options, MD_IMAGE, NULL, out);
}

md_status md_mask_read(md_context *context, const char *path, const md_decode_options *options,
                       md_palette *palette, md_tensor *out) {
  return read_file(context, path, options, MD_MASK, palette, out);
}
