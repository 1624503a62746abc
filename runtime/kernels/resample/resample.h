// Kernels that resize along one axis.
#ifndef MD_KERNELS_RESAMPLE_RESAMPLE_H
#define MD_KERNELS_RESAMPLE_RESAMPLE_H

#include "runtime/kernels/level.h"
#include "runtime/kernels/resample/pixel.h"

#include <stddef.h>

// Each of `count` outputs is a weighted sum of `length[i]` inputs from `first[i]` on, added in that order.
typedef struct md_taps {
  int count;
  int longest;
  int stride; // between the weights of two outputs: a multiple of MD_TAP_GROUP, filled up with zeros
  int *first; // non-decreasing
  int *length;
  void *weights; // int16 in fixed point for uint8 pixels, else of the pixels' type
  void *packed;  // the same for `across_u8` or `across_f32`, as `pack` lays it out; or NULL
} md_taps;

#define MD_TAP_GROUP 8

typedef struct md_resample_kernels {
  // The bytes that `pack` needs for pixels of `size` bytes, or 0 if it has nothing to do.
  size_t (*packed_size)(const md_taps *taps, int size);
  void (*pack)(const md_taps *taps, int size);

  // Along `rows` rows. Strides are in bytes.
  void (*across_u8)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride, int rows,
                    const md_taps *taps);
  void (*across_f32)(float *out, ptrdiff_t out_stride, const float *in, ptrdiff_t in_stride, int rows,
                     const md_taps *taps);
  // One row from `length` of them.
  void (*down_u8)(uint8_t *out, const uint8_t *in, ptrdiff_t stride, const int16_t *weights, int length,
                  int width);
  void (*down_f32)(float *out, const float *in, ptrdiff_t stride, const float *weights, int length,
                   int width);

  // out[x] = in[columns[x]], where `columns` rise evenly. `offsets` are the columns' low bytes.
  void (*pick_u8)(uint8_t *out, const uint8_t *in, const int *columns, const uint8_t *offsets, int width);
} md_resample_kernels;

void md_resample_use_avx2(md_resample_kernels *kernels);
void md_resample_use_neon(md_resample_kernels *kernels);

extern const md_resample_kernels md_resample_portable;

static inline md_resample_kernels md_resample_kernels_for(md_cpu cpu) {
  md_resample_kernels kernels = md_resample_portable;
  MD_USE_AVX2(cpu, md_resample_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_resample_use_neon(&kernels));
  return kernels;
}

// float64 is rare enough to have no vector kernels.
void md_resample_across_f64(double *out, const double *in, const md_taps *taps);
void md_resample_down_f64(double *out, const double *in, ptrdiff_t stride, const double *weights, int length,
                          int width);

#endif
