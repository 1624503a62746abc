// The fast path: our own entropy decoder in place of libjpeg's, so that what lies outside a crop costs
// little. Its codes are only stepped through, or skipped whole where there are restart markers. libjpeg still
// does the inverse DCT, the upsampling and the colour conversion.
#ifndef MD_CODEC_JPEG_SCAN_H
#define MD_CODEC_JPEG_SCAN_H

#include "runtime/codec/jpeg/session.h"

// Call it after jpeg_start_decompress and any jpeg_crop_scanline, which gave the column `left`. It leaves
// progressive, multi-scan, arithmetic and lossless files to libjpeg, and all files if library.h does not know
// its version.
void md_jpeg_take_over_scan(md_jpeg_session *session, j_decompress_ptr decoder, JDIMENSION left,
                            md_bytes index);

#endif
