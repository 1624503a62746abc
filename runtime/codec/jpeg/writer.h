#ifndef MD_CODEC_JPEG_WRITER_H
#define MD_CODEC_JPEG_WRITER_H

#include "runtime/codec/planes.h"

md_status md_jpeg_check_size(md_context *context, md_size size);
// A baseline file, with colour at half the resolution (4:2:0), from 1 or 3 planes of bytes.
md_status md_jpeg_write(md_context *context, const md_planes *planes, int quality, md_buffer **out);

#endif
