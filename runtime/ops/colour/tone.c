// Operations that map the values of each channel.
#include "runtime/plan/steps/colour/tone.h"

#include "runtime/core/range.h"
#include "runtime/math/shape.h"
#include "runtime/ops/picture.h"
#include "runtime/plan/steps/colour/clahe.h"
#include "runtime/plan/steps/colour/contrast.h"

#include <math.h>

static md_status adjust_brightness(md_context *context, const md_tensor *input, const md_argument *arguments,
                                   md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_linear(&chain, arguments[0].number, &(double){0}, 1);
  return md_chain_end(&chain, out);
}

static md_status adjust_contrast(md_context *context, const md_tensor *input, const md_argument *arguments,
                                 md_tensor *out) {
  // Bands have no gray in common, so each is taken as a gray frame of its own.
  int64_t channels = md_channel_count(input);
  bool has_bands = channels != 1 && channels != 3 && input->ndim < MD_MAX_DIMS;
  md_tensor frames = *input;
  if (has_bands) md_insert_dimension(&frames, frames.ndim - 2);
  md_chain chain = md_picture_chain(context, &frames, MD_GRAY_OR_RGB);
  md_add_contrast(&chain, arguments[0].number);
  MD_TRY(md_chain_end(&chain, out));
  if (has_bands) md_tensor_set_dense_shape(out, input->ndim, input->shape);
  return MD_OK;
}

static md_status adjust_gamma(md_context *context, const md_tensor *input, const md_argument *arguments,
                              md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_gamma(&chain, arguments[0].number, arguments[1].number);
  return md_chain_end(&chain, out);
}

static md_status invert(md_context *context, const md_tensor *input, const md_argument *arguments,
                        md_tensor *out) {
  (void)arguments;
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_solarize(&chain, -INFINITY);
  return md_chain_end(&chain, out);
}

static md_status invert_from(md_context *context, const md_tensor *input, const md_argument *threshold,
                             md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_solarize(&chain, threshold->number);
  return md_chain_end(&chain, out);
}

// The channels of a normalized picture differ in range, so its threshold is a share of white.
static md_status solarize(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  md_range range;
  MD_TRY(md_require_range(context, input, &range));
  md_argument threshold = arguments[0];
  bool is_share = range.kind == MD_RANGE_NORMALIZED, is_usual = md_is_usual_range(&range, input->dtype);
  double white = is_share ? 1 : is_usual ? md_dtypes[input->dtype].white : range.white[0];
  if (threshold.number > white && input->dtype != MD_BOOL)
    return md_fail(context, MD_ERROR_ARGUMENT, "threshold must be at most %.10g for %s%s, got %g", white,
                   is_share ? "normalized " : "", md_dtype_names[input->dtype], threshold.number);
  // Rounded as md_to_unit_range rounds the pixels, so that one at the threshold stays at it.
  if (!is_share && !is_usual) {
    double factor = 1 / (white - range.black[0]);
    threshold.number = input->dtype == MD_FLOAT64
                           ? (threshold.number - range.black[0]) * factor
                           : ((float)threshold.number - range.black[0]) * (float)factor;
  }
  return md_apply_to_colours(context, invert_from, MD_TONES, input, &threshold, out);
}

static md_status posterize(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_posterize(&chain, arguments[0].integer);
  return md_chain_end(&chain, out);
}

static md_status autocontrast(md_context *context, const md_tensor *input, const md_argument *arguments,
                              md_tensor *out) {
  (void)arguments;
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_autocontrast(&chain);
  return md_chain_end(&chain, out);
}

static md_status equalize(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  (void)arguments;
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_equalize(&chain);
  return md_chain_end(&chain, out);
}

static md_status clahe(md_context *context, const md_tensor *input, const md_argument *arguments,
                       md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_GRAY_OR_RGB);
  const md_argument *grid = &arguments[1];
  md_add_clahe(&chain, (md_clahe_params){arguments[0].number, (int)md_argument_at(grid, 0),
                                         (int)md_argument_at(grid, 1)});
  return md_chain_end(&chain, out);
}

static md_status scale_and_shift(md_context *context, const md_tensor *input, const md_argument *arguments,
                                 md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  const md_argument *offsets = &arguments[1];
  if (chain.status == MD_OK && offsets->count != 1 && offsets->count != chain.raster.channels)
    md_chain_fail(&chain, md_fail(context, MD_ERROR_ARGUMENT, "needs %d channels, got %s", offsets->count,
                                  md_tensor_text(input).text));
  md_add_linear(&chain, arguments[0].number, offsets->numbers, offsets->count);
  return md_chain_end(&chain, out);
}

static const md_parameter brightness_parameters[] = {
    {"brightness_factor", MD_ARG_NUMBER, "0 gives black, and 1 the picture as it is", MD_FACTOR},
    {0},
};

static const md_parameter contrast_parameters[] = {
    {"contrast_factor", MD_ARG_NUMBER, "0 gives one flat gray, and 1 the picture as it is", MD_FACTOR},
    {0},
};

static const md_parameter gamma_parameters[] = {
    {"gamma", MD_ARG_NUMBER, "the exponent: above 1 darkens, and below 1 lightens", MD_FACTOR},
    {"gain", MD_ARG_NUMBER, "multiplies the result", MD_DEFAULTED, 1, .lowest = -MD_MAX_GAIN,
     .highest = MD_MAX_GAIN},
    {0},
};

static const md_parameter solarize_parameters[] = {
    {"threshold", MD_ARG_NUMBER,
     "the lowest value that is inverted, in the picture's range; of a normalized one, from 0 to 1"},
    {0},
};

static const md_parameter posterize_parameters[] = {
    {"bits", MD_ARG_INTEGER, "how many of the highest bits are kept", .lowest = 0, .highest = 8},
    {0},
};

static const md_parameter clahe_parameters[] = {
    {"clip_limit", MD_ARG_NUMBER, "the most that contrast may grow by", MD_DEFAULTED, 4, .positive = true},
    {"tile_grid_size", MD_ARG_INTEGERS, "the number of tiles across and down, or one number for both",
     MD_DEFAULTED, 8, .lowest = 1, .highest = MD_MAX_CLAHE_TILES, .lengths = MD_LENGTH(1) | MD_LENGTH(2)},
    {0},
};

static const md_parameter shift_parameters[] = {
    {"gain", MD_ARG_NUMBER, "multiplies all values", .lowest = -MD_MAX_GAIN, .highest = MD_MAX_GAIN},
    {"offsets", MD_ARG_NUMBERS, "shares of white that are then added: one, or one for each channel",
     .lowest = -MD_MAX_GAIN, .highest = MD_MAX_GAIN},
    {0},
};

const md_operation md_tone_operations[] = {
    {"adjust_brightness", "Multiplies all values by a factor.", "F.adjust_brightness(image, 1.2)",
     MD_PICTURES, brightness_parameters, adjust_brightness, .colours = MD_TONES},
    {"adjust_contrast", "Moves all values away from the picture's mean gray, or towards it.",
     "F.adjust_contrast(image, 1.5)", MD_PICTURES, contrast_parameters, adjust_contrast, .colours = MD_TONES},
    {"adjust_gamma", "Raises brightness, taken from 0 to 1, to a power.", "F.adjust_gamma(image, 0.8)",
     MD_PICTURES, gamma_parameters, adjust_gamma, .colours = MD_TONES},
    {"invert", "Gives the negative.", "F.invert(image)", MD_PICTURES, NULL, invert, .colours = MD_TONES},
    {"solarize", "Inverts the values from a threshold up.", "F.solarize(image, 128)", MD_PICTURES,
     solarize_parameters, solarize},
    {"posterize", "Reduces each channel to a few levels.", "F.posterize(image, 3)", MD_PICTURES,
     posterize_parameters, posterize, .colours = MD_TONES},
    {"autocontrast", "Stretches each channel so that its darkest value is black and its brightest white.",
     "F.autocontrast(image)", MD_PICTURES, NULL, autocontrast, .colours = MD_TONES},
    {"equalize", "Spreads each channel's values so that all 256 levels are about equally common.",
     "F.equalize(image)", MD_PICTURES, NULL, equalize, .colours = MD_TONES},
    {"clahe",
     "Equalizes the histogram tile by tile, with a limit on contrast. Of RGB, only the lightness changes.",
     "F.clahe(image, 2, { 4, 4 })", MD_PICTURES, clahe_parameters, clahe, .colours = MD_TONES},
    {"scale_and_shift", .types = MD_PICTURES, shift_parameters, scale_and_shift, .internal = true,
     .colours = MD_TONES},
    {0},
};
