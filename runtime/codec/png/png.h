// PNG, through libpng.
#ifndef MD_CODEC_PNG_PNG_H
#define MD_CODEC_PNG_PNG_H

#include "runtime/codec/picture.h"
#include "runtime/codec/planes.h"

extern const md_picture_reader md_png_reader;

// With a palette, which may be NULL, the one plane holds indices into it.
md_status md_png_write(md_context *context, const md_planes *planes, const md_palette *palette,
                       md_buffer **out);

#endif
