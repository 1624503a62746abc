// Tensors as messages name them.
#include "runtime/core/numbers.h"
#include "runtime/core/tensor.h"

#include <inttypes.h>
#include <stdio.h>

md_text md_shape_text(int ndim, const int64_t *shape) {
  md_text result = {"scalar"};
  int length = 0;
  for (int i = 0; i < MD_MIN(ndim, MD_MAX_DIMS); i++)
    length += snprintf(result.text + length, sizeof result.text - (size_t)length, "%s%" PRId64, i ? "x" : "",
                       shape[i]);
  return result;
}

md_text md_tensor_text(const md_tensor *tensor) {
  md_text result;
  snprintf(result.text, sizeof result.text, "%.64s %s %.170s", md_meta_type_name(&tensor->meta),
           md_dtype_names[tensor->dtype], md_shape_text(tensor->ndim, tensor->shape).text);
  return result;
}
