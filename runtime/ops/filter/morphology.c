// Erosion and dilation, from which the Lua layer makes F.erode, F.dilate and F.morphology.
#include "runtime/plan/steps/filter/morphology.h"

#include "runtime/ops/operation.h"

#include <string.h>

enum { MAX_WINDOW_SIZE = 1023 };

static md_status rectangle_extreme(md_context *context, const md_tensor *input, const md_argument *arguments,
                                   md_tensor *out) {
  const double *reach = arguments[1].numbers;
  md_chain chain = md_chain_begin(context, input);
  md_add_rectangle_extreme(&chain, arguments[0].integer,
                           (md_rect){-(int)reach[0], -(int)reach[1], (int)(reach[0] + reach[2]) + 1,
                                     (int)(reach[1] + reach[3]) + 1});
  return md_chain_end(&chain, out);
}

static md_status window_extreme(md_context *context, const md_tensor *input, const md_argument *arguments,
                                md_tensor *out) {
  const md_tensor *kernel = arguments[1].tensor;
  if (kernel->ndim != 2 || md_tensor_count(kernel) == 0 || kernel->shape[0] > MAX_WINDOW_SIZE ||
      kernel->shape[1] > MAX_WINDOW_SIZE)
    return md_fail(context, MD_ERROR_ARGUMENT, "kernel must have from 1 to %d rows and columns, got %s",
                   MAX_WINDOW_SIZE, md_tensor_text(kernel).text);
  md_tensor cells = {0};
  MD_TRY(md_tensor_dense(context, kernel, MD_BOOL, &cells));
  md_chain chain = md_chain_begin(context, input);
  if (!memchr(md_tensor_bytes(&cells), 1, (size_t)md_tensor_count(&cells)))
    md_chain_fail(&chain, md_fail(context, MD_ERROR_ARGUMENT, "kernel is all 0, and so covers no pixel"));
  else
    md_add_window_extreme(&chain, arguments[0].integer, md_tensor_bytes(&cells),
                          (md_size){(int)kernel->shape[0], (int)kernel->shape[1]});
  md_tensor_release(&cells);
  return md_chain_end(&chain, out);
}

static const md_parameter rectangle_parameters[] = {
    {"erodes", MD_ARG_BOOLEAN, "takes the least value, not the greatest"},
    {"reach", MD_ARG_INTEGERS, "to the left, up, to the right and down", .highest = MD_MAX_SIDE,
     .lengths = MD_LENGTH(4)},
    {0},
};

static const md_parameter window_parameters[] = {
    {"erodes", MD_ARG_BOOLEAN, "takes the least value, not the greatest"},
    {"kernel", MD_ARG_TENSOR, "not 0 in the cells of the window"},
    {0},
};

const md_operation md_morphology_operations[] = {
    {"rectangle_morphology", .types = MD_RASTERS, rectangle_parameters, rectangle_extreme, .internal = true},
    {"morphology", .types = MD_RASTERS, window_parameters, window_extreme, .internal = true},
    {0},
};
