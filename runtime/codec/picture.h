// A whole picture as its file stores it, and the readers that give one.
#ifndef MD_CODEC_PICTURE_H
#define MD_CODEC_PICTURE_H

#include "runtime/codec/bytes.h"
#include "runtime/codec/samples.h"

typedef struct md_picture {
  md_size size;
  int channels;      // grey or indices, grey and alpha, RGB, RGBA
  int bits;          // each sample has a byte, or for 16 a uint16_t
  bool ends_in_band; // the second or fourth channel is not alpha, but something like near infrared
  size_t row_size;
  uint8_t *pixels;
  md_palette palette;
  md_transparency transparency;
} md_picture;

// Messages name neither the file nor its format.
typedef struct md_picture_reader {
  md_image_format format;
  // Sets all but `format` and `upright`. An orientation of 0 is taken for 1.
  md_status (*probe)(md_context *context, md_bytes file, md_image_info *out);
  // Gives the first page. `out` is all zero. The caller frees its pixels, also after a failure.
  md_status (*read)(md_context *context, md_bytes file, md_picture *out);
  // For formats that hold arrays: gives all channels as C x H x W, with any strides, in the layout of `info`.
  md_status (*read_array)(md_context *context, md_bytes file, const md_image_info *info, md_tensor *out);
  // Likewise. `image` is C x H x W and dense.
  md_status (*write_array)(md_context *context, const md_tensor *image, md_band_layout layout,
                           md_buffer **out);
} md_picture_reader;

// A program gains formats by linking a definition of this list, which ends with NULL: see optional/readers.c.
// The library has none, and so needs no library for them.
extern const md_picture_reader *const md_optional_picture_readers[] __attribute__((weak));

// For readers: checks the size against the limit, and allocates the pixels.
md_status md_picture_allocate(md_context *context, md_picture *picture, md_size size, int channels, int bits);
void md_picture_fill(md_picture *picture, int byte);
md_status md_check_image_pixels(md_context *context, md_size size);
md_status md_fail_truncated(md_context *context);
// For `read`, where the file is an array that has no such picture.
md_status md_fail_array(md_context *context, int channels, md_dtype dtype);
// Whether an array of this shape is more likely H x W x C than C x H x W.
bool md_has_channels_last(const int64_t shape[3]);

// Puts the file's name and format before the message of a failure, and gives `status`.
md_status md_name_failure(md_context *context, md_status status, const char *name, md_image_format format);

// NULL if this build has none. JPEG has none.
const md_picture_reader *md_picture_reader_of(md_image_format format);
// Reads any format but JPEG, which is read by regions. `out` is all zero, and the caller frees its pixels.
md_status md_picture_read(md_context *context, md_bytes file, md_picture *out);

#endif
