// Picture files: what they hold, and writing them. The format is told by content, never by name.
//
// formats.c recognises a format. A JPEG is a source step of a plan, decoded lazily and by regions (see
// jpeg/reader.h). Any other file is decoded whole by its md_picture_reader (picture.h): png/ in every build,
// and those of optional/ where they are linked in. samples.c then converts interleaved samples to planes.
// What is no grey or colour picture of up to 16 bits, such as a TIFF of floats or an NPY file, is an "array",
// which its reader gives as a tensor. encode.c writes JPEG, PNG, NPY and TIFF.
//
// md_image_decode and md_mask_decode add steps for the EXIF orientation, and are in runtime/ops/decode.h.
#ifndef MD_CODEC_IMAGE_H
#define MD_CODEC_IMAGE_H

#include "runtime/core/tensor.h"

typedef enum md_image_format {
  MD_IMAGE_UNKNOWN,
  MD_IMAGE_JPEG,
  MD_IMAGE_PNG,
  MD_IMAGE_NPY,
  // Read by the program, where it was built with their libraries.
  MD_IMAGE_WEBP,
  MD_IMAGE_BMP,
  MD_IMAGE_GIF,
  MD_IMAGE_TIFF,
  // Only named, in errors.
  MD_IMAGE_AVIF,
  MD_IMAGE_HEIC,
  MD_IMAGE_JPEG_XL,
  MD_IMAGE_JPEG_2000,
  MD_IMAGE_PNM,
  MD_IMAGE_EXR,
  MD_IMAGE_PSD,
  MD_IMAGE_DICOM,
} md_image_format;

// Needs no more than the first 132 bytes.
md_image_format md_image_format_of(const void *data, size_t size);
// "JPEG", "WebP" ...
const char *md_image_format_name(md_image_format format);
// The usual one, without its dot. NULL for MD_IMAGE_UNKNOWN.
const char *md_image_extension(md_image_format format);
// What a file name's extension claims, in any letter case.
md_image_format md_file_format_for_name(const char *name);
// The same, but MD_IMAGE_UNKNOWN for ".npy", which may as well hold labels or embeddings.
md_image_format md_image_format_for_name(const char *name);

// How a TIFF or NPY file arranges its channels. All zero is H x W x C.
typedef struct md_band_layout {
  bool is_planar;    // C x H x W
  bool has_no_axis;  // NPY: H x W
  int page_channels; // TIFF: the channels of each page, if there are several pages
} md_band_layout;

typedef struct md_image_info {
  md_image_format format;
  md_size stored;
  md_size upright; // after the orientation is applied
  int orientation; // EXIF's, 1 to 8
  int channels;    // as mode "unchanged" gives them
  md_dtype dtype;  // likewise
  bool indexed;    // it has a palette
  bool is_bilevel; // one bit of grey, whose white is 1 in a mask
  bool has_alpha;  // a channel of it, or a palette's or colour key's transparency
  bool is_array;   // only mode "unchanged" gives all of it
  md_band_layout layout;
} md_image_info;

// Reads only headers. `name` starts each message, and may be NULL.
md_status md_image_probe(md_context *context, const md_buffer *bytes, const char *name, md_image_info *out);

// An NPY file does not say which end of its shape has the channels, so the probe goes by the sizes. This
// corrects that for a caller who knows.
void md_settle_layout(md_image_info *info, md_band_layout layout);

typedef enum md_image_mode {
  MD_MODE_RGB, // these three give uint8
  MD_MODE_GRAY,
  MD_MODE_RGBA,
  MD_MODE_UNCHANGED, // the file's channels and depth
} md_image_mode;

typedef struct md_palette {
  int count; // 0 for none
  uint8_t colors[256][3];
} md_palette;

// The colours of Pascal VOC's masks, for all 256 values.
void md_palette_default(md_palette *out);

typedef struct md_encode_options {
  md_image_format format; // JPEG, PNG, NPY or TIFF
  int quality;            // JPEG: 1 to 100, or 0 for 95
  md_band_layout layout;  // NPY and TIFF
} md_encode_options;

// `image` is C x H x W or H x W. JPEG takes uint8 with 1 or 3 channels, PNG uint8 or uint16 with 1 to 4, and
// the others any.
md_status md_image_encode(md_context *context, const md_tensor *image, const md_encode_options *options,
                          md_buffer **out);
// A PNG of a bool or integer H x W or 1 x H x W tensor: indices into `palette` (NULL or too short: the
// default colours) if all values are within 0 to 255, else 16-bit grey. Values outside 0 to 65535 are an
// error.
md_status md_mask_encode(md_context *context, const md_tensor *mask, const md_palette *palette,
                         md_buffer **out);

#endif
