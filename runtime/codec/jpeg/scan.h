// Takes over the coded data of a sequential JPEG, so that what lies outside a crop costs little: it is
// only measured, or passed over whole where there are restart markers. libjpeg transforms the blocks and does
// the rest.
#ifndef MD_CODEC_JPEG_SCAN_H
#define MD_CODEC_JPEG_SCAN_H

#include "runtime/codec/jpeg/session.h"

// Call it after jpeg_start_decompress and any jpeg_crop_scanline, which gave the column `left`. It leaves
// progressive and arithmetic files to libjpeg, and all files if libjpeg was installed without jpegint.h.
void md_jpeg_take_over_scan(md_jpeg_session *session, j_decompress_ptr decoder, JDIMENSION left,
                            md_bytes index);

#endif
