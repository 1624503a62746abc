// Holds a vector kernel to its portable twin: both get the same random input, and must leave the same bytes,
// also around their output. It needs no library, so that it can be cross-compiled and run under an emulator.
//
//   static void reverse(twins *t, md_cpu cpu, void *out) {
//     md_layout_kernels_for(cpu).reverse(out, twins_bytes(t), twins_between(t, 1, 300), 1);
//   }
//   int main(void) { return twins_main((twins_case[]){{"reverse", reverse}, {0}}); }
#ifndef TESTS_TWINS_H
#define TESTS_TWINS_H

#include "runtime/core/cpu.h"
#include "runtime/core/random.h"
#include "runtime/kernels/channel_rows.h"
#include "tests/c/skips.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

// Inputs and the output each have room for this much.
enum { TWINS_BYTES = 1 << 17, TWINS_MARGIN = 128, TWINS_ROUNDS = 300 };

typedef struct twins {
  md_random random; // starts alike for both
  uint8_t bytes[TWINS_BYTES + TWINS_MARGIN];
  float floats[(TWINS_BYTES + TWINS_MARGIN) / sizeof(float)];
  _Alignas(64) uint8_t outputs[2][TWINS_BYTES + 2 * TWINS_MARGIN];
} twins;

typedef struct twins_case {
  const char *name;
  void (*run)(twins *t, md_cpu cpu, void *out);
} twins_case;

static inline int twins_between(twins *t, int low, int high) {
  return low + (int)md_random_up_to(&t->random, (uint64_t)(high - low));
}

static inline double twins_uniform(twins *t, double low, double high) {
  return low + (high - low) * md_random_uniform(&t->random);
}

// Random bytes with many of 0 and 255, and floats from -0.25 to 1.25, each at a random alignment.
static inline const uint8_t *twins_bytes(twins *t) { return t->bytes + twins_between(t, 0, 63); }
static inline const float *twins_floats(twins *t) { return t->floats + twins_between(t, 0, 15); }

// Short as often as long.
static inline int twins_width(twins *t) { return twins_between(t, 1, twins_between(t, 0, 1) ? 100 : 3000); }

// The `group`th set of three rows of 4096 bytes.
static inline md_channel_rows twins_planes(const void *first, int group) {
  enum { PLANE = 4096 };
  char *row = (char *)first + 3 * PLANE * group;
  return (md_channel_rows){{row, row + PLANE, row + 2 * PLANE}};
}

static inline void twins_fill(twins *t) {
  t->random = md_random_seeded(1);
  for (size_t i = 0; i < sizeof t->bytes; i++) {
    int level = twins_between(t, -30, 285);
    t->bytes[i] = (uint8_t)(level < 0 ? 0 : level > 255 ? 255 : level);
  }
  for (size_t i = 0; i < sizeof t->floats / sizeof(float); i++)
    t->floats[i] = (float)twins_uniform(t, -0.25, 1.25);
}

// Gives the first round in which they differ, or -1.
static inline int twins_compare(twins *t, const twins_case *test, md_cpu cpu) {
  for (int round = 0; round < TWINS_ROUNDS; round++) {
    for (int side = 0; side < 2; side++) {
      t->random = md_random_seeded((uint64_t)round);
      memset(t->outputs[side], 0xa5, sizeof t->outputs[side]);
      test->run(t, side ? cpu : MD_CPU_GENERIC, t->outputs[side] + TWINS_MARGIN - 8 * (round % 8));
    }
    if (memcmp(t->outputs[0], t->outputs[1], sizeof t->outputs[0]) != 0) return round;
  }
  return -1;
}

// Gives whether any case fails on the level `cpu`.
static inline bool twins_fail(twins *t, const twins_case *cases, md_cpu cpu) {
  int passed = 0, failed = 0;
  for (; cases->name; cases++) {
    int round = twins_compare(t, cases, cpu);
    if (round >= 0)
      printf("%s: %s differs from portable C in round %d\n", cases->name, md_cpu_name(cpu), round);
    *(round < 0 ? &passed : &failed) += 1;
  }
  printf("%s: %d passed, %d failed\n", md_cpu_name(cpu), passed, failed);
  return failed > 0;
}

// `cases` ends with a nameless one. Gives the exit status.
static inline int twins_main(const twins_case *cases) {
  static twins t;
  twins_fill(&t);
  if (md_cpu_detect() == MD_CPU_GENERIC) {
    note_skip("the kernels' twins", "hardware: vector instructions");
    return ALL_SKIPPED;
  }
  bool failed = false;
  for (md_cpu cpu = MD_CPU_GENERIC + 1; cpu <= md_cpu_detect(); cpu++) failed |= twins_fail(&t, cases, cpu);
  return failed;
}

#endif
