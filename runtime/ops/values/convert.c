// Operations that change the dtype or the range of values.
#include "runtime/plan/steps/values/convert.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/ops/operation.h"

#include <math.h>

// Steps need a height and a width, so a list of values goes through as one row.
static md_status scale_values(md_context *context, const md_tensor *input, md_dtype dtype, md_tensor *out) {
  md_tensor row = *input;
  row.ndim = 2;
  row.shape[0] = 1;
  row.shape[1] = md_tensor_count(input);
  row.strides[1] = input->ndim ? input->strides[0] : md_dtype_size(input->dtype);
  md_chain chain = md_chain_begin(context, &row);
  md_add_convert(&chain, dtype, MD_CONVERT_SCALE);
  MD_TRY(md_chain_end(&chain, out));
  md_tensor_set_dense_shape(out, input->ndim, input->shape);
  return MD_OK;
}

// For a picture that spans its dtype, or 0 to 1.
static md_status scale_usual(md_context *context, const md_tensor *input, md_dtype dtype, md_tensor *out) {
  md_chain chain = md_chain_begin(context, input);
  md_add_convert(&chain, dtype, MD_CONVERT_SCALE);
  MD_TRY(md_chain_end(&chain, out));
  out->meta.range = md_dtype_is_float(dtype) ? md_range_between(MD_RANGE_KNOWN, 0, 1) : (md_range){0};
  out->meta.range.alpha = input->meta.range.alpha;
  return MD_OK;
}

static md_status scale_picture(md_context *context, const md_tensor *input, md_dtype dtype, md_tensor *out) {
  md_range range;
  MD_TRY(md_require_range(context, input, &range));
  if (md_is_usual_range(&range, input->dtype)) return scale_usual(context, input, dtype, out);
  md_tensor unit = {0};
  MD_TRY(md_to_unit_range(context, input, &range, &unit));
  md_status status = scale_usual(context, &unit, dtype, out);
  md_tensor_release(&unit);
  return status;
}

static md_status to_dtype(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  md_dtype dtype = (md_dtype)arguments[0].integer;
  md_type type = input->meta.type;
  bool scales = arguments[1].integer && MD_TYPE_BIT(type) & MD_PICTURES;
  // Between floats only a known range is scaled. Normalized values and measurements stay as they are.
  if (md_dtype_is_float(dtype) && md_dtype_is_float(input->dtype))
    scales &= input->meta.range.kind == MD_RANGE_KNOWN;
  if (type == MD_BOXES && input->meta.format >= MD_XYWHR && !md_dtype_is_float(dtype))
    return md_fail(context, MD_ERROR_ARGUMENT, "rotated boxes need a float dtype, got %s",
                   md_dtype_names[dtype]);
  if (scales && input->ndim >= 2) return scale_picture(context, input, dtype, out);
  if (dtype == input->dtype) return md_tensor_clone(context, input, out);
  if (scales) return scale_values(context, input, dtype, out);
  if (input->ndim < 2 || !(MD_TYPE_BIT(type) & MD_RASTERS))
    return md_tensor_dense(context, input, dtype, out);
  md_chain chain = md_chain_begin(context, input);
  md_add_convert(&chain, dtype, MD_CONVERT_CAST);
  MD_TRY(md_chain_end(&chain, out));
  out->meta.range = md_range_after_cast(input, dtype);
  return MD_OK;
}

static md_status check_statistic(md_context *context, const char *name, const md_argument *list,
                                 const md_tensor *input) {
  if (list->count == 1 || list->count == input->shape[input->ndim - 3]) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s has %d values, which is not one for each channel of %s",
                 name, list->count, md_tensor_text(input).text);
}

// The inverse of a normalization of 0 to 1 subtracts -mean / std and divides by 1 / std, at once or in turn.
static bool is_undoing(const md_argument *mean, const md_argument *deviation) {
  const double least_std = 0.05;
  for (int c = 0; c < MD_MAX(mean->count, deviation->count); c++) {
    double shift = md_argument_at(mean, c), scale = md_argument_at(deviation, c);
    if (!(scale >= 1 && scale <= 1 / least_std && shift <= 0 && -shift <= scale)) return false;
  }
  return true;
}

// Where normalizing puts black and white. A step that undoes an earlier one gives 0 to 1 again.
static md_range normalized_range(const md_tensor *input, const md_argument *mean,
                                 const md_argument *deviation) {
  const double tolerance = 1e-3;
  // Values that were normalized elsewhere, such as a model's, become floats like any others.
  const md_range *stated = &input->meta.range;
  if (!(md_range_is_stated(stated) && stated->count > 0) && is_undoing(mean, deviation))
    return (md_range){.alpha = stated->alpha};
  md_range before = md_range_at_hand(input), after = {MD_RANGE_NORMALIZED, .alpha = before.alpha};
  int count = MD_MAX(before.count, MD_MAX(mean->count, deviation->count));
  if (before.count == 0 || count > MD_RANGE_CHANNELS) return after;
  bool is_unit = true, is_uniform = true;
  for (int c = 0; c < count; c++) {
    double shift = md_argument_at(mean, c), scale = md_argument_at(deviation, c);
    after.black[c] = (float)((before.black[c % before.count] - shift) / scale);
    after.white[c] = (float)((before.white[c % before.count] - shift) / scale);
    if (!isfinite(after.white[c] - after.black[c]) || after.white[c] == after.black[c]) return after;
    is_unit &= fabsf(after.black[c]) < tolerance && fabsf(after.white[c] - 1) < tolerance;
    is_uniform &= after.black[c] == after.black[0] && after.white[c] == after.white[0];
  }
  after.count = (uint8_t)(is_uniform ? 1 : count);
  if (is_unit) after = (md_range){MD_RANGE_KNOWN, 1, before.alpha, .white = {1}};
  return after;
}

// Statistics of 0 to 1 on a picture of 0 to 255, or the reverse, come from a `scale` that was forgotten or
// given twice.
static md_status check_scale(md_context *context, const md_tensor *input, const md_argument *mean,
                             const md_argument *deviation) {
  const md_range *range = &input->meta.range;
  if (range->kind != MD_RANGE_KNOWN || range->black[0] != 0) return MD_OK;
  bool are_shares = true, are_levels = true;
  for (int c = 0; c < MD_MAX(mean->count, deviation->count); c++) {
    double shift = md_argument_at(mean, c), scale = md_argument_at(deviation, c);
    are_shares &= shift > 0 && shift < 1 && scale > 0 && scale < 1;
    are_levels &= shift > 2 && scale > 2;
  }
  if (are_shares && range->white[0] >= UINT8_MAX)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "mean and std are for values of 0 to 1, and %s has %s. Scale it first: "
                   "T.ToDtype(\"float32\", { scale = true })",
                   md_tensor_text(input).text, md_range_text(range).text);
  if (are_levels && range->white[0] == 1)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "a mean of %g lies outside %s, which has 0 to 1. Divide mean and std by 255, or convert "
                   "without `scale`",
                   mean->number, md_tensor_text(input).text);
  return MD_OK;
}

static md_status normalize(md_context *context, const md_tensor *input, const md_argument *arguments,
                           md_tensor *out) {
  const md_argument *mean = &arguments[0], *deviation = &arguments[1];
  if (!md_dtype_is_float(input->dtype))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "needs a float dtype, got %s. Convert it first: T.ToDtype(\"float32\", { scale = true })",
                   md_tensor_text(input).text);
  if (input->ndim < 3)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected [..., C, H, W], got %s", md_tensor_text(input).text);
  MD_TRY(check_statistic(context, "mean", mean, input));
  MD_TRY(check_statistic(context, "std", deviation, input));
  for (int i = 0; i < deviation->count; i++)
    if (deviation->numbers[i] == 0) return md_fail(context, MD_ERROR_ARGUMENT, "std must not have a 0 in it");
  MD_TRY(check_scale(context, input, mean, deviation));

  md_range range = normalized_range(input, mean, deviation);
  md_chain chain = md_chain_begin(context, input);
  md_add_normalize(&chain, mean->numbers, mean->count, deviation->numbers, deviation->count);
  MD_TRY(md_chain_end(&chain, out));
  md_meta_assign(&out->meta, &(md_meta){MD_TENSOR, .range = range});
  return MD_OK;
}

static const md_parameter to_dtype_parameters[] = {
    {"dtype", MD_ARG_CHOICE, "the dtype of the result", MD_DEFAULTED, MD_FLOAT32, md_dtype_names},
    {"scale", MD_ARG_BOOLEAN, "also maps the range of pictures, such as 0 to 255 onto 0 to 1", MD_DEFAULTED},
    {0},
};

static const md_parameter normalize_parameters[] = {
    {"mean", MD_ARG_NUMBERS, "one for all channels, or one for each"},
    {"std", MD_ARG_NUMBERS, "the deviation: one for all channels, or one for each"},
    {"inplace", MD_ARG_BOOLEAN, "writes the result into the input", MD_DEFAULTED},
    {0},
};

const md_operation md_convert_operations[] = {
    {"to_dtype", "Converts the dtype.", "F.to_dtype(image, \"float32\", { scale = true })", MD_ANY_TYPE,
     to_dtype_parameters, to_dtype, .makes_no_nan = true},
    {"normalize", "Subtracts a mean from each channel and divides by a deviation. Gives a plain Tensor.",
     "F.normalize(F.to_dtype(image, \"float32\", { scale = true }), { 0.5 }, { 0.25 })", MD_PICTURES,
     normalize_parameters, normalize, .makes_no_nan = true},
    {0},
};
