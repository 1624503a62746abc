#include "runtime/codec/optional/tiff_file.h"

#include "runtime/core/numbers.h"

#include <string.h>

static tmsize_t read_bytes(thandle_t handle, void *out, tmsize_t wanted) {
  md_tiff_file *file = handle;
  if (file->position >= file->bytes.size) return 0;
  md_bytes rest = {file->bytes.data + file->position, file->bytes.size - file->position};
  size_t count = md_bytes_take(&rest, out, (size_t)wanted);
  file->position += count;
  return (tmsize_t)count;
}

// libtiff goes back to fill in offsets, and skips a byte to align.
static tmsize_t write_bytes(thandle_t handle, void *data, tmsize_t size) {
  md_tiff_file *file = handle;
  md_string *written = &file->written;
  while (written->length < file->position && written->status == MD_OK) md_string_add_n(written, "", 1);
  if (written->status != MD_OK) return -1;
  size_t replaced = MD_MIN((size_t)size, written->length - (size_t)file->position);
  if (replaced > 0) memcpy(written->data + file->position, data, replaced);
  md_string_add_n(written, (const char *)data + replaced, (size_t)size - replaced);
  file->bytes = (md_bytes){(const uint8_t *)written->data, written->length};
  file->position += (toff_t)size;
  return written->status == MD_OK ? size : -1;
}

static toff_t size_of(thandle_t handle) { return ((md_tiff_file *)handle)->bytes.size; }

static toff_t seek(thandle_t handle, toff_t offset, int whence) {
  md_tiff_file *file = handle;
  toff_t origin = whence == SEEK_CUR ? file->position : whence == SEEK_END ? size_of(file) : 0;
  return file->position = origin + offset;
}

static int close_nothing(thandle_t handle) {
  (void)handle;
  return 0;
}

// Keeps the first error. Without a file, it silences warnings.
__attribute__((format(printf, 4, 0))) static int on_message(TIFF *tiff, void *user, const char *module,
                                                            const char *format, va_list arguments) {
  (void)tiff, (void)module;
  md_tiff_file *file = user;
  if (!file || file->has_message || file->written.status != MD_OK) return 1;
  vsnprintf(file->context->message, sizeof file->context->message, format, arguments);
  file->has_message = true;
  return 1;
}

md_status md_tiff_fail(const md_tiff_file *file) {
  MD_TRY(file->written.status);
  return file->has_message ? MD_ERROR_FORMAT : md_fail(file->context, MD_ERROR_FORMAT, "its data is damaged");
}

md_status md_tiff_open(md_tiff_file *file, const char *mode) {
  file->written = (md_string){file->context};
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  if (!options) return md_fail(file->context, MD_ERROR_MEMORY, "out of memory");
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_message, file);
  TIFFOpenOptionsSetWarningHandlerExtR(options, on_message, NULL);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)file->context->limits.tensor_bytes);
  file->tiff = TIFFClientOpenExt("the file", mode, file, read_bytes, write_bytes, seek, close_nothing,
                                 size_of, NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  if (!file->tiff) return md_tiff_fail(file);
  file->has_message = false;
  return MD_OK;
}

void md_tiff_close(md_tiff_file *file) {
  if (file->tiff) TIFFClose(file->tiff);
  file->tiff = NULL;
}
