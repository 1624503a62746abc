// Kernels that change the colour space.
#ifndef MD_KERNELS_COLOUR_SPACE_COLOUR_SPACE_H
#define MD_KERNELS_COLOUR_SPACE_COLOUR_SPACE_H

#include "runtime/core/cpu.h"
#include "runtime/kernels/channel_rows.h"
#include "runtime/kernels/colour_space/pixel.h"

typedef enum md_colour_space_change {
  MD_RGB_TO_HSV,
  MD_HSV_TO_RGB,
  MD_RGB_TO_YCRCB,
  MD_YCRCB_TO_RGB,
  MD_RGB_TO_LAB,
  MD_LAB_TO_RGB,
  MD_COLOUR_SPACE_CHANGES,
} md_colour_space_change;

typedef struct md_colour_space_kernels {
  void (*change_u8)(const md_channel_rows *out, const md_channel_rows *in, int width,
                    md_colour_space_change change);
  void (*change_f32)(const md_channel_rows *out, const md_channel_rows *in, int width,
                     md_colour_space_change change);
  void (*shift_hsv_u8)(const md_channel_rows *out, const md_channel_rows *in, int width, md_hsv_shift shift);
  void (*shift_hsv_f32)(const md_channel_rows *out, const md_channel_rows *in, int width, md_hsv_shift shift);
} md_colour_space_kernels;

md_colour_space_kernels md_colour_space_kernels_for(md_cpu cpu);
void md_colour_space_use_avx2(md_colour_space_kernels *kernels);

#endif
