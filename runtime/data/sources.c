// Reading a sample's files: bytes, the picture, and masks.
#include "runtime/core/file.h"
#include "runtime/data/format.h"
#include "runtime/ops/decode.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static md_status read_stretch(md_context *context, const md_source_file *file, md_os_file shard,
                              md_buffer *into) {
  for (size_t done = 0; done < into->size;) {
    int64_t count = md_os_read_at(shard, into->data + done, into->size - done, file->offset + (int64_t)done);
    if (count == 0)
      return md_fail(context, MD_ERROR_FORMAT, "%s: the shard ends before this member does", file->path);
    if (count < 0 && errno != EINTR) return md_fail_system(context, "read", file->path);
    if (count > 0) done += (size_t)count;
  }
  return MD_OK;
}

md_status md_source_read(md_context *context, const md_source_file *file, md_buffer **out) {
  if (file->bytes) {
    *out = md_buffer_new(context, (size_t)file->size);
    if (*out) memcpy((*out)->data, file->bytes, (size_t)file->size);
    return *out ? MD_OK : MD_ERROR_MEMORY;
  }
  if (!file->archive) return md_file_read(context, file->path, context->limits.tensor_bytes, out);
  if (file->size < 0 || file->size > context->limits.tensor_bytes)
    return md_fail(context, MD_ERROR_LIMIT, "%s: its %" PRId64 " bytes are past the limit", file->path,
                   file->size);
  md_os_file shard = md_os_open(file->archive, MD_OPEN_READ);
  if (shard < 0) return md_fail_system(context, "read", file->archive);
  bool is_whole = md_os_file_facts(shard).size - file->offset >= file->size;
  md_buffer *bytes = is_whole ? md_buffer_new(context, (size_t)file->size) : NULL;
  md_status status = bytes      ? read_stretch(context, file, shard, bytes)
                     : is_whole ? MD_ERROR_MEMORY
                                : md_fail(context, MD_ERROR_FORMAT, "%s: the shard is truncated", file->path);
  md_os_close(shard);
  if (status == MD_OK) *out = bytes;
  else md_buffer_release(bytes);
  return status;
}

static bool same_size(md_size a, md_size b) { return a.height == b.height && a.width == b.width; }

md_status md_source_probe(md_context *context, const md_source_file *file, md_image_info *out) {
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, file, &bytes));
  md_status status = md_image_probe(context, bytes, file->path, out);
  md_buffer_release(bytes);
  return status;
}

// Some tools annotate a picture as it is stored, not as EXIF turns it. Only the size can tell.
static md_status is_annotated_as_stored(md_context *context, const md_dataset *dataset,
                                        const md_sample *sample, const md_buffer *bytes, bool *out) {
  if (sample->size.width == 0 && !sample->mask.path) return MD_OK;
  md_image_info info, labels = {.upright = sample->size};
  MD_TRY(md_image_probe(context, bytes, sample->picture.path, &info));
  if (dataset->pictures.format == MD_IMAGE_NPY) md_settle_layout(&info, dataset->pictures.layout);
  if (sample->size.width == 0 && !same_size(info.stored, info.upright))
    MD_TRY(md_source_probe(context, &sample->mask, &labels));
  md_size annotated = labels.upright;
  *out = same_size(annotated, info.stored) && !same_size(annotated, info.upright);
  if (*out || sample->size.width == 0 || same_size(annotated, info.upright)) return MD_OK;
  return md_fail(
      context, MD_ERROR_FORMAT, "%s: is %d wide and %d high, and its annotation gives the size as %d and %d",
      sample->picture.path, info.upright.width, info.upright.height, annotated.width, annotated.height);
}

md_status md_dataset_picture(md_context *context, const md_dataset *dataset, int64_t index, bool fast,
                             md_tensor *out) {
  dataset = md_holder_of(dataset, &index);
  const md_sample *sample = &dataset->samples[index];
  md_decode_options options = {.name = sample->picture.path, .lazy = true, .fast = fast};
  md_buffer *bytes = NULL;
  MD_TRY(md_source_read(context, &sample->picture, &bytes));
  md_status status = is_annotated_as_stored(context, dataset, sample, bytes, &options.ignore_orientation);
  if (status == MD_OK) status = md_decode_in_form(context, &dataset->pictures, bytes, options, out);
  md_buffer_release(bytes);
  return status;
}
