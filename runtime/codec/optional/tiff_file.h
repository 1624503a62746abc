// libtiff on our terms: its files are bytes in memory, and its errors become statuses.
#ifndef MD_CODEC_OPTIONAL_TIFF_FILE_H
#define MD_CODEC_OPTIONAL_TIFF_FILE_H

#include "runtime/codec/picture.h"
#include "runtime/text/text.h"

#include <tiffio.h>

// Starts as {context, bytes}, without bytes for writing. It must not move while it is open.
typedef struct md_tiff_file {
  md_context *context;
  md_bytes bytes;
  md_string written;
  toff_t position;
  bool has_message;
  TIFF *tiff;
} md_tiff_file;

// `mode` is libtiff's. The file must be closed also after a failure.
md_status md_tiff_open(md_tiff_file *file, const char *mode);
void md_tiff_close(md_tiff_file *file);
// After a call of libtiff has failed.
md_status md_tiff_fail(const md_tiff_file *file);

// The `write_array` of md_tiff_reader.
md_status md_tiff_write(md_context *context, const md_tensor *image, md_band_layout layout, md_buffer **out);

#endif
