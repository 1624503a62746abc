#include "runtime/kernels/composite/composite.h"
#include "tests/c/twins.h"

static void composite(twins *t, md_cpu cpu, void *out) {
  md_composite_kernels kernels = md_composite_kernels_for(cpu);
  const uint8_t *levels = twins_bytes(t);
  const float *values = twins_floats(t);
  float *row = out, weight = (float)twins_uniform(t, -1, 2);
  int width = twins_between(t, 1, 200);
  kernels.blend_u8((uint8_t *)row, levels, levels + 301, width, weight);
  kernels.blend_f32(row + 300, values, values + 301, width, weight);
  kernels.fade_u8((uint8_t *)(row + 600), levels, levels + 301, values, width);
  kernels.fade_f32(row + 900, values, values + 301, values + 603, width);
  kernels.copy_masked(row + 1200, levels, levels + 301, width, 1 << twins_between(t, 0, 3));
}

int main(void) { return twins_main((twins_case[]){{"composite", composite}, {0}}); }
