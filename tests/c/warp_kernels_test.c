#include "runtime/kernels/warp/warp.h"
#include "tests/c/twins.h"

enum { STRIDE = 61 };

// A source of 57 x 40 pixels whose corner is at (0, 7), with a rim of two cells.
static const md_warp_grid grid = {{-1, 6}, {57, 47}, -2, 5, STRIDE};

static md_warp_span empty_span(twins *t) {
  return (md_warp_span){MD_WARP_BLOCK * twins_between(t, 1, MD_WARP_SPAN / MD_WARP_BLOCK)};
}

static md_warp_line random_line(twins *t) {
  md_warp_line line = {{0, 0, 1}};
  bool on_halves = twins_between(t, 0, 3) == 0; // where rounding has ties
  for (int axis = 0; axis < 2; axis++) {
    line.start[axis] = on_halves ? 0.5F * (float)twins_between(t, -9, 60) : (float)twins_uniform(t, -9, 60);
    line.slope[axis] =
        on_halves ? 0.25F * (float)twins_between(t, -2, 2) : (float)twins_uniform(t, -0.4, 0.4);
  }
  if (twins_between(t, 0, 2) == 0) line.slope[2] = (float)twins_uniform(t, -0.003, 0.01);
  return line;
}

static md_warp_span projected(twins *t, md_cpu cpu) {
  md_warp_span span = empty_span(t);
  md_warp_line line = random_line(t);
  md_warp_kernels_for(cpu).project(&span, &line, twins_between(t, 0, 30));
  return span;
}

static md_warp_span located(twins *t, md_cpu cpu, bool nearest) {
  md_warp_span span = projected(t, cpu);
  static const float oddities[] = {NAN, INFINITY, -INFINITY, 1e20F, -1e-20F, -0.0F};
  for (int i = 0; i < 6; i++) {
    span.x[twins_between(t, 0, span.count - 1)] = oddities[i];
    span.y[twins_between(t, 0, span.count - 1)] = oddities[i];
  }
  md_warp_kernels_for(cpu).locate(&span, span.x, span.y, &grid, nearest);
  return span;
}

static void project(twins *t, md_cpu cpu, void *out) { *(md_warp_span *)out = projected(t, cpu); }

static void locate(twins *t, md_cpu cpu, void *out) {
  *(md_warp_span *)out = located(t, cpu, twins_between(t, 0, 1));
}

static void follow(twins *t, md_cpu cpu, void *out) {
  md_warp_span span = empty_span(t);
  md_warp_line line = random_line(t);
  bool nearest = twins_between(t, 0, 1);
  md_warp_kernels kernels = md_warp_kernels_for(cpu);
  if (kernels.follow) {
    kernels.follow(&span, &line, 5, &grid, nearest);
  } else {
    kernels.project(&span, &line, 5);
    kernels.locate(&span, span.x, span.y, &grid, nearest);
  }
  if (nearest) memcpy(out, span.cells, sizeof span.cells); // there are no fractions
  else *(md_warp_span *)out = span;
}

static void pick(twins *t, md_cpu cpu, void *out) {
  md_warp_span span = located(t, cpu, true);
  md_warp_kernels_for(cpu).pick(out, twins_bytes(t), &span);
}

static void mix_levels(twins *t, md_cpu cpu, void *out) {
  md_warp_span span = located(t, cpu, false);
  md_warp_kernels_for(cpu).mix_levels(out, twins_bytes(t), STRIDE, &span);
}

static void mix_floats(twins *t, md_cpu cpu, void *out) {
  md_warp_span span = located(t, cpu, false);
  md_warp_kernels_for(cpu).mix_floats(out, twins_floats(t), STRIDE, &span);
}

static void join(twins *t, md_cpu cpu, void *out) {
  int planes = twins_between(t, 1, 4), width = twins_between(t, 1, 200);
  md_warp_kernels_for(cpu).join(out, twins_bytes(t), 301, planes, width);
}

static void split(twins *t, md_cpu cpu, void *out) {
  int planes = twins_between(t, 1, 4), width = twins_between(t, 1, 200);
  md_warp_kernels_for(cpu).split(out, 301, planes, twins_bytes(t), width);
}

int main(void) {
  return twins_main((twins_case[]){{"project", project},
                                   {"locate", locate},
                                   {"follow", follow},
                                   {"pick", pick},
                                   {"mix_levels", mix_levels},
                                   {"mix_floats", mix_floats},
                                   {"join", join},
                                   {"split", split},
                                   {0}});
}
