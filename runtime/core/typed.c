#include "runtime/core/typed.h"

#include <math.h>
#include <string.h>

static void add_leading_dimension(md_tensor *tensor) {
  memmove(tensor->shape + 1, tensor->shape, (size_t)tensor->ndim * sizeof *tensor->shape);
  memmove(tensor->strides + 1, tensor->strides, (size_t)tensor->ndim * sizeof *tensor->strides);
  tensor->shape[0] = 1;
  tensor->ndim++;
}

static void make_rows(md_tensor *tensor, int columns) {
  if (tensor->ndim == 1 && tensor->shape[0] == 0)
    md_tensor_set_dense_shape(tensor, 2, (int64_t[]){0, columns});
  else if (tensor->ndim == 1) add_leading_dimension(tensor);
}

// Gives what the type wants of a tensor, or NULL if `tensor` has it.
static const char *fit(md_tensor *tensor, const md_meta *meta) {
  switch (meta->type) {
  case MD_IMAGE:
    if (tensor->ndim == 2) add_leading_dimension(tensor);
    return tensor->ndim >= 3 ? NULL : "the shape [..., C, H, W] or H x W";
  case MD_VIDEO: return tensor->ndim >= 4 ? NULL : "the shape [..., T, C, H, W]";
  case MD_MASK: return tensor->ndim >= 2 ? NULL : "the shape [..., H, W]";
  case MD_DENSE_MAP: return tensor->ndim >= 2 && tensor->dtype != MD_BOOL ? NULL : "numbers of [..., H, W]";
  case MD_FLOW:
    if (tensor->ndim < 3 || tensor->shape[tensor->ndim - 3] != 2) return "the shape [..., 2, H, W]";
    return md_dtype_is_float(tensor->dtype) ? NULL : "a float dtype";
  case MD_BOXES: {
    int columns = md_box_columns(meta->format);
    make_rows(tensor, columns);
    if (tensor->ndim != 2 || tensor->shape[1] != columns)
      return columns == 4 ? "the shape N x 4" : columns == 5 ? "the shape N x 5" : "the shape N x 8";
    if (columns > 4 && !md_dtype_is_float(tensor->dtype)) return "a float dtype for a rotated format";
    return tensor->dtype != MD_BOOL ? NULL : "numbers";
  }
  case MD_KEYPOINTS:
    make_rows(tensor, 2);
    if (tensor->ndim < 2 || tensor->shape[tensor->ndim - 1] < 2 || tensor->shape[tensor->ndim - 1] > 3)
      return "the shape [..., 2], or [..., 3] with visibility";
    return tensor->dtype != MD_BOOL ? NULL : "numbers";
  case MD_POLYGONS: return tensor->ndim == 2 && tensor->shape[1] == 2 ? NULL : "the shape V x 2";
  case MD_PER_INSTANCE: return tensor->ndim >= 1 ? NULL : "a row for each object";
  default: return NULL;
  }
}

md_status md_tensor_set_type(md_context *context, md_tensor *tensor, const md_meta *meta) {
  md_tensor fitted = *tensor;
  const char *wanted = fit(&fitted, meta);
  if (wanted)
    return md_fail(context, MD_ERROR_ARGUMENT, "%s needs %s, got %s %s", md_meta_type_name(meta), wanted,
                   md_dtype_names[tensor->dtype], md_shape_text(tensor->ndim, tensor->shape).text);
  *tensor = fitted;
  md_meta_assign(&tensor->meta, meta);
  return MD_OK;
}

md_status md_tensor_check_type(md_context *context, const md_tensor *tensor) {
  md_tensor fitted = *tensor;
  const char *wanted = fit(&fitted, &tensor->meta);
  if (!wanted && fitted.ndim == tensor->ndim) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s does not suit its type, which needs %s",
                 md_tensor_text(tensor).text, wanted ? wanted : "one more dimension (md.wrap adds it)");
}

md_status md_tensor_set_custom_type(md_context *context, md_tensor *tensor, const char *name) {
  md_meta meta = {MD_CUSTOM, .detail = md_buffer_new(context, strlen(name) + 1)};
  if (!meta.detail) return MD_ERROR_MEMORY;
  memcpy(meta.detail->data, name, meta.detail->size);
  md_meta_assign(&tensor->meta, &meta);
  md_buffer_release(meta.detail);
  return MD_OK;
}

md_status md_tensor_set_flip_pairs(md_context *context, md_tensor *points, const double *joints, int count) {
  int64_t known = md_tensor_count(points) > 0 ? points->shape[points->ndim - 2] : INT16_MAX;
  if (count > known)
    return md_fail(context, MD_ERROR_ARGUMENT, "flip_pairs has more pairs than there are joints");
  for (int i = 0; i < 2 * count; i++) {
    if (joints[i] != floor(joints[i]) || joints[i] < 1 || joints[i] > (double)known)
      return md_fail(context, MD_ERROR_ARGUMENT, "flip_pairs names joint %g, and joints count from 1 to %g",
                     joints[i], (double)known);
    for (int earlier = 0; earlier < i; earlier++)
      if (joints[earlier] == joints[i])
        return md_fail(context, MD_ERROR_ARGUMENT, "flip_pairs names joint %g twice", joints[i]);
  }
  md_buffer *pairs = md_buffer_new(context, 2 * (size_t)count * sizeof(int32_t));
  if (!pairs) return MD_ERROR_MEMORY;
  for (int i = 0; i < 2 * count; i++) ((int32_t *)pairs->data)[i] = (int32_t)joints[i] - 1;
  md_buffer_release(points->meta.detail);
  points->meta.detail = pairs;
  return MD_OK;
}
