#include "runtime/kernels/colour_space/colour_space.h"
#include "tests/c/twins.h"

static void change(twins *t, md_cpu cpu, void *out) {
  md_colour_space_kernels kernels = md_colour_space_kernels_for(cpu);
  md_colour_space_change which = (md_colour_space_change)twins_between(t, 0, MD_COLOUR_SPACE_CHANGES - 1);
  md_channel_rows levels = twins_planes(twins_bytes(t), twins_between(t, 0, 8));
  md_channel_rows floats = twins_planes(twins_floats(t), 0);
  md_channel_rows new_levels = twins_planes(out, 0), new_floats = twins_planes(out, 1);
  kernels.change_u8(&new_levels, &levels, twins_width(t), which);
  kernels.change_f32(&new_floats, &floats, twins_between(t, 1, 200), which);
}

static void shift_hsv(twins *t, md_cpu cpu, void *out) {
  md_channel_rows in = twins_planes(twins_bytes(t), twins_between(t, 0, 8)), shifted = twins_planes(out, 0);
  int most = twins_between(t, 0, 1) ? 40 : 255;
  md_hsv_shift shift = {.hue = twins_between(t, 0, 179)};
  shift.saturation = twins_between(t, -most, most);
  shift.value = twins_between(t, -most, most);
  shift.saturation_gain = (float)twins_between(t, 0, 6) / 3;
  shift.value_gain = (float)twins_between(t, 0, 6) / 3;
  md_colour_space_kernels_for(cpu).shift_hsv_u8(&shifted, &in, twins_width(t), shift);
  md_channel_rows floats = twins_planes(twins_floats(t), 0), new_floats = twins_planes(out, 1);
  md_colour_space_kernels_for(cpu).shift_hsv_f32(&new_floats, &floats, twins_between(t, 1, 200), shift);
}

int main(void) { return twins_main((twins_case[]){{"change", change}, {"shift_hsv", shift_hsv}, {0}}); }
