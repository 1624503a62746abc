// Runs a row of cheap float32 operations without storing what lies between them.
//
// One loop for each operation spends its time on loads and stores. Here a block of values, the accumulator,
// stays in the vector registers while a list of moves is applied to it. Each move gives the bytes of the same
// operations in arithmetic/pixel.h.
#ifndef MD_KERNELS_ACCUMULATOR_ACCUMULATOR_H
#define MD_KERNELS_ACCUMULATOR_ACCUMULATOR_H

#include "runtime/kernels/level.h"

// Lengths are multiples of this.
#define MD_ACCUMULATOR_BLOCK 64

// X(name, the new value of the accumulator `v`). A move's operand is a ROW of floats, ONE float for the whole
// row, or uint8 LEVELS. Its second operand is one float, the FACTOR, or a row of bool FLAGS. A move that is
// named _ONE directly follows the same with a row.
// clang-format off
#define MD_MOVES(X)                                                                                          \
  X(LOAD, ROW)                                 X(LOAD_ONE, ONE)                                              \
  X(ADD, v + ROW)                              X(ADD_ONE, v + ONE)                                           \
  X(MUL, v * ROW)                              X(MUL_ONE, v * ONE)                                           \
  X(SUB, v - ROW)                              X(SUB_ONE, v - ONE)                                           \
  X(SUB_FROM, ROW - v)                         X(SUB_FROM_ONE, ONE - v)                                      \
  X(DIV, v / ROW)                              X(DIV_ONE, v / ONE)                                           \
  X(DIV_INTO, ROW / v)                         X(DIV_INTO_ONE, ONE / v)                                      \
  X(KEEP_IF, choose(FLAGS, v, ROW))            X(KEEP_IF_ONE, choose(FLAGS, v, ONE))                         \
  X(KEEP_UNLESS, choose(FLAGS, ROW, v))        X(KEEP_UNLESS_ONE, choose(FLAGS, ONE, v))                     \
  X(LT, ones_where(v < ROW))                   X(LT_ONE, ones_where(v < ONE))                                \
  X(LE, ones_where(v <= ROW))                  X(LE_ONE, ones_where(v <= ONE))                               \
  X(GT, ones_where(v > ROW))                   X(GT_ONE, ones_where(v > ONE))                                \
  X(GE, ones_where(v >= ROW))                  X(GE_ONE, ones_where(v >= ONE))                               \
  X(LOAD_SCALED, ROW * FACTOR)                                                                               \
  X(ADD_SCALED, v + ROW * FACTOR)                                                                            \
  X(SUB_SCALED, v - ROW * FACTOR)                                                                            \
  X(NEG, -v)                                                                                                 \
  X(ABS, magnitudes(v))                                                                                      \
  X(SQUARE, v * v)                                                                                           \
  X(SQRT, roots(v))                                                                                          \
  X(CLAMP, at_most(at_least(v, EVERY(move->least)), EVERY(move->greatest)) + EVERY(move->zero))              \
  X(LOAD_LEVELS, LEVELS)                                                                                     \
  X(LOAD_FRACTIONS, LEVELS * 3.0F * (1.0F / 765)) /* for each level, the same bits as a division by 255 */   \
  X(STORE, STORED(v))
// clang-format on

#define MD_MOVE_KIND(name, result) MD_MOVE_##name,
typedef enum md_move_kind { MD_MOVES(MD_MOVE_KIND) MD_MOVE_STORE_LEVELS, MD_MOVE_END } md_move_kind;

typedef struct md_move {
  md_move_kind kind;
  int row, second; // its operands or its target, as indices into `rows`
  // The bounds of MD_MOVE_CLAMP, which are neither NaN nor -0. A bound of 0 replaces -0, so `zero` is 0 where
  // there is one, and else -0, which changes nothing.
  float least, greatest, zero;
} md_move;

// Makes the columns from `first` to before `end`. `moves` starts with a load and ends with MD_MOVE_END.
typedef void md_accumulator_kernel(const md_move *moves, char *const *rows, int first, int end);

md_accumulator_kernel *md_accumulator_kernel_for(md_cpu cpu);
md_accumulator_kernel md_accumulate_avx2, md_accumulate_avx512;

#endif
