// The steps that change values, as passes. Those that treat each uint8 value alone are tables, and not here.
#include "runtime/device/lowering.h"
#include "runtime/kernels/colour/pixel.h"
#include "runtime/plan/steps/colour/colour.h"
#include "runtime/plan/steps/colour/colour_space.h"
#include "runtime/plan/steps/colour/contrast.h"
#include "runtime/plan/steps/colour/table.h"
#include "runtime/plan/steps/colour/tone.h"
#include "runtime/plan/steps/filter/blur.h"
#include "runtime/plan/steps/values/composite.h"
#include "runtime/plan/steps/values/convert.h"

#include <string.h>

enum { ROWS_IN_A_PARTIAL_SUM = 32 };

static double number_of(const md_link *link) { return *(const double *)link->run.params; }
static bool is_floats(const md_plan *plan) { return plan->input->raster.dtype == MD_FLOAT32; }
static bool is_levels(const md_plan *plan) { return plan->input->raster.dtype == MD_UINT8; }

static void add_point(md_lowering *lowering, const md_link *link, md_point_kind kind, double amount) {
  md_add_pass_point(lowering, link, (md_pass_point){kind, .amount = (float)amount});
}

// ---- Each float on its own

static bool accepts_convert(const md_plan *plan) {
  md_dtype to = plan->raster.dtype;
  bool is_cast = *(const md_conversion *)plan->params == MD_CONVERT_CAST;
  return is_floats(plan) && (to == MD_FLOAT16 || to == MD_BFLOAT16 || (to == MD_UINT8 && !is_cast));
}

static void lower_convert(md_lowering *lowering, md_link *link) {
  md_dtype to = link->run.output.dtype;
  bool scales = *(const md_conversion *)link->run.params == MD_CONVERT_SCALE;
  if (to == MD_UINT8) add_point(lowering, link, scales ? MD_POINT_TO_LEVELS : MD_POINT_ROUND_TO_LEVELS, 0);
  else add_point(lowering, link, to == MD_FLOAT16 ? MD_POINT_TO_FLOAT16 : MD_POINT_TO_BFLOAT16, 0);
}

typedef float plane_floats[MD_POINT_FLOATS];

// Adds a pointwise operation with float constants for each plane, and gives those, or NULL. Fill them before
// adding other constants, which may move them.
static plane_floats *add_point_with_floats(md_lowering *lowering, const md_link *link, md_pass_point point) {
  md_program *program = lowering->program;
  point.data_at = md_program_constant(program, NULL, sizeof(plane_floats) * (size_t)link->run.input.channels);
  md_add_pass_point(lowering, link, point);
  return program->status == MD_OK ? (plane_floats *)(program->constants + point.data_at) : NULL;
}

static void lower_normalize(md_lowering *lowering, md_link *link) {
  plane_floats *planes = add_point_with_floats(lowering, link, (md_pass_point){MD_POINT_NORMALIZE});
  for (int c = 0; planes && c < link->run.input.channels; c++)
    md_cast_row(MD_FLOAT32, planes[c], MD_FLOAT64, (const double *)link->run.params + 2 * c, 2);
}

static void lower_linear(md_lowering *lowering, md_link *link) {
  const md_linear_params *linear = link->run.params;
  plane_floats *planes = add_point_with_floats(lowering, link, (md_pass_point){MD_POINT_LINEAR});
  for (int c = 0; planes && c < link->run.input.channels; c++) {
    planes[c][0] = (float)linear->gain;
    planes[c][1] = (float)linear->offsets[c % linear->offset_count];
  }
}

// With an integer exponent a negative value has a power, which the GPU kernel cannot compute.
static bool accepts_gamma(const md_plan *plan) {
  double gamma = ((const md_gamma_params *)plan->params)->gamma;
  return is_floats(plan) && gamma != floor(gamma);
}

static void lower_gamma(md_lowering *lowering, md_link *link) {
  const md_gamma_params *gamma = link->run.params;
  md_add_pass_point(lowering, link,
                    (md_pass_point){MD_POINT_GAMMA, .amount = (float)gamma->gamma, .scale = gamma->gain});
}

static void lower_solarize(md_lowering *lowering, md_link *link) {
  add_point(lowering, link, MD_POINT_SOLARIZE, number_of(link));
}

static void lower_posterize(md_lowering *lowering, md_link *link) {
  add_point(lowering, link, MD_POINT_POSTERIZE, 1 << *(const int *)link->run.params);
}

// ---- Colour

static void lower_gray(md_lowering *lowering, md_link *link) { add_point(lowering, link, MD_POINT_GRAY, 0); }

static void lower_saturation(md_lowering *lowering, md_link *link) {
  add_point(lowering, link, MD_POINT_SATURATION, number_of(link));
}

static void lower_hue(md_lowering *lowering, md_link *link) {
  double turns = number_of(link);
  md_add_pass_point(
      lowering, link,
      (md_pass_point){MD_POINT_HUE, .number = md_hue_shift(turns), .amount = (float)(6 * turns)});
}

static void lower_hsv_shift(md_lowering *lowering, md_link *link) {
  int64_t at = md_program_constant(lowering->program, link->run.params, sizeof(md_hsv_shift));
  md_add_pass_point(lowering, link, (md_pass_point){MD_POINT_HSV_SHIFT, .data_at = at});
}

static bool fits_one_pass(const md_plan *plan) {
  return plan->input->raster.channels <= MD_PASS_PLANES && plan->raster.channels <= MD_PASS_PLANES;
}

static void lower_channels(md_lowering *lowering, md_link *link) {
  int sources[MD_PASS_PLANES] = {0}, count = link->run.output.channels;
  memcpy(sources, link->run.params, (size_t)count * sizeof *sources);
  int64_t at = md_program_constant(lowering->program, sources, sizeof sources);
  md_add_pass_point(lowering, link, (md_pass_point){MD_POINT_CHANNELS, .number = count, .data_at = at});
}

// ---- Statistics

static void measure(md_lowering *lowering, const md_link *link, md_head head, md_size size, int64_t totals_at,
                    int64_t tables_at) {
  md_pass *pass = md_open_pass(lowering, link, head);
  pass->x = pass->y = 0;
  pass->width = size.width;
  pass->height = size.height;
  pass->params.statistics.totals_at = totals_at;
  pass->params.statistics.tables_at = tables_at;
  md_close_measuring_pass(lowering);
}

// All of the input was made for the statistics, and only the region is mapped.
static void map_region(md_lowering *lowering, const md_link *link, md_pass_point point) {
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_PICK);
  pass->params.pick.matrix[0] = pass->params.pick.matrix[4] = 1;
  pass->params.pick.planes_at = -1;
  md_add_pass_point(lowering, link, point);
}

static void lower_contrast(md_lowering *lowering, md_link *link) {
  const md_raster *input = &link->run.input;
  int64_t sums_at = md_program_constant(lowering->program, NULL, (size_t)input->frames * sizeof(double));
  md_size partial_sums = {(input->height + ROWS_IN_A_PARTIAL_SUM - 1) / ROWS_IN_A_PARTIAL_SUM, input->width};
  measure(lowering, link, MD_HEAD_SUM_GRAY, partial_sums, sums_at, 0);
  double factor = number_of(link), scale = (1 - factor) / ((double)input->width * input->height);
  map_region(lowering, link,
             (md_pass_point){MD_POINT_CONTRAST, .amount = (float)factor, .data_at = sums_at,
                             .frame_stride = sizeof(double), .scale = scale});
}

static void lower_by_histogram(md_lowering *lowering, md_link *link) {
  const md_raster *input = &link->run.input;
  int64_t entries = (int64_t)input->channels * MD_TABLE_ENTRIES;
  int64_t counts_at =
      md_program_constant(lowering->program, NULL, (size_t)(input->frames * entries) * sizeof(int64_t));
  int64_t tables_at = md_program_constant(lowering->program, NULL, (size_t)(input->frames * entries));
  md_head table = link->step == &md_equalize_step ? MD_HEAD_EQUALIZING_TABLE : MD_HEAD_STRETCHING_TABLE;
  measure(lowering, link, MD_HEAD_HISTOGRAM, (md_size){input->height, input->width}, counts_at, tables_at);
  measure(lowering, link, table, (md_size){1, MD_PASS_PLANES}, counts_at, tables_at);
  map_region(lowering, link,
             (md_pass_point){MD_POINT_LOOK_UP, .number = 1, .data_at = tables_at, .frame_stride = entries});
}

// ---- Filters and second pictures

static void open_blur(md_lowering *lowering, const md_link *link, md_head head, const float *weights,
                      int radius) {
  md_pass *pass = md_open_pass(lowering, link, head);
  pass->params.blur.radius = radius;
  pass->params.blur.weights_at =
      md_program_constant(lowering->program, weights, (size_t)(radius + 1) * sizeof *weights);
}

static void lower_blur(md_lowering *lowering, md_link *link) {
  const md_blur_params *blur = link->run.params;
  md_link down = *link, along = *link;
  down.run.region = along.run.need =
      (md_rect){link->run.need.x, link->run.region.y, link->run.need.width, link->run.region.height};
  open_blur(lowering, &down, MD_HEAD_BLUR_DOWN, blur->weights + blur->radius_x + 1, blur->radius_y);
  if (lowering->raster.dtype == MD_UINT8) lowering->raster.dtype = MD_UINT16;
  open_blur(lowering, &along, MD_HEAD_BLUR_ALONG, blur->weights, blur->radius_x);
}

static void lower_sharpness(md_lowering *lowering, md_link *link) {
  md_open_pass(lowering, link, MD_HEAD_SHARPEN)->params.amount = (float)(1 - number_of(link));
}

static void lower_blend(md_lowering *lowering, md_link *link) {
  md_open_pass(lowering, link, MD_HEAD_BLEND)->params.amount = (float)number_of(link);
}

static bool accepts_paste(const md_plan *plan) {
  return plan->operand_count == 1 || plan->operands[1]->raster.dtype != MD_FLOAT32 ||
         md_is_levels_or_floats(plan);
}

static void lower_paste(md_lowering *lowering, md_link *link) {
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_PASTE);
  _Static_assert(sizeof pass->params.paste == sizeof(md_rect), "the place is an md_rect");
  memcpy(&pass->params.paste, link->run.params, sizeof(md_rect));
}

const md_step_lowering md_value_lowerings[] = {
    {&md_convert_step, accepts_convert, lower_convert},
    {&md_normalize_step, is_floats, lower_normalize},
    {&md_linear_step, is_floats, lower_linear},
    {&md_gamma_step, accepts_gamma, lower_gamma},
    {&md_solarize_step, is_floats, lower_solarize},
    {&md_posterize_step, is_floats, lower_posterize},
    {&md_gray_step, NULL, lower_gray},
    {&md_saturation_step, NULL, lower_saturation},
    {&md_hue_step, NULL, lower_hue},
    {&md_hsv_shift_step, NULL, lower_hsv_shift},
    {&md_channels_step, fits_one_pass, lower_channels},
    {&md_contrast_step, NULL, lower_contrast},
    {&md_autocontrast_step, is_levels, lower_by_histogram},
    {&md_equalize_step, NULL, lower_by_histogram},
    {&md_blur_step, NULL, lower_blur},
    {&md_sharpness_step, NULL, lower_sharpness},
    {&md_blend_step, md_is_levels_or_floats, lower_blend},
    {&md_paste_step, accepts_paste, lower_paste},
    {0},
};
