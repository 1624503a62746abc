// Warps that a matrix describes. Each has one function that gives its mapping, which moves labels and pixels.
#include "runtime/ops/geometry/warp.h"

#include "runtime/core/numbers.h"
#include "runtime/geometry/projection.h"
#include "runtime/ops/geometry/frame.h"

#include <string.h>

typedef md_status mapper(md_context *context, md_size canvas, const md_argument *arguments, md_mapping *out);

md_status md_end_with_warp(md_chain *chain, md_size size, md_warp_params *params,
                           const md_argument *interpolation, const md_argument *fill, md_tensor *out) {
  const md_meta *meta = &chain->like->meta;
  params->sampling = md_is_never_blended(meta) ? MD_SAMPLE_NEAREST : (md_sampling)interpolation->integer;
  if (md_type_has(meta->type, MD_TRAIT_MAP) && params->sampling != MD_SAMPLE_NEAREST)
    params->sampling = MD_SAMPLE_BILINEAR; // which never overshoots
  params->fill_count = fill->count;
  md_add_warp(chain, size, params, fill->numbers);
  return md_chain_end(chain, out);
}

static md_status invert(md_context *context, md_projection projection, md_projection *out) {
  if (md_projection_invert(projection, out)) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "the picture would collapse to a line or a point, or be endless");
}

static md_status mapping_of(md_context *context, md_projection forward, md_size canvas, md_mapping *out) {
  *out = (md_mapping){.canvas = canvas, .clamps = true};
  memcpy(out->matrix, forward.at, sizeof out->matrix);
  return invert(context, forward, &forward);
}

typedef struct look {
  const md_argument *interpolation;
  const md_argument *fill;
  md_border border;
} look;

static md_status warp_by(md_context *context, const md_tensor *input, mapper *map,
                         const md_argument *arguments, look how, md_tensor *out) {
  md_size size;
  md_mapping mapping;
  md_projection back;
  MD_TRY(md_spatial_size(context, input, &size));
  MD_TRY(map(context, size, arguments, &mapping));
  memcpy(back.at, mapping.matrix, sizeof back.at);
  MD_TRY(invert(context, back, &back));
  back = md_projection_about(back, (md_point){-0.5, -0.5}); // the step counts from the first pixel's centre

  md_warp_params params = {.border = how.border};
  memcpy(params.matrix, back.at, sizeof params.matrix);
  md_chain chain = md_chain_begin(context, input);
  return md_end_with_warp(&chain, mapping.canvas, &params, how.interpolation, how.fill, out);
}

static md_point middle_of(md_size canvas) { return (md_point){canvas.width / 2.0, canvas.height / 2.0}; }

static md_point pivot(md_size canvas, const md_argument *center) {
  return center->present ? (md_point){center->numbers[0], center->numbers[1]} : middle_of(canvas);
}

// ---- affine

enum { ANGLE, TRANSLATE, SCALE, SHEAR, AFFINE_INTERPOLATION, AFFINE_FILL, AFFINE_CENTER };

static md_status map_affine(md_context *context, md_size canvas, const md_argument *arguments,
                            md_mapping *out) {
  const md_argument *shear = &arguments[SHEAR];
  const double *shift = arguments[TRANSLATE].numbers;
  md_projection turn = md_turning(arguments[ANGLE].number, arguments[SCALE].number, shear->number,
                                  shear->is_list ? md_argument_at(shear, 1) : 0);
  turn = md_projection_about(turn, pivot(canvas, &arguments[AFFINE_CENTER]));
  return mapping_of(context, md_projection_then(turn, md_shifting(shift[0], shift[1])), canvas, out);
}

static md_status affine(md_context *context, const md_tensor *input, const md_argument *arguments,
                        md_tensor *out) {
  look how = {&arguments[AFFINE_INTERPOLATION], &arguments[AFFINE_FILL]};
  return warp_by(context, input, map_affine, arguments, how, out);
}

// ---- rotate

enum { ROTATE_INTERPOLATION = 1, EXPAND, ROTATE_CENTER, ROTATE_FILL };

// The whole pixels that the picture touches along one axis, which `row` of a matrix gives. torchvision
// forgives a ten-thousandth of a pixel, and so must we to get its sizes.
static double touched(const double *row, md_size canvas) {
  double across = row[0] * canvas.width, down = row[1] * canvas.height;
  double low = row[2] + fmin(across, 0) + fmin(down, 0), high = row[2] + fmax(across, 0) + fmax(down, 0);
  return ceil(trunc(high * 1e4) / 1e4) - floor(trunc(low * 1e4) / 1e4);
}

static md_status map_rotate(md_context *context, md_size canvas, const md_argument *arguments,
                            md_mapping *out) {
  double angle = arguments[ANGLE].number;
  md_point centre = pivot(canvas, &arguments[ROTATE_CENTER]);
  md_projection turn = md_projection_about(md_turning(-angle, 1, 0, 0), centre);
  if (!arguments[EXPAND].integer) return mapping_of(context, turn, canvas, out);

  md_size size = {canvas.width, canvas.height};
  if (fabs(fmod(angle, 180)) != 90 || arguments[ROTATE_CENTER].present) {
    md_projection back = md_projection_about(md_turning(angle, 1, 0, 0), centre);
    double width = touched(back.at[0], canvas), height = touched(back.at[1], canvas);
    if (!(fmax(width, height) <= MD_MAX_SIDE))
      return md_fail(context, MD_ERROR_LIMIT, "the result would have a side longer than %d", MD_MAX_SIDE);
    size = (md_size){(int)height, (int)width};
  }
  md_projection shift = md_shifting((size.width - canvas.width) / 2.0, (size.height - canvas.height) / 2.0);
  return mapping_of(context, md_projection_then(turn, shift), size, out);
}

static md_status rotate(md_context *context, const md_tensor *input, const md_argument *arguments,
                        md_tensor *out) {
  look how = {&arguments[ROTATE_INTERPOLATION], &arguments[ROTATE_FILL]};
  return warp_by(context, input, map_rotate, arguments, how, out);
}

// ---- perspective

enum { STARTPOINTS, ENDPOINTS, PERSPECTIVE_INTERPOLATION, PERSPECTIVE_FILL, COEFFICIENTS };

// Entries that `list` lacks are taken from the identity matrix.
static md_projection projection_from(const md_argument *list) {
  md_projection projection = md_shifting(0, 0);
  memcpy(projection.at, list->numbers, (size_t)list->count * sizeof(double));
  return projection;
}

static md_status map_perspective(md_context *context, md_size canvas, const md_argument *arguments,
                                 md_mapping *out) {
  bool has_points = arguments[STARTPOINTS].present && arguments[ENDPOINTS].present;
  if (has_points == arguments[COEFFICIENTS].present)
    return md_fail(context, MD_ERROR_ARGUMENT, "give either startpoints and endpoints, or coefficients");
  md_projection forward;
  if (!has_points) MD_TRY(invert(context, projection_from(&arguments[COEFFICIENTS]), &forward));
  else if (!md_projection_between(arguments[STARTPOINTS].numbers, arguments[ENDPOINTS].numbers, &forward))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "three of the startpoints or of the endpoints lie on one line");
  return mapping_of(context, forward, canvas, out);
}

static md_status perspective(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  look how = {&arguments[PERSPECTIVE_INTERPOLATION], &arguments[PERSPECTIVE_FILL]};
  return warp_by(context, input, map_perspective, arguments, how, out);
}

// ---- warp and transpose

enum { MATRIX, SIZE, WARP_INTERPOLATION, WARP_FILL, PADDING_MODE };

static md_status map_matrix(md_context *context, md_size canvas, const md_argument *arguments,
                            md_mapping *out) {
  const md_argument *size = &arguments[SIZE];
  if (size->present) canvas = (md_size){(int)md_argument_at(size, 0), (int)md_argument_at(size, 1)};
  return mapping_of(context, projection_from(&arguments[MATRIX]), canvas, out);
}

static md_status map_warp(md_context *context, md_size canvas, const md_argument *arguments,
                          md_mapping *out) {
  MD_TRY(md_check_label_border(context, &arguments[PADDING_MODE]));
  return map_matrix(context, canvas, arguments, out);
}

static md_status warp(md_context *context, const md_tensor *input, const md_argument *arguments,
                      md_tensor *out) {
  look how = {&arguments[WARP_INTERPOLATION], &arguments[WARP_FILL],
              (md_border)arguments[PADDING_MODE].integer};
  return warp_by(context, input, map_matrix, arguments, how, out);
}

static md_status map_transpose(md_context *context, md_size canvas, const md_argument *arguments,
                               md_mapping *out) {
  (void)context, (void)arguments;
  *out = (md_mapping){{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}, {canvas.width, canvas.height}};
  return MD_OK;
}

static md_status transpose(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  const md_argument none = {0};
  return warp_by(context, input, map_transpose, arguments, (look){&none, &none}, out);
}

#define CENTER_PARAMETER                                                                                     \
  {                                                                                                          \
    "center", MD_ARG_NUMBERS, "the {x, y} to turn about; the middle by default", MD_OPTIONAL,                \
        .lowest = -MD_MAX_SIDE, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(2)                              \
  }

static const md_parameter affine_parameters[] = {
    {"angle", MD_ARG_NUMBER, "degrees, clockwise"},
    {"translate", MD_ARG_NUMBERS, "the {x, y} to shift by afterwards", .lengths = MD_LENGTH(2)},
    {"scale", MD_ARG_NUMBER, "the factor to enlarge by", .positive = true},
    {"shear", MD_ARG_NUMBERS, "degrees along x, or a list for x and y",
     .lengths = MD_LENGTH(1) | MD_LENGTH(2)},
    MD_SAMPLING_PARAMETER(MD_SAMPLE_NEAREST),
    MD_WARP_FILL_PARAMETER,
    CENTER_PARAMETER,
    {0},
};

static const md_parameter rotate_parameters[] = {
    {"angle", MD_ARG_NUMBER, "degrees, counter-clockwise"},
    MD_SAMPLING_PARAMETER(MD_SAMPLE_NEAREST),
    {"expand", MD_ARG_BOOLEAN, "enlarges the canvas to hold the picture, if it turns about its middle",
     MD_DEFAULTED, false},
    CENTER_PARAMETER,
    MD_WARP_FILL_PARAMETER,
    {0},
};

static const md_parameter perspective_parameters[] = {
    {"startpoints", MD_ARG_POINTS, "four points {x, y} of the input", MD_OPTIONAL, .lengths = MD_LENGTH(4)},
    {"endpoints", MD_ARG_POINTS, "where they go", MD_OPTIONAL, .lengths = MD_LENGTH(4)},
    MD_SAMPLING_PARAMETER(MD_SAMPLE_BILINEAR),
    MD_WARP_FILL_PARAMETER,
    {"coefficients", MD_ARG_NUMBERS,
     "in place of the points, the first eight numbers of the matrix from the result to the input",
     MD_OPTIONAL, .lengths = MD_LENGTH(8)},
    {0},
};

static const md_parameter warp_parameters[] = {
    {"matrix", MD_ARG_NUMBERS,
     "two or three rows of three numbers, in one list, that take (x, y, 1) of the input to the result",
     .lengths = MD_LENGTH(6) | MD_LENGTH(9)},
    {"size", MD_ARG_INTEGERS, "the height and width of the result; the input's by default", MD_OPTIONAL,
     .lowest = 1, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(1) | MD_LENGTH(2)},
    MD_SAMPLING_PARAMETER(MD_SAMPLE_BILINEAR),
    MD_WARP_FILL_PARAMETER,
    MD_WARP_BORDER_PARAMETER,
    {0},
};

const md_operation md_warp_operations[] = {
    {"affine", "Shears, turns, scales and shifts, on the same canvas.",
     "F.affine(image, 15, { 4, 0 }, 1.2, 0)", MD_SPATIAL, affine_parameters, affine, map_affine},
    {"rotate", "Turns the picture.", "F.rotate(image, 30, { interpolation = \"bilinear\", expand = true })",
     MD_SPATIAL, rotate_parameters, rotate, map_rotate},
    {"perspective", "Moves four points to four others, and keeps straight lines straight.",
     "F.perspective(image, { { 0, 0 }, { 64, 0 }, { 64, 48 }, { 0, 48 } }, "
     "{ { 8, 4 }, { 56, 0 }, { 64, 48 }, { 0, 40 } })",
     MD_SPATIAL, perspective_parameters, perspective, map_perspective},
    {"warp", "Moves the picture by a matrix, in the coordinates of boxes: the first pixel spans 0 to 1.",
     "F.warp(image, { 0.5, 0.1, 4, 0, 0.5, 2 }, { 32, 40 })", MD_SPATIAL, warp_parameters, warp, map_warp},
    {"transpose", "Mirrors in the diagonal, so that rows become columns.", "F.transpose(image)", MD_SPATIAL,
     .apply = transpose, .map = map_transpose},
    {0},
};
