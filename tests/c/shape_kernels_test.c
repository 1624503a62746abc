#include "runtime/kernels/shape/shape.h"
#include "tests/c/twins.h"

#include <math.h>

static void stroke_and_paint(twins *t, md_cpu cpu, void *out) {
  md_shape_kernels kernels = md_shape_kernels_for(cpu);
  int width = twins_width(t);
  float turn = (float)twins_uniform(t, 0, 7), outer = (float)twins_uniform(t, 0, width);
  float *cover = out, *floats = cover + 4000, opacity = twins_between(t, 0, 1) ? 1 : 0.3F;
  uint8_t *levels = (uint8_t *)(floats + 4000);
  kernels.stroke(cover, &(md_stroke_row){3.3F, -5, -20, -sinf(turn), cosf(turn), outer, outer / 3, 0.2F},
                 twins_between(t, 0, 9), width);
  memcpy(floats, twins_floats(t), (size_t)width * sizeof *floats);
  memcpy(levels, twins_bytes(t), (size_t)width);
  kernels.paint_f32(floats, cover, width, 0.7F, opacity);
  kernels.paint_u8(levels, cover, width, (float)twins_between(t, 0, 255), opacity);
}

int main(void) { return twins_main((twins_case[]){{"stroke and paint", stroke_and_paint}, {0}}); }
