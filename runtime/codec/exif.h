// The one EXIF field that changes what a picture shows.
#ifndef MD_CODEC_EXIF_H
#define MD_CODEC_EXIF_H

#include "runtime/codec/bytes.h"

// 1 to 8. Like viewers, it takes a missing or damaged field for 1. `exif` may start with "Exif\0\0".
int md_exif_orientation(md_bytes exif);

#endif
