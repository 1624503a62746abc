#include "runtime/kernels/filter/filter.h"
#include "runtime/kernels/filter/pixel.h"
#include "tests/c/twins.h"

enum { MOST = 24, STRIDE = 300 };

static void blur_u8(twins *t, md_cpu cpu, void *out) {
  md_filter_kernels kernels = md_filter_kernels_for(cpu);
  int radius = twins_between(t, 0, MOST), width = twins_between(t, 1, 200);
  int16_t weights[MOST + 1] = {MD_BLUR_ONE / 2};
  for (int k = 1; k <= radius; k++) {
    weights[k] = (int16_t)twins_between(t, 0, MD_BLUR_ONE / 2 / radius);
    weights[0] = (int16_t)(weights[0] - weights[k]);
  }
  const void *rows[2 * MOST + 1];
  for (int i = 0; i <= 2 * radius; i++) rows[i] = twins_bytes(t) + i * STRIDE;
  int16_t *line = out;
  kernels.blur_down_u8(line, rows + radius, width + 2 * radius, weights, radius);
  kernels.blur_along_u8((uint8_t *)(line + STRIDE), line + radius, width, weights, radius);
}

static void blur_f32(twins *t, md_cpu cpu, void *out) {
  int radius = twins_between(t, 0, MOST), width = twins_between(t, 1, 200);
  const void *rows[2 * MOST + 1];
  for (int i = 0; i <= 2 * radius; i++) rows[i] = twins_floats(t) + i * STRIDE;
  md_filter_kernels_for(cpu).blur_f32(out, rows + radius, width, twins_floats(t), radius);
}

static void sharpen(twins *t, md_cpu cpu, void *out) {
  md_filter_kernels kernels = md_filter_kernels_for(cpu);
  int width = twins_between(t, 1, 200);
  float amount = (float)twins_uniform(t, -3, 1);
  kernels.sharpen_u8(out, twins_bytes(t) + STRIDE + 1, STRIDE, width, amount);
  kernels.sharpen_f32((float *)out + STRIDE, twins_floats(t) + STRIDE + 1, STRIDE, width, amount);
}

int main(void) {
  return twins_main((twins_case[]){{"blur_u8", blur_u8}, {"blur_f32", blur_f32}, {"sharpen", sharpen}, {0}});
}
