// Kernels that move the elements of a row and compute nothing.
//
// As in every family (see level.h), a kernel may read MD_SLACK bytes past its input unless it says
// otherwise, and never writes past its output.
#ifndef MD_KERNELS_LAYOUT_LAYOUT_H
#define MD_KERNELS_LAYOUT_LAYOUT_H

#include "runtime/kernels/level.h"

#include <stddef.h>
#include <stdint.h>

// In bytes, which all get the value `fill`.
typedef struct md_margins {
  ptrdiff_t left, right;
  uint8_t fill;
} md_margins;

typedef struct md_layout_kernels {
  // Between interleaved pixels and planes `plane_stride` apart, which may be negative. These three read
  // nothing past their input. `split4` writes the first `planes` of the four.
  void (*split3)(uint8_t *out, ptrdiff_t plane_stride, const uint8_t *in, int width);
  void (*split4)(uint8_t *out, ptrdiff_t plane_stride, int planes, const uint8_t *in, int width);
  void (*merge3)(uint8_t *out, const uint8_t *in, ptrdiff_t plane_stride, int width);
  // Elements have `size` bytes: 1, 2, 4 or 8.
  void (*reverse)(void *out, const void *in, int width, int size);
  // `table` has 256 entries.
  void (*look_up)(void *out, const uint8_t *in, const void *table, int width, int size);
  // `in` has `width` rows of `height` elements, and `out` has `height` rows of `width`.
  void (*transpose)(void *out, ptrdiff_t out_stride, const void *in, ptrdiff_t in_stride, int width,
                    int height, int size);
  // Copies rows of `bytes`, and sets the margins on either side of each, which begin at `out`.
  void (*copy_rows)(uint8_t *out, ptrdiff_t out_stride, const uint8_t *in, ptrdiff_t in_stride,
                    ptrdiff_t bytes, int rows, md_margins margins);
} md_layout_kernels;

void md_layout_use_avx2(md_layout_kernels *kernels);
void md_layout_use_neon(md_layout_kernels *kernels);

// For the ends of rows, and the element sizes that a vector kernel leaves alone.
extern const md_layout_kernels md_layout_portable;

static inline md_layout_kernels md_layout_kernels_for(md_cpu cpu) {
  md_layout_kernels kernels = md_layout_portable;
  MD_USE_AVX2(cpu, md_layout_use_avx2(&kernels));
  MD_USE_NEON(cpu, md_layout_use_neon(&kernels));
  return kernels;
}

#endif
