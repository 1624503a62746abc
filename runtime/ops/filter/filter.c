// Operations that make each pixel from its neighbours.
#include "runtime/ops/picture.h"
#include "runtime/plan/steps/filter/blur.h"
#include "runtime/plan/steps/filter/window_filter.h"
#include "runtime/plan/steps/geometry/pad.h"

#include <float.h>
#include <math.h>

enum { MAX_KERNEL_SIZE = 8191, MAX_WINDOW_SIZE = 1023, MAX_MEDIAN_SIZE = 255 };

static md_status adjust_sharpness(md_context *context, const md_tensor *input, const md_argument *arguments,
                                  md_tensor *out) {
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_sharpness(&chain, arguments[0].number);
  return md_chain_end(&chain, out);
}

static md_status check_odd(md_context *context, const md_argument *sizes) {
  for (int i = 0; i < sizes->count; i++)
    if ((int)sizes->numbers[i] % 2 == 0)
      return md_fail(context, MD_ERROR_ARGUMENT, "kernel_size must be odd, got %g", sizes->numbers[i]);
  return MD_OK;
}

static md_status gaussian_blur(md_context *context, const md_tensor *input, const md_argument *arguments,
                               md_tensor *out) {
  const md_argument *sizes = &arguments[0], *sigmas = &arguments[1];
  MD_TRY(check_odd(context, sizes));
  md_blur_axis axes[2];
  for (int i = 0; i < 2; i++) {
    double size = md_argument_at(sizes, i);
    axes[i] = (md_blur_axis){(int)size / 2, sigmas->present ? md_argument_at(sigmas, i) : size * 0.15 + 0.35};
  }
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_blur(&chain, axes[0], axes[1]);
  return md_chain_end(&chain, out);
}

static md_status box_blur(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  const md_argument *sizes = &arguments[0];
  MD_TRY(check_odd(context, sizes));
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_box_blur(&chain, (md_size){(int)md_argument_at(sizes, 1), (int)md_argument_at(sizes, 0)});
  return md_chain_end(&chain, out);
}

static md_status median_blur(md_context *context, const md_tensor *input, const md_argument *arguments,
                             md_tensor *out) {
  MD_TRY(check_odd(context, &arguments[0]));
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  md_add_median(&chain, arguments[0].integer);
  return md_chain_end(&chain, out);
}

static md_status filter2d(md_context *context, const md_tensor *input, const md_argument *arguments,
                          md_tensor *out) {
  const md_tensor *kernel = arguments[0].tensor;
  if (kernel->ndim != 2 || md_tensor_count(kernel) == 0 || kernel->shape[0] > MAX_WINDOW_SIZE ||
      kernel->shape[1] > MAX_WINDOW_SIZE)
    return md_fail(context, MD_ERROR_ARGUMENT, "kernel must have from 1 to %d rows and columns, got %s",
                   MAX_WINDOW_SIZE, md_tensor_text(kernel).text);
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, kernel, MD_FLOAT64, &dense));
  const double *weights = md_tensor_bytes(&dense);
  md_chain chain = md_picture_chain(context, input, MD_ANY_CHANNELS);
  for (int64_t i = 0, count = md_tensor_count(&dense); i < count && chain.status == MD_OK; i++)
    if (!(fabs(weights[i]) <= FLT_MAX))
      md_chain_fail(&chain, md_fail(context, MD_ERROR_ARGUMENT,
                                    "kernel must be finite as float32, got %g in it", weights[i]));
  md_add_correlate(&chain, weights, (md_size){(int)kernel->shape[0], (int)kernel->shape[1]},
                   (md_border)arguments[1].integer);
  md_tensor_release(&dense);
  return md_chain_end(&chain, out);
}

static const md_parameter sharpness_parameters[] = {
    {"sharpness_factor", MD_ARG_NUMBER, "0 blurs, 1 gives the picture as it is, and more sharpens",
     MD_FACTOR},
    {0},
};

#define KERNEL_SIZE                                                                                          \
  {                                                                                                          \
    "kernel_size", MD_ARG_INTEGERS,                                                                          \
        "the odd width and height of the kernel, in that order, or one number for both",                     \
        .lowest = 1, .highest = MAX_KERNEL_SIZE, .lengths = MD_LENGTH(1) | MD_LENGTH(2)                      \
  }

static const md_parameter gaussian_parameters[] = {
    KERNEL_SIZE,
    {"sigma", MD_ARG_NUMBERS,
     "the deviation along x and y, or one for both; 0.15 * kernel_size + 0.35 by default", MD_OPTIONAL,
     .positive = true, .lengths = MD_LENGTH(1) | MD_LENGTH(2)},
    {0},
};

static const md_parameter box_parameters[] = {KERNEL_SIZE, {0}};

static const md_parameter median_parameters[] = {
    {"kernel_size", MD_ARG_INTEGERS, "the odd side of the square", .lowest = 1, .highest = MAX_MEDIAN_SIZE,
     .lengths = MD_LENGTH(1)},
    {0},
};

static const md_parameter filter2d_parameters[] = {
    {"kernel", MD_ARG_TENSOR, "the weights"},
    {"padding_mode", MD_ARG_CHOICE, "what lies beyond the edge; a constant is 0", MD_DEFAULTED,
     MD_BORDER_REFLECT, md_border_names},
    {0},
};

const md_operation md_filter_operations[] = {
    {"adjust_sharpness", "Moves each pixel away from the mean of its neighbours, or towards it.",
     "F.adjust_sharpness(image, 2)", MD_PICTURES, sharpness_parameters, adjust_sharpness,
     .colours = MD_TONES},
    {"gaussian_blur", "Blurs with a Gaussian. The border is reflected.",
     "F.gaussian_blur(image, 5, { sigma = 1.2 })", MD_PICTURES, gaussian_parameters, gaussian_blur},
    {"box_blur", "Gives the mean of a rectangle around each pixel. The border is reflected.",
     "F.box_blur(image, 5)", MD_PICTURES, box_parameters, box_blur},
    {"median_blur", "Gives the median of a square around each pixel. The edge repeats.",
     "F.median_blur(image, 5)", MD_PICTURES, median_parameters, median_blur},
    {"filter2d", .types = MD_PICTURES, filter2d_parameters, filter2d, .internal = true},
    {0},
};
