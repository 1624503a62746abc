// Counter-based random streams: the n-th value depends on the key and n alone, so any sample of a run, and
// any region of a noise image, can be made without the others.
#ifndef MD_CORE_RANDOM_H
#define MD_CORE_RANDOM_H

#include <stdint.h>

#ifdef __CUDACC__
#define MD_RANDOM static inline __host__ __device__
#else
#define MD_RANDOM static inline
#endif

typedef struct md_random {
  uint64_t key;
  uint64_t counter;
  uint64_t passed; // how many of the values counted were passed over, and decided nothing
} md_random;

// The finaliser of SplitMix64 (Steele, Lea and Flood), a bijection.
MD_RANDOM uint64_t md_random_mix(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

// The value at `position` of the stream `key`. It also serves as the key of a stream below that one.
MD_RANDOM uint64_t md_random_at(uint64_t key, uint64_t position) {
  return md_random_mix(md_random_mix((position + 1) * 0x9e3779b97f4a7c15U) ^ key);
}

md_random md_random_seeded(uint64_t seed);
md_random md_random_for_sample(uint64_t seed, uint64_t epoch, uint64_t sample, uint64_t copy);

uint64_t md_random_bits(md_random *random);
// In [0, 1).
double md_random_uniform(md_random *random);
// In [0, largest], without bias.
uint64_t md_random_up_to(md_random *random, uint64_t largest);
double md_random_normal(md_random *random);

#endif
