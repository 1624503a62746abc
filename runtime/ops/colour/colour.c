// Operations that mix or reorder the channels of each pixel.
#include "runtime/plan/steps/colour/colour.h"

#include "runtime/core/range.h"
#include "runtime/ops/picture.h"

#include <stdlib.h>

static md_status adjust_saturation(md_context *context, const md_tensor *input, const md_argument *arguments,
                                   md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_GRAY_OR_RGB);
  if (chain.raster.channels == 3) md_add_saturation(&chain, arguments[0].number);
  return md_chain_end(&chain, out);
}

static md_status adjust_hue(md_context *context, const md_tensor *input, const md_argument *arguments,
                            md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_GRAY_OR_RGB);
  if (chain.raster.channels == 3) md_add_hue(&chain, arguments[0].number);
  return md_chain_end(&chain, out);
}

static md_status rgb_to_grayscale(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  int channels = arguments[0].integer;
  if (channels != 1 && channels != 3)
    return md_fail(context, MD_ERROR_ARGUMENT, "num_output_channels must be 1 or 3, got %d", channels);
  md_chain chain = md_picture_chain(context, input, MD_GRAY_OR_RGB);
  if (chain.raster.channels == 3) md_add_gray(&chain);
  if (channels == 3) md_add_channels(&chain, (int[3]){0}, 3);
  return md_chain_end(&chain, out);
}

static md_status grayscale_to_rgb(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  (void)arguments;
  if (input->ndim >= 3 && input->shape[input->ndim - 3] >= 3) return md_tensor_clone(context, input, out);
  md_chain chain = md_picture_chain(context, input, MD_GRAY_OR_RGB);
  md_add_channels(&chain, (int[3]){0}, 3);
  return md_chain_end(&chain, out);
}

static md_status read_permutation(md_context *context, const md_argument *list, int channels, int *sources) {
  if (list->count != channels)
    return md_fail(context, MD_ERROR_ARGUMENT, "permutation has %d values for %d channels", list->count,
                   channels);
  for (int c = 0; c < channels; c++) {
    int index = (int)list->numbers[c];
    if (index == 0 || abs(index) > channels)
      return md_fail(context, MD_ERROR_ARGUMENT, "permutation has %d in it, and channels count from 1 to %d",
                     index, channels);
    sources[c] = index < 0 ? channels + index : index - 1;
  }
  return MD_OK;
}

static md_range permuted_range(const md_range *before, const int *sources, int count) {
  md_range range = *before;
  for (int c = 0; c < count; c++) range.alpha &= (sources[c] == count - 1) == (c == count - 1);
  for (int c = 0; c < range.count && range.count > 1; c++) {
    range.black[c] = before->black[sources[c]];
    range.white[c] = before->white[sources[c]];
  }
  return range;
}

static md_status reorder_channels(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  int count = arguments[0].count;
  int *sources = md_alloc(context, (size_t)count * sizeof *sources);
  if (!sources) return MD_ERROR_MEMORY;
  md_chain chain = md_chain_begin(context, input);
  if (chain.status == MD_OK)
    md_chain_fail(&chain, read_permutation(context, &arguments[0], chain.raster.channels, sources));
  bool moves = false;
  for (int c = 0; c < count && chain.status == MD_OK; c++) moves |= sources[c] != c;
  if (moves) md_add_channels(&chain, sources, count);
  md_status status = md_chain_end(&chain, out);
  if (status == MD_OK) out->meta.range = permuted_range(&input->meta.range, sources, count);
  md_free(sources);
  return status;
}

// The permutation need not name alpha.
static md_status permute_channels(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  md_colour_use use = arguments[0].count == md_channel_count(input) - 1 ? MD_COLOURS_ONLY : MD_ANY_VALUES;
  return md_apply_to_colours(context, reorder_channels, use, input, arguments, out);
}

static const md_parameter saturation_parameters[] = {
    {"saturation_factor", MD_ARG_NUMBER, "0 gives gray, and 1 the picture as it is", MD_FACTOR},
    {0},
};

static const md_parameter hue_parameters[] = {
    {"hue_factor", MD_ARG_NUMBER, "the share of a turn, from -0.5 to 0.5", .lowest = -0.5, .highest = 0.5},
    {0},
};

static const md_parameter grayscale_parameters[] = {
    {"num_output_channels", MD_ARG_INTEGER, "1, or 3 equal ones", MD_DEFAULTED, 1},
    {0},
};

static const md_parameter permute_parameters[] = {
    {"permutation", MD_ARG_INTEGERS, "for each channel of the result, the channel of the input, from 1"},
    {0},
};

const md_operation md_colour_operations[] = {
    {"adjust_saturation", "Moves each pixel away from its own gray, or towards it.",
     "F.adjust_saturation(image, 1.5)", MD_PICTURES, saturation_parameters, adjust_saturation,
     .colours = MD_TONES},
    {"adjust_hue", "Turns all colours round the colour wheel.", "F.adjust_hue(image, 0.1)", MD_PICTURES,
     hue_parameters, adjust_hue, .colours = MD_TONES},
    {"rgb_to_grayscale", "Gives each pixel's luma.", "F.rgb_to_grayscale(image)", MD_PICTURES,
     grayscale_parameters, rgb_to_grayscale, .colours = MD_COLOUR_SUMS},
    {"grayscale_to_rgb", "Repeats a single channel three times. A picture with three or more stays as it is.",
     "F.grayscale_to_rgb(F.rgb_to_grayscale(image))", MD_PICTURES, NULL, grayscale_to_rgb,
     .colours = MD_COLOURS_ONLY},
    {"permute_channels", "Reorders the channels.", "F.permute_channels(image, { 3, 2, 1 })", MD_PICTURES,
     permute_parameters, permute_channels},
    {0},
};
