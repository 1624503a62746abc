#include "runtime/ops/picture_forms.h"

#include "runtime/codec/samples.h"
#include "runtime/core/file.h"
#include "runtime/core/names.h"
#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/ops/colours.h"
#include "runtime/plan/steps/colour/colour.h"
#include "runtime/plan/steps/values/convert.h"

#include <stdlib.h>
#include <string.h>

// Colours this close look alike. A file of 16 bits that stays below `DIM_WHITE` uses at most 14 of them.
enum { ALIKE_LEVELS = 8, DIM_WHITE = 1 << 14, PROBED_VALUES = 4096 };

// The shares of a picture that must be transparent to matter, and of the rest that must look like the ground.
static const double least_clear = 0.02, least_melting = 0.75;

md_status md_form_set_mode(md_context *context, const char *given, md_picture_form *form) {
  if (!given || md_same_name(given, "auto")) return MD_OK;
  for (int mode = 0; md_image_mode_names[mode]; mode++) {
    if (!md_same_name(given, md_image_mode_names[mode])) continue;
    form->mode = (md_image_mode)mode;
    form->rule = mode == MD_MODE_UNCHANGED ? MD_EACH_AS_STORED : MD_CONVERTED;
    return MD_OK;
  }
  return md_fail(context, MD_ERROR_ARGUMENT, "mode must be auto, RGB, GRAY, RGBA or unchanged, got \"%s\"",
                 given);
}

bool md_is_photograph(const md_image_info *info) {
  if (info->dtype != MD_UINT8 || info->is_array) return false;
  return info->channels % 2 == 1 || info->has_alpha || info->format == MD_IMAGE_JPEG;
}

// ---- Transparency

md_alpha_use md_judge_alpha(const md_tensor *rgba, bool *is_light) {
  int64_t pixels = rgba->shape[1] * rgba->shape[2], clear = 0, melting = 0, sums[3] = {0};
  const uint8_t *colours = md_tensor_bytes(rgba), *alpha = colours + 3 * pixels;
  int least = UINT8_MAX, most = 0;
  for (int64_t i = 0; i < pixels; i++) {
    least = MD_MIN(least, alpha[i]);
    most = MD_MAX(most, alpha[i]);
  }
  if (most - least <= 4 * ALIKE_LEVELS) return MD_ALPHA_SLIGHT;
  int middle = (least + most) / 2;
  for (int64_t i = 0; i < pixels; i++) {
    clear += alpha[i] <= middle;
    for (int c = 0; c < 3 && alpha[i] <= middle; c++) sums[c] += colours[c * pixels + i];
  }
  if ((double)clear < least_clear * (double)pixels) return MD_ALPHA_SLIGHT;
  int ground[3] = {(int)(sums[0] / clear), (int)(sums[1] / clear), (int)(sums[2] / clear)};
  if (is_light) *is_light = ground[0] + ground[1] + ground[2] > 3 * UINT8_MAX / 2;
  for (int64_t i = 0; i < pixels; i++) {
    bool melts = alpha[i] > middle;
    for (int c = 0; c < 3 && melts; c++) melts = abs(colours[c * pixels + i] - ground[c]) <= ALIKE_LEVELS;
    melting += melts;
  }
  return (double)melting >= least_melting * (double)(pixels - clear) ? MD_ALPHA_DRAWS : MD_ALPHA_CUTS_OUT;
}

// As a viewer shows it: on white, or on black if the ink is light.
static md_status lay_drawing_on_ground(md_context *context, md_tensor *rgba) {
  bool is_light;
  if (md_judge_alpha(rgba, &is_light) != MD_ALPHA_DRAWS) return MD_OK;
  MD_TRY(md_tensor_own(context, rgba));
  int64_t pixels = rgba->shape[1] * rgba->shape[2];
  uint8_t *colours = md_tensor_bytes(rgba), *alpha = colours + 3 * pixels;
  int ground = is_light ? 0 : UINT8_MAX;
  for (int c = 0; c < 3; c++, colours += pixels)
    for (int64_t i = 0; i < pixels; i++)
      colours[i] = (uint8_t)((colours[i] * alpha[i] + ground * (UINT8_MAX - alpha[i]) + 127) / UINT8_MAX);
  return MD_OK;
}

// ---- Conversions, each of which replaces `picture`

static md_status replace(md_tensor *picture, md_status status, const md_tensor *result) {
  if (status != MD_OK) return status;
  md_tensor_release(picture);
  *picture = *result;
  return MD_OK;
}

static md_status scale_to(md_context *context, md_tensor *picture, md_dtype dtype) {
  if (picture->dtype == dtype) return MD_OK;
  md_range range;
  md_tensor unit = {0}, scaled = {0};
  MD_TRY(md_require_range(context, picture, &range));
  MD_TRY(replace(picture, md_to_unit_range(context, picture, &range, &unit), &unit));
  md_chain chain = md_chain_begin(context, picture);
  md_add_normalize(&chain, &(double){0}, 1, &(double){1 / md_dtypes[dtype].white}, 1);
  md_add_convert(&chain, dtype, MD_CONVERT_ROUND);
  MD_TRY(replace(picture, md_chain_end(&chain, &scaled), &scaled));
  picture->meta.range = (md_range){.alpha = range.alpha};
  return MD_OK;
}

// Gray or RGB, from gray, RGB or the first three of more bands.
static md_status take_colours(md_context *context, md_tensor *picture, int wanted) {
  int step = picture->shape[0] >= 3;
  if (picture->shape[0] == wanted) return MD_OK;
  md_tensor taken = {0};
  md_chain chain = md_chain_begin(context, picture);
  md_add_channels(&chain, (int[]){0, step, 2 * step}, step ? 3 : wanted);
  if (wanted == 1 && step) md_add_gray(&chain);
  MD_TRY(replace(picture, md_chain_end(&chain, &taken), &taken));
  picture->meta.range.alpha = false;
  return MD_OK;
}

// `picture` is uint8. Without an alpha of its own it is opaque.
static md_status take_rgba(md_context *context, md_tensor *picture) {
  int step = picture->shape[0] >= 3;
  bool has_alpha = picture->meta.range.alpha;
  md_tensor taken = {0};
  md_chain chain = md_chain_begin(context, picture);
  md_add_channels(&chain, (int[]){0, step, 2 * step, (int)picture->shape[0] - 1}, 4);
  MD_TRY(replace(picture, md_chain_end(&chain, &taken), &taken));
  picture->meta.range.alpha = true;
  if (has_alpha) return MD_OK;
  MD_TRY(md_tensor_own(context, picture));
  memset((char *)md_tensor_bytes(picture) + 3 * picture->strides[0], UINT8_MAX, (size_t)picture->strides[0]);
  return MD_OK;
}

static md_status convert_to_mode(md_context *context, md_tensor *picture, md_image_mode mode) {
  if (mode != MD_MODE_RGBA) MD_TRY(take_colours(context, picture, md_mode_channels(mode, 0)));
  MD_TRY(scale_to(context, picture, MD_UINT8));
  return mode == MD_MODE_RGBA ? take_rgba(context, picture) : MD_OK;
}

// ---- Bringing a file to the form

static md_status fail_unlike(md_context *context, const md_picture_form *form, const md_image_info *info) {
  bool is_stated = form->stated_channels && info->channels != form->stated_channels;
  return md_fail(context, MD_ERROR_FORMAT,
                 "has %d channel%s of %s, and %s %d%s%s. --mode unchanged gives each picture as it is, and "
                 "--mode RGB converts all",
                 info->channels, info->channels == 1 ? "" : "s", md_dtype_names[info->dtype],
                 is_stated ? "data.yaml says channels:" : "most pictures of the data set have",
                 form->channels, is_stated ? "" : " of ", is_stated ? "" : md_dtype_names[form->dtype]);
}

static bool is_gray_or_colour(const md_image_info *info) {
  return info->channels == 1 || info->channels == 3 || (info->has_alpha && info->channels <= 4) ||
         md_is_photograph(info);
}

// Photographs are sometimes saved with 16 bits, and lose nothing that shows. A scan of 12 would turn black.
static md_status convert_stray(md_context *context, const md_picture_form *form, const md_image_info *info,
                               md_tensor *picture) {
  if (!is_gray_or_colour(info) || (info->dtype != MD_UINT8 && info->dtype != MD_UINT16))
    return fail_unlike(context, form, info);
  MD_TRY(
      take_colours(context, picture, form->mode == MD_MODE_RGBA ? (int)picture->shape[0] : form->channels));
  MD_TRY(md_tensor_settle(context, picture));
  if (info->dtype == MD_UINT16 && !form->has_range) {
    md_probe probe = md_probe_values(picture, PROBED_VALUES);
    bool was_widened = (int)probe.least % 257 == 0 && (int)probe.greatest % 257 == 0; // a dark one of 8 bits
    if (probe.greatest < DIM_WHITE && !was_widened) return fail_unlike(context, form, info);
  }
  return convert_to_mode(context, picture, form->mode);
}

// Gray and colour go together, and 8 bits go into 16, since white stays white.
static md_status make_alike(md_context *context, const md_picture_form *form, const md_image_info *info,
                            md_tensor *picture) {
  bool may_recolour = is_gray_or_colour(info) && (form->channels == 3 || form->stated_channels == 1);
  if (picture->shape[0] != form->channels && !may_recolour) return fail_unlike(context, form, info);
  MD_TRY(take_colours(context, picture, form->channels));
  if (picture->dtype == form->dtype) return MD_OK;
  if (picture->dtype == MD_UINT8 && form->dtype == MD_UINT16 && !form->has_range)
    return scale_to(context, picture, MD_UINT16);
  if (!md_dtype_is_float(picture->dtype) || !md_dtype_is_float(form->dtype))
    return fail_unlike(context, form, info);
  md_tensor cast = {0};
  return replace(picture, md_tensor_dense(context, picture, form->dtype, &cast), &cast);
}

static md_status conform(md_context *context, const md_picture_form *form, const md_image_info *info,
                         md_tensor *picture) {
  if (picture->dtype == MD_BOOL) MD_TRY(scale_to(context, picture, MD_UINT8));
  if (form->has_range && picture->dtype != MD_UINT8)
    MD_TRY(md_declare_range(context, picture, form->black, form->white));
  switch (form->rule) {
  case MD_PHOTOGRAPHS: return convert_stray(context, form, info, picture);
  case MD_CONVERTED: return convert_to_mode(context, picture, form->mode);
  case MD_ALL_ALIKE: return make_alike(context, form, info, picture);
  default: return MD_OK;
  }
}

static md_status drop_alpha(md_context *context, int channels, md_tensor *picture) {
  MD_TRY(md_tensor_settle(context, picture));
  MD_TRY(lay_drawing_on_ground(context, picture));
  return take_colours(context, picture, channels);
}

// The mode that gives a photograph's own channels: a palette's colours, not its indices, and RGB for CMYK.
static md_image_mode own_mode(const md_image_info *info) {
  if (info->indexed) return info->has_alpha ? MD_MODE_RGBA : MD_MODE_RGB;
  return info->format == MD_IMAGE_JPEG && info->channels == 4 ? MD_MODE_RGB : MD_MODE_UNCHANGED;
}

md_status md_decode_in_form(md_context *context, const md_picture_form *form, md_buffer *bytes,
                            md_decode_options options, md_tensor *out) {
  bool gives_bytes = form->rule == MD_PHOTOGRAPHS || form->rule == MD_CONVERTED;
  options.mode = form->mode;
  options.layout = form->format == MD_IMAGE_NPY ? &form->layout : NULL;
  if (gives_bytes && md_image_format_of(bytes->data, bytes->size) == MD_IMAGE_JPEG)
    return md_image_decode(context, bytes, &options, out);

  md_image_info info;
  MD_TRY(md_image_probe(context, bytes, options.name, &info));
  if (options.layout) md_settle_layout(&info, *options.layout);
  bool is_direct = gives_bytes && md_is_photograph(&info);
  bool judges_alpha =
      is_direct && form->rule == MD_PHOTOGRAPHS && form->mode != MD_MODE_RGBA && info.has_alpha;
  options.mode = judges_alpha ? MD_MODE_RGBA : is_direct ? form->mode : own_mode(&info);
  MD_TRY(md_image_decode(context, bytes, &options, out));
  md_status status = judges_alpha ? drop_alpha(context, form->channels, out)
                     : is_direct  ? MD_OK
                                  : conform(context, form, &info, out);
  if (status == MD_OK) return MD_OK;
  md_tensor_release(out);
  return md_fail(context, status == MD_ERROR_ARGUMENT ? MD_ERROR_FORMAT : status, "%s: %s", options.name,
                 context->message);
}

static md_status stretch(md_context *context, md_tensor *picture) {
  MD_TRY(take_colours(context, picture, 3));
  MD_TRY(md_tensor_settle(context, picture));
  md_probe probe = md_probe_values(picture, PROBED_VALUES);
  bool is_flat = !(probe.least < probe.greatest);
  picture->meta.range =
      md_range_between(MD_RANGE_KNOWN, is_flat ? 0 : probe.least, is_flat ? 1 : probe.greatest);
  return scale_to(context, picture, MD_UINT8);
}

md_status md_read_for_a_look(md_context *context, const char *path, md_tensor *out) {
  md_buffer *bytes = NULL;
  md_image_info info;
  MD_TRY(md_file_read(context, path, context->limits.tensor_bytes, &bytes));
  md_status status = md_image_probe(context, bytes, path, &info);
  bool is_deep = status == MD_OK && !md_is_photograph(&info);
  if (status == MD_OK)
    status = md_image_decode(context, bytes,
                             &(md_decode_options){is_deep ? MD_MODE_UNCHANGED : MD_MODE_RGB, path}, out);
  if (status == MD_OK && is_deep) status = stretch(context, out);
  md_buffer_release(bytes);
  if (status != MD_OK) md_tensor_release(out);
  return status;
}
