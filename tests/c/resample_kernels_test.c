#include "runtime/core/numbers.h"
#include "runtime/kernels/resample/resample.h"
#include "tests/c/twins.h"

#include <stdbool.h>

enum { MOST_OUTPUTS = 120, MOST_INPUTS = 1200, STRIDE = 160 };

static md_axis draw_axis(twins *t) {
  int to = twins_between(t, 1, MOST_OUTPUTS);
  int from = twins_between(t, 1, to * twins_between(t, 1, MOST_INPUTS / MOST_OUTPUTS));
  md_interpolation interpolation = (md_interpolation)twins_between(t, MD_BILINEAR, MD_AREA);
  return (md_axis){from, to, interpolation, twins_between(t, 0, 3) > 0};
}

// Real spans with random weights, negative ones too.
static md_taps draw_taps(twins *t, const md_resample_kernels *kernels, int size) {
  static int first[MOST_OUTPUTS], length[MOST_OUTPUTS];
  static union {
    int16_t fixed[MOST_OUTPUTS * STRIDE];
    float real[MOST_OUTPUTS * STRIDE];
  } weights;
  static _Alignas(64) char packed[1 << 17];
  memset(&weights, 0, sizeof weights);
  md_axis axis = draw_axis(t);
  md_taps taps = {axis.to, 0, STRIDE, first, length, &weights};
  // Two weights that add up to one have kernels of their own.
  bool mixes = size == 1 && twins_between(t, 0, 2) == 0;
  if (mixes) axis = (md_axis){twins_between(t, 1, 3 * axis.to), axis.to, MD_BILINEAR, false};
  for (int x = 0; x < axis.to; x++) {
    md_tap_span span = md_filter_span(&axis, x);
    first[x] = span.first;
    length[x] = span.length;
    if (span.length > taps.longest) taps.longest = span.length;
    for (int k = 0; k < span.length; k++) {
      double weight = twins_uniform(t, -0.2, 1.9) / span.length;
      if (size == 1) weights.fixed[x * STRIDE + k] = (int16_t)(weight * (1 << MD_TAP_BITS));
      else weights.real[x * STRIDE + k] = (float)weight;
    }
    if (!mixes) continue;
    int one = 1 << MD_TAP_BITS, drawn = twins_between(t, -one / 8, one + one / 8);
    int second = span.length == 1 ? 0 : MD_CLAMP(drawn, 0, one);
    weights.fixed[x * STRIDE] = (int16_t)(one - second);
    weights.fixed[x * STRIDE + 1] = (int16_t)second;
  }
  if (kernels->packed_size(&taps, size) > 0) {
    taps.packed = packed;
    kernels->pack(&taps, size);
  }
  return taps;
}

static void across_u8(twins *t, md_cpu cpu, void *out) {
  md_resample_kernels kernels = md_resample_kernels_for(cpu);
  md_taps taps = draw_taps(t, &kernels, 1);
  int rows = twins_between(t, 1, 20);
  kernels.across_u8(out, taps.count + 3, twins_bytes(t), MOST_INPUTS + 1, rows, &taps);
}

static void across_f32(twins *t, md_cpu cpu, void *out) {
  md_resample_kernels kernels = md_resample_kernels_for(cpu);
  md_taps taps = draw_taps(t, &kernels, 4);
  int rows = twins_between(t, 1, 20);
  kernels.across_f32(out, 4 * (taps.count + 3), twins_floats(t), 4 * (MOST_INPUTS + 1), rows, &taps);
}

static void down(twins *t, md_cpu cpu, void *out) {
  md_resample_kernels kernels = md_resample_kernels_for(cpu);
  int width = twins_between(t, 1, 200), stride = width + twins_between(t, 0, 9);
  md_taps taps = draw_taps(t, &kernels, 1);
  kernels.down_u8(out, twins_bytes(t), stride, taps.weights, taps.length[0], width);
  taps = draw_taps(t, &kernels, 4);
  kernels.down_f32((float *)out + 256, twins_floats(t), 4 * stride, taps.weights, taps.length[0], width);
}

static void pick(twins *t, md_cpu cpu, void *out) {
  md_axis axis = draw_axis(t);
  axis.interpolation = MD_NEAREST_EXACT;
  int columns[MOST_OUTPUTS] = {0};
  uint8_t offsets[MOST_OUTPUTS] = {0};
  for (int x = 0; x < axis.to; x++) {
    columns[x] = md_nearest_source(&axis, x);
    offsets[x] = (uint8_t)columns[x];
  }
  md_resample_kernels_for(cpu).pick_u8(out, twins_bytes(t), columns, offsets, axis.to);
}

int main(void) {
  return twins_main((twins_case[]){
      {"across_u8", across_u8}, {"across_f32", across_f32}, {"down", down}, {"pick", pick}, {0}});
}
