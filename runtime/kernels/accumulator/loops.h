// The accumulator, for a level that has defined `vector` (of floats) and these:
//
//   vector at_least(vector values, vector bound), and at_most     NaN values stay
//   vector roots(vector values)
//   vector load_cast(const uint8_t *levels)
//   void store_cast(uint8_t *levels, vector a, vector b, vector c, vector d)
#ifndef MD_KERNELS_ACCUMULATOR_LOOPS_H
#define MD_KERNELS_ACCUMULATOR_LOOPS_H

#include "runtime/kernels/accumulator/accumulator.h"

#include <stdint.h>
#include <string.h>

enum { LANES = sizeof(vector) / sizeof(float), BLOCK = 8 * LANES };
typedef int32_t vector_bits __attribute__((vector_size(sizeof(vector))));

static inline vector load_vector(const char *row, size_t x) {
  vector values;
  memcpy(&values, row + x * sizeof(float), sizeof values);
  return values;
}

static inline vector store_vector(char *row, size_t x, vector values) {
  memcpy(row + x * sizeof(float), &values, sizeof values);
  return values;
}

// The accumulator is eight variables, since an array would not stay in registers. In `expression`, `v` is one
// of them and `at` is its first column.
#define SET(variable, index, expression)                                                                     \
  {                                                                                                          \
    __attribute__((unused)) vector v = variable;                                                             \
    __attribute__((unused)) size_t at = x + (size_t)(index)*LANES;                                           \
    variable = expression;                                                                                   \
  }
// clang-format off
#define EACH(expression)                                                                                     \
  SET(v0, 0, expression) SET(v1, 1, expression) SET(v2, 2, expression) SET(v3, 3, expression)                \
  SET(v4, 4, expression) SET(v5, 5, expression) SET(v6, 6, expression) SET(v7, 7, expression) continue
// clang-format on

// Subtracting 0 copies a float to every lane, and keeps the sign of -0.
#define ONE (*(const float *)row - (vector){0})
#define ROW load_vector(row, at)

static inline void run_block(const md_move *move, char *const *rows, size_t x) {
  vector v0 = {0}, v1 = {0}, v2 = {0}, v3 = {0}, v4 = {0}, v5 = {0}, v6 = {0}, v7 = {0};
  for (;; move++) {
    char *row = rows[move->row];
    switch (move->kind) {
    case MD_MOVE_LOAD: EACH(ROW);
    case MD_MOVE_LOAD_ONE: EACH(ONE);
    case MD_MOVE_ADD: EACH(v + ROW);
    case MD_MOVE_ADD_ONE: EACH(v + ONE);
    case MD_MOVE_MUL: EACH(v * ROW);
    case MD_MOVE_MUL_ONE: EACH(v * ONE);
    case MD_MOVE_SUB: EACH(v - ROW);
    case MD_MOVE_SUB_ONE: EACH(v - ONE);
    case MD_MOVE_SUB_FROM: EACH(ROW - v);
    case MD_MOVE_SUB_FROM_ONE: EACH(ONE - v);
    case MD_MOVE_DIV: EACH(v / ROW);
    case MD_MOVE_DIV_ONE: EACH(v / ONE);
    case MD_MOVE_DIV_INTO: EACH(ROW / v);
    case MD_MOVE_DIV_INTO_ONE: EACH(ONE / v);
    case MD_MOVE_AT_LEAST: EACH(at_least(v, ONE));
    case MD_MOVE_AT_MOST: EACH(at_most(v, ONE));
    case MD_MOVE_NEG: EACH(-v);
    case MD_MOVE_ABS: EACH((vector)((vector_bits)v & INT32_MAX));
    case MD_MOVE_SQUARE: EACH(v * v);
    case MD_MOVE_SQRT: EACH(roots(v));
    case MD_MOVE_STORE: EACH(store_vector(row, at, v));
    case MD_MOVE_LOAD_LEVELS: EACH(load_cast((const uint8_t *)row + at));
    case MD_MOVE_STORE_LEVELS:
      store_cast((uint8_t *)row + x, v0, v1, v2, v3);
      store_cast((uint8_t *)row + x + BLOCK / 2, v4, v5, v6, v7);
      continue;
    case MD_MOVE_END: return;
    default: __builtin_unreachable();
    }
  }
}

static void accumulate(const md_move *moves, char *const *rows, int count) {
  for (size_t x = 0; x < (size_t)count; x += BLOCK) run_block(moves, rows, x);
}

#endif
