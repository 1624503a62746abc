// Operations that move the frame around a picture: crops and pads.
#include "runtime/ops/geometry/frame.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/geometry/window.h"

static md_size size_of(const md_chain *chain) { return (md_size){chain->raster.height, chain->raster.width}; }

static md_status crop(md_context *context, const md_tensor *input, const md_argument *arguments,
                      md_tensor *out) {
  md_chain chain = md_chain_begin(context, input);
  md_add_pad(&chain, md_window_of(arguments), MD_BORDER_CONSTANT, NULL, 0);
  return md_chain_end(&chain, out);
}

static md_status map_crop(md_context *context, md_size canvas, const md_argument *arguments,
                          md_mapping *out) {
  (void)context, (void)canvas;
  *out = md_window_mapping(md_window_of(arguments));
  return MD_OK;
}

// Half of an odd margin is rounded to even when cropping, and down when padding.
static int centred(int length, int wanted) {
  int margin = length - wanted;
  return margin < 0 ? -(-margin / 2) : margin / 2 + (margin % 4 == 3);
}

static md_rect centre_window(md_size canvas, const md_argument *size) {
  int height = (int)md_argument_at(size, 0), width = (int)md_argument_at(size, 1);
  return (md_rect){centred(canvas.width, width), centred(canvas.height, height), width, height};
}

static md_status center_crop(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  md_chain chain = md_chain_begin(context, input);
  md_add_pad(&chain, centre_window(size_of(&chain), &arguments[0]), MD_BORDER_CONSTANT, NULL, 0);
  return md_chain_end(&chain, out);
}

static md_status map_center_crop(md_context *context, md_size canvas, const md_argument *arguments,
                                 md_mapping *out) {
  (void)context;
  *out = md_window_mapping(centre_window(canvas, &arguments[0]));
  return MD_OK;
}

enum { PADDING, FILL, PADDING_MODE };

static md_status padded_window(md_context *context, md_size canvas, const md_argument *padding,
                               md_rect *out) {
  int sides[4]; // left, top, right, bottom
  for (int i = 0; i < 4; i++) sides[i] = (int)padding->numbers[i % padding->count];
  *out = (md_rect){-sides[0], -sides[1], canvas.width + sides[0] + sides[2],
                   canvas.height + sides[1] + sides[3]};
  if (out->width < 1 || out->height < 1 || out->width > MD_MAX_SIDE || out->height > MD_MAX_SIDE)
    return md_fail(context, MD_ERROR_ARGUMENT, "the padding would turn %dx%d into %dx%d", canvas.height,
                   canvas.width, out->height, out->width);
  return MD_OK;
}

// Negative padding crops first, so that a border never shows what was cut off.
static void crop_first(md_chain *chain, md_rect *window) {
  int x = MD_MAX(window->x, 0), y = MD_MAX(window->y, 0);
  md_rect kept = {x, y, MD_MIN(window->x + window->width, chain->raster.width) - x,
                  MD_MIN(window->y + window->height, chain->raster.height) - y};
  if (kept.width < 1 || kept.height < 1) return;
  md_add_window(chain, kept);
  window->x -= x;
  window->y -= y;
}

static md_status pad(md_context *context, const md_tensor *input, const md_argument *arguments,
                     md_tensor *out) {
  md_size size;
  md_rect window;
  MD_TRY(md_spatial_size(context, input, &size));
  MD_TRY(padded_window(context, size, &arguments[PADDING], &window));
  md_chain chain = md_chain_begin(context, input);
  crop_first(&chain, &window);
  md_add_pad(&chain, window, (md_border)arguments[PADDING_MODE].integer, arguments[FILL].numbers,
             arguments[FILL].count);
  return md_chain_end(&chain, out);
}

md_status md_check_label_border(md_context *context, const md_argument *padding_mode) {
  if (padding_mode->integer == MD_BORDER_CONSTANT) return MD_OK;
  return md_fail(
      context, MD_ERROR_ARGUMENT,
      "the padding_mode \"%s\" shows objects again that would have no boxes or points: use \"constant\"",
      md_border_names[padding_mode->integer]);
}

static md_status map_pad(md_context *context, md_size canvas, const md_argument *arguments, md_mapping *out) {
  MD_TRY(md_check_label_border(context, &arguments[PADDING_MODE]));
  md_rect window;
  MD_TRY(padded_window(context, canvas, &arguments[PADDING], &window));
  *out = md_window_mapping(window);
  return MD_OK;
}

static const md_parameter crop_parameters[] = {MD_WINDOW_PARAMETERS, {0}};

static const md_parameter center_crop_parameters[] = {
    {"output_size", MD_ARG_INTEGERS, "the height and width of the result, or one number for both",
     .lowest = 1, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(1) | MD_LENGTH(2)},
    {0},
};

static const md_parameter pad_parameters[] = {
    {"padding", MD_ARG_INTEGERS,
     "pixels for all sides, for {left and right, top and bottom}, or {left, top, right, bottom}",
     .lowest = -MD_MAX_SIDE, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(1) | MD_LENGTH(2) | MD_LENGTH(4)},
    {"fill", MD_ARG_NUMBERS, "the value of a constant border, or one for each channel; 0 by default",
     MD_OPTIONAL},
    {"padding_mode", MD_ARG_CHOICE, "what the border shows", MD_DEFAULTED, MD_BORDER_CONSTANT,
     md_border_names},
    {0},
};

const md_operation md_frame_operations[] = {
    {"crop", "Cuts out a rectangle. What lies outside the picture is 0.", "F.crop(image, 4, 8, 16, 24)",
     MD_SPATIAL, crop_parameters, crop, map_crop},
    {"center_crop", "Cuts out the centre, and pads with 0 where the picture is smaller.",
     "F.center_crop(image, 24)", MD_SPATIAL, center_crop_parameters, center_crop, map_center_crop},
    {"pad", "Adds a border. Negative padding crops.", "F.pad(image, { 4, 2 }, { fill = 114 })", MD_SPATIAL,
     pad_parameters, pad, map_pad},
    {0},
};
