// Kernels that change the colour space.
#ifndef MD_KERNELS_SPACE_H
#define MD_KERNELS_SPACE_H

#include "runtime/core/cpu.h"
#include "runtime/kernels/planes.h"

typedef enum md_space_change {
  MD_RGB_TO_HSV,
  MD_HSV_TO_RGB,
  MD_RGB_TO_YCRCB,
  MD_YCRCB_TO_RGB,
  MD_RGB_TO_LAB,
  MD_LAB_TO_RGB,
  MD_SPACE_CHANGES,
} md_space_change;

// In the units of uint8 HSV. `hue` is from 0 to 179.
typedef struct md_hsv_shift {
  int hue;
  int saturation;
  int value;
} md_hsv_shift;

typedef struct md_space_kernels {
  void (*change_u8)(const md_planes *out, const md_planes *in, int width, md_space_change change);
  void (*change_f32)(const md_planes *out, const md_planes *in, int width, md_space_change change);
  void (*shift_hsv_u8)(const md_planes *out, const md_planes *in, int width, md_hsv_shift shift);
} md_space_kernels;

md_space_kernels md_space_kernels_for(md_cpu cpu);
void md_space_use_avx2(md_space_kernels *kernels);

#endif
