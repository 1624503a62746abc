// Picture files as values of a sample. They are read on the sample's context, which no sandbox concerns.
#include "bindings/host/handles.h"
#include "runtime/codec/samples.h"
#include "runtime/core/file.h"
#include "runtime/core/numbers.h"
#include "runtime/ops/picture_forms.h"

// Enough for the header of nearly any JPEG, with its EXIF.
enum { HEADER_BYTES = 1 << 16 };

static md_status read_description(md_context *context, const mdog_file *given, mdog_file *file,
                                  md_picture_form *form) {
  mdog_error error;
  if (md_read_struct(given, file, sizeof *file, "mdog_file", &error) != MDOG_OK)
    return md_fail(context, MD_ERROR_ARGUMENT, "%.900s", error.message);
  if (!file->path && !file->bytes)
    return md_fail(context, MD_ERROR_ARGUMENT, "mdog_file: it needs a path or bytes");
  if (file->size > (uint64_t)context->limits.tensor_bytes)
    return md_fail(context, MD_ERROR_LIMIT, "a file of %zu bytes is past the limit (tensor_bytes)",
                   file->size);
  if (!file->path) file->path = "the file in memory";
  *form = (md_picture_form){
      .has_range = file->black != 0 || file->white != 0, .black = file->black, .white = file->white};
  return md_form_set_mode(context, file->mode, form);
}

static md_status read_bytes(md_context *context, const mdog_file *file, md_buffer **out) {
  if (!file->bytes) return md_file_read(context, file->path, context->limits.tensor_bytes, out);
  *out = md_buffer_new(context, file->size);
  if (*out) memcpy((*out)->data, file->bytes, file->size);
  return *out ? MD_OK : MD_ERROR_MEMORY;
}

// A data set decides by most of its files. This one decides for itself.
static void settle_form(const md_image_info *info, md_picture_form *form) {
  if (form->rule == MD_PHOTOGRAPHS && !md_is_photograph(info)) form->rule = MD_EACH_AS_STORED;
  form->channels = form->rule == MD_EACH_AS_STORED ? info->channels : md_mode_channels(form->mode, 0);
}

static md_status decode_image(md_context *context, md_buffer *bytes, md_picture_form form,
                              md_decode_options options, md_tensor *out) {
  if (md_image_format_of(bytes->data, bytes->size) != MD_IMAGE_JPEG) {
    md_image_info info;
    MD_TRY(md_image_probe(context, bytes, options.name, &info));
    settle_form(&info, &form);
  }
  return md_decode_in_form(context, &form, bytes, options, out);
}

static md_status decode_map(md_context *context, md_buffer *bytes, md_type type, md_decode_options options,
                            md_tensor *out) {
  options.mode = MD_MODE_UNCHANGED;
  MD_TRY(md_image_decode(context, bytes, &options, out));
  if (type == MD_FLOW && (out->shape[0] != 2 || !md_dtype_is_float(out->dtype)))
    return md_fail(context, MD_ERROR_FORMAT, "%s: optical flow is two channels of floats", options.name);
  out->meta = (md_meta){.type = type, .sparse = true};
  return MD_OK;
}

static md_status decode(md_context *context, const mdog_file *file, md_picture_form form, md_buffer *bytes,
                        md_tensor *out) {
  md_decode_options options = {.name = file->path, .lazy = true};
  switch (file->type) {
  case MDOG_PLAIN:
  case MDOG_IMAGE: return decode_image(context, bytes, form, options, out);
  case MDOG_MASK: return md_mask_decode(context, bytes, &options, NULL, out);
  case MDOG_DENSE_MAP: return decode_map(context, bytes, MD_DENSE_MAP, options, out);
  case MDOG_FLOW: return decode_map(context, bytes, MD_FLOW, options, out);
  default:
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "%s: a file holds a picture, a mask, a dense map or optical flow", file->path);
  }
}

static md_status fill(mdog_sample *sample, md_value *slot, const mdog_file *given) {
  md_context *context = &sample->context;
  mdog_file file;
  md_picture_form form;
  MD_TRY(read_description(context, given, &file, &form));
  md_tensor *tensor = md_value_set_tensor(context, slot);
  if (!tensor) return MD_ERROR_MEMORY;
  md_buffer *bytes = NULL;
  MD_TRY(read_bytes(context, &file, &bytes));
  md_status status = decode(context, &file, form, bytes, tensor);
  md_buffer_release(bytes);
  return status;
}

void mdog_add_file(mdog_sample *sample, const char *key, const mdog_file *file) {
  md_value *slot = md_sample_slot(sample, key);
  if (!slot) return;
  sample->status = fill(sample, slot, file);
  if (sample->status != MD_OK) md_value_release(slot);
}

// Only a JPEG has all that matters at its start.
static bool probe_start(md_context *context, const char *path, md_image_info *info) {
  md_buffer *start = NULL;
  bool is_known = md_file_read_start(context, path, HEADER_BYTES, &start) == MD_OK &&
                  md_image_format_of(start->data, start->size) == MD_IMAGE_JPEG &&
                  md_image_probe(context, start, path, info) == MD_OK;
  md_buffer_release(start);
  return is_known;
}

static md_status probe(md_context *context, const mdog_file *given, mdog_file_facts *facts) {
  mdog_file file;
  md_picture_form form;
  md_image_info info;
  MD_TRY(read_description(context, given, &file, &form));
  if (file.bytes || !probe_start(context, file.path, &info)) {
    md_buffer *bytes = NULL;
    MD_TRY(read_bytes(context, &file, &bytes));
    md_status status = md_image_probe(context, bytes, file.path, &info);
    md_buffer_release(bytes);
    MD_TRY(status);
  }
  settle_form(&info, &form);
  *facts = (mdog_file_facts){facts->struct_size,
                             info.upright.height,
                             info.upright.width,
                             info.channels,
                             form.channels,
                             info.indexed || info.is_bilevel,
                             info.format == MD_IMAGE_JPEG};
  return MD_OK;
}

mdog_status mdog_probe_file(const mdog_file *file, mdog_file_facts *facts, mdog_error *error) {
  if (!facts || facts->struct_size < sizeof *facts)
    return md_report(error, MD_ERROR_ARGUMENT, "set struct_size to sizeof(mdog_file_facts)", NULL);
  md_context context;
  if (md_context_init(&context, NULL) != MD_OK)
    return md_report(error, MD_ERROR_MEMORY, "not enough memory", NULL);
  mdog_status status = md_report(error, probe(&context, file, facts), context.message, NULL);
  md_context_release(&context);
  return status;
}
