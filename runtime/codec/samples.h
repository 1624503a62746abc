// Converts a decoder's interleaved samples to the planes that were asked for.
#ifndef MD_CODEC_SAMPLES_H
#define MD_CODEC_SAMPLES_H

#include "runtime/codec/image.h"

// For pictures without an alpha channel. All zero is opaque.
typedef struct md_transparency {
  uint8_t of_index[256]; // 255 less the alpha of each palette entry
  bool has_key;
  unsigned key; // the one grey value that is transparent
} md_transparency;

// One to four channels are grey, grey and alpha, RGB, and RGBA.
typedef struct md_samples {
  int channels;
  int bits;                            // each sample has a byte, or for 16 a uint16_t
  bool is_cmyk;                        // as Adobe stores it: 255 is no ink
  const md_palette *palette;           // if they are indices
  const md_transparency *transparency; // may be NULL
} md_samples;

int md_mode_channels(md_image_mode mode, int stored_channels);

// The planes are uint8, but uint16 for 16 bits in MD_MODE_UNCHANGED.
void md_samples_to_planes(md_cpu cpu, const md_samples *samples, const void *row, int width,
                          md_image_mode mode, void *out, ptrdiff_t plane_stride);

#endif
