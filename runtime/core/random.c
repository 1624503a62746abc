#include "runtime/core/random.h"

#include "runtime/core/numbers.h"

#include <math.h>

md_random md_random_seeded(uint64_t seed) { return (md_random){.key = md_random_at(0, seed)}; }

md_random md_random_for_sample(uint64_t seed, uint64_t epoch, uint64_t sample, uint64_t copy) {
  // The complement keeps the samples' keys apart from the values that the seed's own stream gives.
  uint64_t key = md_random_at(~md_random_seeded(seed).key, epoch);
  return (md_random){.key = md_random_at(md_random_at(key, sample), copy)};
}

uint64_t md_random_bits(md_random *random) { return md_random_at(random->key, random->counter++); }

double md_random_uniform(md_random *random) { return (double)(md_random_bits(random) >> 11) * 0x1p-53; }

uint64_t md_random_up_to(md_random *random, uint64_t largest) {
  if (largest == 0) return 0;
  uint64_t mask = UINT64_MAX >> __builtin_clzll(largest);
  for (;;) {
    uint64_t drawn = md_random_bits(random) & mask;
    if (drawn <= largest) return drawn;
  }
}

double md_random_normal(md_random *random) {
  double radius = sqrt(-2 * log(1 - md_random_uniform(random)));
  return radius * cos(2 * MD_PI * md_random_uniform(random));
}
