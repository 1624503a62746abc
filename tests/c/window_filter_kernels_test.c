#include "runtime/kernels/window_filter/window_filter.h"
#include "tests/c/twins.h"

enum { MOST_TAPS = 50, STRIDE = 1300 };

static void correlate(twins *t, md_cpu cpu, void *out) {
  ptrdiff_t offsets[MOST_TAPS];
  float reals[MOST_TAPS];
  int16_t fixed[MOST_TAPS];
  md_weights weights = {2 * twins_between(t, 0, MOST_TAPS / 2), offsets, reals, fixed};
  weights.shift = twins_between(t, 13, 18);
  for (int i = 0; i < weights.count; i++) {
    offsets[i] = twins_between(t, 0, 7 * STRIDE);
    reals[i] = (float)twins_uniform(t, -1, 1);
    fixed[i] = (int16_t)twins_between(t, -20000, INT16_MAX);
  }
  md_window_filter_kernels kernels = md_window_filter_kernels_for(cpu);
  int width = twins_between(t, 1, twins_between(t, 0, 1) ? 100 : 1200);
  kernels.correlate_u8(out, twins_bytes(t), width, &weights);
  kernels.correlate_f32((float *)out + STRIDE, twins_floats(t), width, &weights);
}

static void median(twins *t, md_cpu cpu, void *out) {
  int size = 2 * twins_between(t, 1, 9) + 1, width = twins_between(t, 1, size > 7 ? 100 : 1200);
  static _Alignas(32) char scratch[120 * 17 * 32];
  md_window_filter_kernels kernels = md_window_filter_kernels_for(cpu);
  if (size <= MD_LARGEST_SMALL_MEDIAN) kernels.median_u8(out, twins_bytes(t), STRIDE, width, size);
  else kernels.large_median_u8(out, width + 3, twins_bytes(t), width + size, width, 3, size, scratch);
}

static void box(twins *t, md_cpu cpu, void *out) {
  md_window_filter_kernels kernels = md_window_filter_kernels_for(cpu);
  int size = twins_between(t, 1, 40), rows = twins_between(t, 1, 9), width = twins_between(t, 1, 1200);
  int32_t sums[STRIDE] = {0};
  static const uint8_t zeros[STRIDE];
  for (int y = 0; y <= rows; y++)
    kernels.move_sums(sums, t->bytes + y * STRIDE, y == rows ? t->bytes : zeros, width + size - 1);
  kernels.box_means(out, sums, width, size, size * rows);
}

static void mix_corners(twins *t, md_cpu cpu, void *out) {
  uint32_t corners[200];
  float rights[200], down = (float)twins_uniform(t, 0, 1);
  int width = twins_between(t, 1, 200);
  memcpy(corners, twins_bytes(t), sizeof corners);
  for (int x = 0; x < width; x++) rights[x] = (float)twins_uniform(t, 0, 1);
  md_window_filter_kernels_for(cpu).mix_corners(out, corners, rights, down, width);
}

int main(void) {
  return twins_main((twins_case[]){
      {"correlate", correlate}, {"median", median}, {"box", box}, {"mix_corners", mix_corners}, {0}});
}
