// Operations in other colour spaces than RGB.
#include "runtime/plan/steps/colour/colour_space.h"

#include "runtime/core/range.h"
#include "runtime/ops/picture.h"
#include "runtime/plan/steps/colour/tone.h"

#include <math.h>

static md_status change(md_context *context, const md_tensor *input, md_colour_space_change which,
                        md_tensor *out) {
  if (input->dtype != MD_UINT8 && !md_dtype_is_float(input->dtype))
    return md_fail(context, MD_ERROR_ARGUMENT, "needs uint8 or a float dtype, got %s",
                   md_tensor_text(input).text);
  md_chain chain = md_picture_chain(context, input, MD_THREE_CHANNELS);
  md_add_colour_space_change(&chain, which);
  MD_TRY(md_chain_end(&chain, out));
  bool gives_rgb = which == MD_HSV_TO_RGB || which == MD_YCRCB_TO_RGB || which == MD_LAB_TO_RGB;
  out->meta.range =
      gives_rgb && input->dtype != MD_UINT8 ? md_range_between(MD_RANGE_KNOWN, 0, 1) : (md_range){0};
  return MD_OK;
}

#define DEFINE_CHANGE(name, which)                                                                           \
  static md_status name(md_context *context, const md_tensor *input, const md_argument *arguments,           \
                        md_tensor *out) {                                                                    \
    (void)arguments;                                                                                         \
    return change(context, input, which, out);                                                               \
  }

DEFINE_CHANGE(rgb_to_hsv, MD_RGB_TO_HSV)
DEFINE_CHANGE(hsv_to_rgb, MD_HSV_TO_RGB)
DEFINE_CHANGE(rgb_to_ycrcb, MD_RGB_TO_YCRCB)
DEFINE_CHANGE(ycrcb_to_rgb, MD_YCRCB_TO_RGB)
DEFINE_CHANGE(rgb_to_lab, MD_RGB_TO_LAB)
DEFINE_CHANGE(lab_to_rgb, MD_LAB_TO_RGB)

static int wrapped_hue(double steps) { return ((int)floor(steps) % 180 + 180) % 180; }

static md_status shift_hsv(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_GRAY_OR_RGB);
  md_hsv_shift shift = {wrapped_hue(arguments[0].number), arguments[1].integer, arguments[2].integer, 1, 1};
  bool shifts = arguments[0].number != 0 || arguments[1].number != 0 || arguments[2].number != 0;
  if (shifts && chain.raster.channels == 3) md_add_hsv_shift(&chain, shift);
  else if (shifts) md_add_linear(&chain, 1, &(double){shift.value / 255.0}, 1);
  return md_chain_end(&chain, out);
}

static md_status scale_hsv(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_THREE_CHANNELS);
  md_add_hsv_shift(&chain, (md_hsv_shift){wrapped_hue(arguments[0].number), 0, 0, (float)arguments[1].number,
                                          (float)arguments[2].number});
  return md_chain_end(&chain, out);
}

static const md_parameter scale_parameters[] = {
    {"hue_shift", MD_ARG_NUMBER, "in steps of 2 degrees", .lowest = -360, .highest = 360},
    {"sat_gain", MD_ARG_NUMBER, "a factor", .lowest = 0, .highest = 255},
    {"val_gain", MD_ARG_NUMBER, "a factor", .lowest = 0, .highest = 255},
    {0},
};

static const md_parameter shift_parameters[] = {
    {"hue_shift", MD_ARG_NUMBER, "in steps of 2 degrees", .lowest = -360, .highest = 360},
    {"sat_shift", MD_ARG_NUMBER, "in levels", .lowest = -255, .highest = 255},
    {"val_shift", MD_ARG_NUMBER, "in levels", .lowest = -255, .highest = 255},
    {0},
};

const md_operation md_colour_space_operations[] = {
    {"rgb_to_hsv",
     "Gives hue, saturation and value. Hue is in degrees for floats, and in steps of 2 degrees for uint8.",
     "F.rgb_to_hsv(image)", MD_PICTURES, NULL, rgb_to_hsv, .colours = MD_TO_OTHER_SPACE},
    {"hsv_to_rgb", "Undoes `rgb_to_hsv`. Hue wraps round.", "F.hsv_to_rgb(F.rgb_to_hsv(image))", MD_PICTURES,
     NULL, hsv_to_rgb},
    {"rgb_to_ycrcb", "Gives luma and the red and blue differences, which are 0.5 or 128 for gray.",
     "F.rgb_to_ycrcb(image)", MD_PICTURES, NULL, rgb_to_ycrcb, .colours = MD_TO_OTHER_SPACE},
    {"ycrcb_to_rgb", "Undoes `rgb_to_ycrcb`.", "F.ycrcb_to_rgb(F.rgb_to_ycrcb(image))", MD_PICTURES, NULL,
     ycrcb_to_rgb},
    {"rgb_to_lab",
     "Gives the CIE Lab of sRGB. For uint8, L is scaled from 100 to 255, and 128 is added to a and b.",
     "F.rgb_to_lab(image)", MD_PICTURES, NULL, rgb_to_lab, .colours = MD_TO_OTHER_SPACE},
    {"lab_to_rgb", "Undoes `rgb_to_lab`. Colours that sRGB lacks are clamped.",
     "F.lab_to_rgb(F.rgb_to_lab(image))", MD_PICTURES, NULL, lab_to_rgb},
    {"shift_hsv", .types = MD_PICTURES, shift_parameters, shift_hsv, .internal = true, .colours = MD_TONES},
    {"scale_hsv", .types = MD_PICTURES, scale_parameters, scale_hsv, .internal = true, .colours = MD_TONES},
    {0},
};
