#include "runtime/kernels/tone/tone.h"
#include "tests/c/twins.h"

static void levels(twins *t, md_cpu cpu, void *out) {
  md_tone_kernels kernels = md_tone_kernels_for(cpu);
  uint8_t *row = out, *range = row + 1000;
  int width = twins_between(t, 1, 200);
  double most = twins_between(t, 0, 9) ? 3 : MD_MAX_GAIN;
  float gain = (float)twins_uniform(t, -most, most),
        offset = (float)twins_uniform(t, -100 * most, 100 * most);
  kernels.linear_u8(row, twins_bytes(t), width, gain, offset);
  kernels.solarize_u8(row + 300, twins_bytes(t), width, (uint8_t)width);
  kernels.posterize_u8(row + 600, twins_bytes(t), width, 0xe0);
  kernels.range_u8(range, twins_bytes(t), width);
}

static void floats(twins *t, md_cpu cpu, void *out) {
  md_tone_kernels kernels = md_tone_kernels_for(cpu);
  float *row = out, factor = (float)twins_uniform(t, 0.1, 3);
  int width = twins_between(t, 1, 200);
  kernels.linear_f32(row, twins_floats(t), width, factor, -0.1F);
  kernels.gamma_f32(row + 300, row, width, factor, width % 2 ? 1 : 0.9F);
  kernels.solarize_f32(row + 600, twins_floats(t), width, 0.4F);
  kernels.posterize_f32(row + 900, twins_floats(t), width, 16);
  kernels.stretch_f32(row + 1200, twins_floats(t), width, 0.1F, factor);
  kernels.range_f32(row + 1500, twins_floats(t), width);
}

int main(void) { return twins_main((twins_case[]){{"levels", levels}, {"floats", floats}, {0}}); }
