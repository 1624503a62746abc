// Operations that change the dtype or the range of values.
#include "runtime/plan/steps/values/convert.h"

#include "runtime/ops/operation.h"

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

static md_status to_dtype(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  md_dtype dtype = (md_dtype)arguments[0].integer;
  md_type type = input->meta.type;
  bool scales = arguments[1].integer && MD_TYPE_BIT(type) & MD_PICTURES;
  if (dtype == input->dtype) return md_tensor_clone(context, input, out);
  if (type == MD_BOXES && input->meta.format >= MD_XYWHR && !md_dtype_is_float(dtype))
    return md_fail(context, MD_ERROR_ARGUMENT, "rotated boxes need a float dtype, got %s",
                   md_dtype_names[dtype]);
  if (scales && input->ndim < 2) return scale_values(context, input, dtype, out);
  if (input->ndim < 2 || !(MD_TYPE_BIT(type) & MD_RASTERS))
    return md_tensor_dense(context, input, dtype, out);
  md_chain chain = md_chain_begin(context, input);
  md_add_convert(&chain, dtype, scales ? MD_CONVERT_SCALE : MD_CONVERT_CAST);
  return md_chain_end(&chain, out);
}

static md_status check_statistic(md_context *context, const char *name, const md_argument *list,
                                 const md_tensor *input) {
  if (list->count == 1 || list->count == input->shape[input->ndim - 3]) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s has %d values, which is not one for each channel of %s",
                 name, list->count, md_tensor_text(input).text);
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

  md_chain chain = md_chain_begin(context, input);
  md_add_normalize(&chain, mean->numbers, mean->count, deviation->numbers, deviation->count);
  MD_TRY(md_chain_end(&chain, out));
  md_meta_assign(&out->meta, &(md_meta){MD_TENSOR});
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
    {"to_dtype", "Converts the dtype.", "F.to_dtype(image, \"float32\", { scale = true })",
     MD_SPATIAL | MD_TYPE_BIT(MD_PER_INSTANCE) | MD_TYPE_BIT(MD_CUSTOM), to_dtype_parameters, to_dtype},
    {"normalize",
     "Subtracts a mean from each channel and divides by a deviation. Gives a plain Tensor, whose range is "
     "not known.",
     "F.normalize(F.to_dtype(image, \"float32\", { scale = true }), { 0.5 }, { 0.25 })", MD_PICTURES,
     normalize_parameters, normalize},
    {0},
};
