#include "runtime/kernels/noise/noise.h"
#include "tests/c/twins.h"

static void noise(twins *t, md_cpu cpu, void *out) {
  md_noise_kernels kernels = md_noise_kernels_for(cpu);
  uint64_t key = md_random_bits(&t->random);
  int width = twins_between(t, 1, 1000), first = twins_between(t, 0, 5000);
  float *drawn = out;
  kernels.draw(drawn, key, first, width, 3, 40);
  kernels.add_u8((uint8_t *)(drawn + 1100), twins_bytes(t), drawn, width, first % 2);
  kernels.add_f32(drawn + 2200, twins_floats(t), drawn, width, first % 2);
  kernels.add_octave(drawn, twins_floats(t), twins_floats(t), twins_floats(t), width);
}

int main(void) { return twins_main((twins_case[]){{"noise", noise}, {0}}); }
