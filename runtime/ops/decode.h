// From a picture file's bytes to a tensor.
#ifndef MD_OPS_DECODE_H
#define MD_OPS_DECODE_H

#include "runtime/codec/image.h"

// Indexed by md_image_mode; ends with NULL.
extern const char *const md_image_mode_names[];

// All zero is: RGB, upright, decoded at once and exactly.
typedef struct md_decode_options {
  md_image_mode mode;
  const char *name;        // starts each message; may be NULL, and is copied
  bool lazy;               // a JPEG becomes a plan, which decodes only the region that is read
  bool ignore_orientation; // give the picture as it is stored
  bool fast; // with `lazy`: a later reduction may decode at a smaller scale, which changes pixels
  const md_band_layout *layout; // for md_settle_layout; may be NULL
} md_decode_options;

// Gives an Image, C x H x W. A lazy one retains `bytes`. `options` may be NULL.
md_status md_image_decode(md_context *context, md_buffer *bytes, const md_decode_options *options,
                          md_tensor *out);
// Gives a Mask, H x W: palette indices or grey values as they are stored, uint8 (int32 for a wider file).
// Only `name` and `ignore_orientation` count. `palette` may be NULL; otherwise it gets the file's.
md_status md_mask_decode(md_context *context, md_buffer *bytes, const md_decode_options *options,
                         md_palette *palette, md_tensor *out);

// The same from a file, whose path is the name unless one is given.
md_status md_image_read(md_context *context, const char *path, const md_decode_options *options,
                        md_tensor *out);
md_status md_mask_read(md_context *context, const char *path, const md_decode_options *options,
                       md_palette *palette, md_tensor *out);

#endif
