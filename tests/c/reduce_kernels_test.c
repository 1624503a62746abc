#include "runtime/kernels/reduce/reduce.h"
#include "tests/c/twins.h"

#include <math.h>

enum { VALUES = 6000, LANES = 70, ROOM = 8 * LANES };

// Few levels, so that there are ties; both zeros; and sometimes NaN.
static const char *tied_floats(twins *t) {
  static float values[VALUES + 16];
  int levels = twins_between(t, 0, 1) ? 1 : 200, nans = twins_between(t, 0, 2) ? 0 : 5;
  float side = twins_between(t, 0, 1) ? 0.37F : -0.37F;
  for (int i = 0; i < VALUES + 16; i++) {
    values[i] = (float)twins_between(t, 0, levels) * side;
    if (values[i] == 0 && twins_between(t, 0, 1)) values[i] = -values[i];
  }
  for (int i = 0; i < nans; i++) values[twins_between(t, 0, VALUES)] = NAN;
  return (const char *)(values + twins_between(t, 0, 15));
}

static void fold_every_way(twins *t, md_cpu cpu, char *out, md_dtype dtype, const char *values) {
  md_reduce_kernels k = md_reduce_kernels_for(cpu, dtype);
  md_fold folds[] = {
      k.sum, k.squares, k.nonzeros, k.least.value, k.least.position, k.greatest.value, k.greatest.position};
  int size = dtype == MD_UINT8 ? 1 : 4, lanes = twins_between(t, 1, LANES),
      count = twins_between(t, 1, VALUES / LANES);
  for (int i = 0; i < 14; i++, out += 2 * ROOM) {
    memset(out, 0, 2 * ROOM);
    if (i >= 6) memcpy(out, values, (size_t)lanes * (size_t)size);
    md_fold_part part = {values, (i % 2 ? count : lanes) * size, lanes, count, 4096};
    (i % 2 ? folds[i / 2].along : folds[i / 2].across)(out, out + ROOM, part);
  }
  k.least.of_two(out, values, values + 3 * size, lanes);
  k.greatest.of_three(out, values + size, values + 9 * size, lanes);
}

static void bytes(twins *t, md_cpu cpu, void *out) {
  fold_every_way(t, cpu, out, MD_UINT8, (const char *)twins_bytes(t));
}

static void floats(twins *t, md_cpu cpu, void *out) {
  fold_every_way(t, cpu, out, MD_FLOAT32, tied_floats(t));
}

int main(void) { return twins_main((twins_case[]){{"bytes", bytes}, {"floats", floats}, {0}}); }
