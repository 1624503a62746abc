#include "runtime/kernels/convert/convert.h"
#include "tests/c/twins.h"

#include <math.h>

static void to_float(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 1, 200);
  md_convert_kernels_for(cpu).to_float(out, twins_bytes(t), width, 1 / 255.0F);
}

static void to_levels(twins *t, md_cpu cpu, void *out) {
  float row[256];
  memcpy(row, twins_floats(t), sizeof row);
  static const float oddities[] = {NAN, INFINITY, -INFINITY, 1e20F, -1e20F, 1};
  for (int i = 0; i < 6; i++) row[twins_between(t, 0, 199)] = oddities[i];
  md_convert_kernels_for(cpu).to_levels(out, row, twins_between(t, 1, 200));
}

static void normalize(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 1, 200);
  md_convert_kernels_for(cpu).normalize(out, twins_floats(t), width, 0.456F, 1 / 0.224F);
  md_convert_kernels_for(cpu).to_normalized((float *)out + 256, twins_bytes(t), width, 1 / 255.0F, 0.456F,
                                            1 / 0.224F);
}

int main(void) {
  return twins_main(
      (twins_case[]){{"to_float", to_float}, {"to_levels", to_levels}, {"normalize", normalize}, {0}});
}
