#include "runtime/kernels/colour/colour.h"
#include "runtime/kernels/colour/pixel.h"
#include "tests/c/twins.h"

static void levels(twins *t, md_cpu cpu, void *out) {
  md_colour_kernels kernels = md_colour_kernels_for(cpu);
  md_channel_rows in = twins_planes(twins_bytes(t), twins_between(t, 0, 8)), saturated = twins_planes(out, 1),
                  turned = twins_planes(out, 2);
  int width = twins_width(t);
  kernels.gray_u8((uint8_t *)out + 8, &in, width);
  kernels.saturate_u8(&saturated, &in, width, (float)twins_uniform(t, 0, width % 9 ? 3 : 1e6));
  kernels.turn_hue_u8(&turned, &in, width,
                      md_hue_shift(width % 9 ? twins_uniform(t, -0.5, 0.5) : width % 2 - 0.5));
  *(uint32_t *)out = kernels.sum_u8(in.rows[0], width);
}

static void floats(twins *t, md_cpu cpu, void *out) {
  md_colour_kernels kernels = md_colour_kernels_for(cpu);
  md_channel_rows in = twins_planes(twins_floats(t), 0), saturated = twins_planes(out, 1),
                  turned = twins_planes(out, 2);
  int width = twins_between(t, 1, 200);
  kernels.gray_f32((float *)out + 2, &in, width);
  kernels.saturate_f32(&saturated, &in, width, (float)twins_uniform(t, 0, 3));
  kernels.turn_hue_f32(&turned, &in, width, (float)twins_uniform(t, -3, 3));
  *(double *)out = kernels.sum_f32(in.rows[0], width);
}

int main(void) { return twins_main((twins_case[]){{"levels", levels}, {"floats", floats}, {0}}); }
