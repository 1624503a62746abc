#ifndef MD_LOADER_SHUFFLE_H
#define MD_LOADER_SHUFFLE_H

#include "runtime/core/random.h"

// The element at `position` of the permutation `key` of 0 to `length` - 1. There is no table, so any worker
// can find any sample of any epoch. A Feistel network permutes a power of four, and is applied again until
// its result falls within the length (Black and Rogaway's cycle walking).
static inline int64_t md_shuffled(uint64_t key, int64_t length, int64_t position) {
  enum { ROUNDS = 8, FEWEST_HALF_BITS = 4 }; // a narrower network favours some orders
  int half_bits = FEWEST_HALF_BITS;
  while (half_bits < 32 && (uint64_t)length > UINT64_C(1) << 2 * half_bits) half_bits++;
  uint64_t mask = (UINT64_C(1) << half_bits) - 1, value = (uint64_t)position;
  do {
    uint64_t left = value >> half_bits, right = value & mask;
    for (uint64_t round = 0; round < ROUNDS; round++) {
      uint64_t mixed = left ^ (md_random_at(key, right * ROUNDS + round) & mask);
      left = right;
      right = mixed;
    }
    value = left << half_bits | right;
  } while (value >= (uint64_t)length);
  return (int64_t)value;
}

#endif
