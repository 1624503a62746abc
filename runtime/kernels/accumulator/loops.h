// The accumulator, for a level that has defined `vector` (of floats) and these:
//
//   vector at_least(vector values, vector bound), and at_most     NaN values stay, and so do equal ones
//   vector roots(vector values)
//   vector choose(const uint8_t *flags, vector chosen, vector other)
//   vector load_cast(const uint8_t *levels)
//   void store_cast(uint8_t *levels, vector a, vector b, vector c, vector d)
#ifndef MD_KERNELS_ACCUMULATOR_LOOPS_H
#define MD_KERNELS_ACCUMULATOR_LOOPS_H

#include "runtime/kernels/accumulator/accumulator.h"

#include <stdint.h>
#include <string.h>

enum { LANES = sizeof(vector) / sizeof(float), BLOCK = 8 * LANES };
typedef int32_t vector_bits __attribute__((vector_size(sizeof(vector))));

static inline vector magnitudes(vector values) { return (vector)((vector_bits)values & INT32_MAX); }

static inline vector ones_where(vector_bits flags) {
  return (vector)(flags & (vector_bits)(1 - (vector){0}));
}

static inline vector load_vector(const char *at) {
  vector values;
  memcpy(&values, at, sizeof values);
  return values;
}

static inline vector store_vector(char *at, vector values) {
  memcpy(at, &values, sizeof values);
  return values;
}

// The words of MD_MOVES, for the part of the block that starts at its column `lane`.
#define EVERY(number) ((number) - (vector){0}) // which keeps the sign of -0
#define ROW load_vector(row + (x + lane) * sizeof(float))
#define STORED(values) store_vector(row + (x + lane) * sizeof(float), values)
#define ONE EVERY(*(const float *)row)
#define LEVELS load_cast((const uint8_t *)row + x + lane)
#define FACTOR EVERY(*(const float *)rows[move->second])
#define FLAGS ((const uint8_t *)rows[move->second] + x + lane)

// The accumulator is eight variables, since an array would not stay in registers.
#define SET(part, result)                                                                                    \
  {                                                                                                          \
    __attribute__((unused)) const vector v = v##part;                                                        \
    __attribute__((unused)) const size_t lane = (size_t)(part)*LANES;                                        \
    v##part = result;                                                                                        \
  }

// Each move jumps straight to the next. A switch has one jump for all, which is predicted so much worse that
// a formula takes twice as long.
#define GO_TO(next)                                                                                          \
  move = next;                                                                                               \
  row = rows[move->row];                                                                                     \
  goto *labels[move->kind]

// clang-format off
#define LABEL(name, result) &&name, // NOLINT(bugprone-macro-parentheses): a label takes none
#define CODE(name, result)                                                                                   \
  name:                                                                                                      \
  SET(0, result) SET(1, result) SET(2, result) SET(3, result)                                                \
  SET(4, result) SET(5, result) SET(6, result) SET(7, result)                                                \
  GO_TO(move + 1);
// clang-format on

// From `first` to `end` there are one or more whole blocks of this level.
static void accumulate(const md_move *moves, char *const *rows, int first, int end) {
  static const void *const labels[] = {MD_MOVES(LABEL) && STORE_LEVELS, &&END};
  vector v0 = {0}, v1 = {0}, v2 = {0}, v3 = {0}, v4 = {0}, v5 = {0}, v6 = {0}, v7 = {0};
  size_t x = (size_t)first;
  const md_move *move;
  char *row;
  GO_TO(moves);
  MD_MOVES(CODE)
STORE_LEVELS:
  store_cast((uint8_t *)row + x, v0, v1, v2, v3);
  store_cast((uint8_t *)row + x + BLOCK / 2, v4, v5, v6, v7);
  GO_TO(move + 1);
END:
  x += BLOCK;
  if (x == (size_t)end) return;
  GO_TO(moves);
}

#endif
