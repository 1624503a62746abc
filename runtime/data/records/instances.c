// A picture of instances has each object's id in its pixels: a grey level, a palette's index, or in colour
// red + 256 green + 65536 blue, as COCO's panoptic masks do.
#include "runtime/data/records/records.h"
#include "runtime/ops/decode.h"

static md_status decode_ids(md_context *context, md_buffer *bytes, const char *path, md_tensor *out) {
  md_image_info info;
  MD_TRY(md_image_probe(context, bytes, path, &info));
  md_decode_options options = {.name = path};
  md_tensor decoded = {0};
  MD_TRY(info.indexed || info.channels < 3 ? md_mask_decode(context, bytes, &options, NULL, &decoded)
                                           : md_image_decode(context, bytes, &options, &decoded));
  md_status status = md_tensor_dense(context, &decoded, MD_INT32, out);
  md_tensor_release(&decoded);
  return status;
}

static md_status paint(md_context *context, md_object *const *objects, const md_sample *sample,
                       const md_tensor *ids, md_size size, uint8_t *planes) {
  int64_t height = ids->shape[ids->ndim - 2], width = ids->shape[ids->ndim - 1], pixels = height * width;
  if (height != size.height || width != size.width)
    return md_fail(context, MD_ERROR_FORMAT, "%s: is %d wide and %d high, and its picture %d and %d",
                   sample->instances, (int)width, (int)height, size.width, size.height);
  const int32_t *values = md_tensor_bytes(ids);
  int32_t last = -1;
  int64_t row = 0;
  for (int64_t i = 0; i < pixels; i++) {
    int32_t id = values[i] + (ids->ndim == 3 ? 256 * values[pixels + i] + 65536 * values[2 * pixels + i] : 0);
    if (id != last)
      for (row = 0; row < sample->object_count && objects[row]->instance != id;) row++;
    last = id;
    if (row < sample->object_count) planes[row * pixels + i] = 1;
    else if (id != 0)
      return md_fail(context, MD_ERROR_FORMAT,
                     "%s: has the instance %d, and its annotation has no such object", sample->instances, id);
  }
  return MD_OK;
}

md_status md_paint_instance_ids(md_context *context, const md_dataset *dataset, const md_sample *sample,
                                md_size size, uint8_t *planes) {
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, &(md_source_file){sample->instances}, &bytes));
  md_tensor ids = {0};
  md_status status = decode_ids(context, bytes, sample->instances, &ids);
  if (status == MD_OK)
    status = paint(context, dataset->objects + sample->first_object, sample, &ids, size, planes);
  md_tensor_release(&ids);
  md_buffer_release(bytes);
  return status;
}
