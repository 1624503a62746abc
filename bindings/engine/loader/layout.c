#include "bindings/engine/loader/layout.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/layout/layout.h"
#include "runtime/sample/fields.h"

void md_put_channels_last(md_tensor *tensor) {
  int64_t *strides = tensor->strides + tensor->ndim - 3, channels = tensor->shape[tensor->ndim - 3];
  strides[0] = strides[2];
  strides[1] *= channels;
  strides[2] *= channels;
}

bool md_is_interleaved(const md_tensor *tensor) {
  return tensor->ndim >= 3 && tensor->strides[tensor->ndim - 1] > tensor->strides[tensor->ndim - 3];
}

md_status md_store_channels_last(md_context *context, const md_tensor *picture, void *target) {
  if (md_tensor_count(picture) == 0) return MD_OK;
  md_tensor planar = {0};
  MD_TRY(md_tensor_new(context, picture->dtype, picture->ndim, picture->shape, &planar));
  md_status status = md_tensor_store(context, picture, md_tensor_bytes(&planar));

  md_layout_kernels kernels = md_layout_kernels_for(context->cpu);
  const int64_t *shape = planar.shape + planar.ndim - 3;
  int size = (int)md_dtype_size(planar.dtype), channels = (int)shape[0], width = (int)shape[2];
  ptrdiff_t plane = planar.strides[planar.ndim - 3], row = (ptrdiff_t)width * size;
  int64_t rows = md_tensor_count(&planar) / channels / width;
  for (int64_t y = 0; status == MD_OK && y < rows; y++) {
    const uint8_t *in =
        (uint8_t *)md_tensor_bytes(&planar) + y / shape[1] * channels * plane + y % shape[1] * row;
    uint8_t *out = (uint8_t *)target + y * channels * row;
    if (size == 1 && channels == 3) kernels.merge3(out, in, plane, width);
    else kernels.transpose(out, (ptrdiff_t)channels * size, in, plane, channels, width, size);
  }
  md_tensor_release(&planar);
  return status;
}

static md_status lay_out(md_context *context, md_heap *heap, md_tensor *picture) {
  md_tensor laid = {0};
  md_heap *own = context->heap;
  context->heap = heap;
  md_status status = md_tensor_new(context, picture->dtype, picture->ndim, picture->shape, &laid);
  context->heap = own;
  if (status == MD_OK) status = md_store_channels_last(context, picture, md_tensor_bytes(&laid));
  if (status == MD_OK) {
    md_put_channels_last(&laid);
    md_meta_assign(&laid.meta, &picture->meta);
  }
  md_tensor_release(status == MD_OK ? picture : &laid);
  if (status == MD_OK) *picture = laid;
  return status;
}

md_status md_lay_channels_last(md_context *context, md_heap *heap, md_value *values) {
  md_fields fields;
  MD_TRY(md_fields_open(context, values, &fields));
  md_status status = MD_OK;
  MD_EACH(const md_field, field, fields.all, fields.count) {
    if (status != MD_OK || field->role != MD_ROLE_PICTURE || field->tensor->ndim < 3) continue;
    md_tensor *picture = field->value->tensor;
    if (!md_is_interleaved(picture) && picture->shape[picture->ndim - 3] > 1)
      status = lay_out(context, heap, picture);
    // A host gets other tensors that are not dense as dense copies.
    if (status == MD_OK && md_is_interleaved(picture)) picture->storage->buffer->exposed = true;
  }
  md_fields_close(&fields);
  return status;
}
