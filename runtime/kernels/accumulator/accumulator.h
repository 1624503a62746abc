// Runs a row of cheap float32 operations without storing what lies between them.
//
// One loop for each operation spends its time on loads and stores. Here a block of values, the accumulator,
// stays in the vector registers while a list of moves is applied to it. Each move gives the bytes of the same
// operation in arithmetic/pixel.h.
#ifndef MD_KERNELS_ACCUMULATOR_ACCUMULATOR_H
#define MD_KERNELS_ACCUMULATOR_ACCUMULATOR_H

#include "runtime/kernels/level.h"

// Lengths are multiples of this, which is the widest level's block.
#define MD_ACCUMULATOR_BLOCK 64

// clang-format off
typedef enum md_move_kind {
  // With a row of floats. Each is followed by the same with one float for the whole row.
  MD_MOVE_LOAD, MD_MOVE_LOAD_ONE, MD_MOVE_ADD, MD_MOVE_ADD_ONE, MD_MOVE_MUL, MD_MOVE_MUL_ONE,
  MD_MOVE_SUB, MD_MOVE_SUB_ONE, MD_MOVE_SUB_FROM, MD_MOVE_SUB_FROM_ONE,
  MD_MOVE_DIV, MD_MOVE_DIV_ONE, MD_MOVE_DIV_INTO, MD_MOVE_DIV_INTO_ONE,
  // With one float, which is not NaN.
  MD_MOVE_AT_LEAST, MD_MOVE_AT_MOST,
  // With no operand.
  MD_MOVE_NEG, MD_MOVE_ABS, MD_MOVE_SQUARE, MD_MOVE_SQRT,
  // Levels are uint8, and are cast.
  MD_MOVE_STORE, MD_MOVE_LOAD_LEVELS, MD_MOVE_STORE_LEVELS,
  MD_MOVE_END,
} md_move_kind;
// clang-format on

typedef struct md_move {
  md_move_kind kind;
  int row; // its operand or target, as an index into `rows`
} md_move;

// `moves` starts with a load and ends with MD_MOVE_END.
typedef void md_accumulator_kernel(const md_move *moves, char *const *rows, int count);

md_accumulator_kernel *md_accumulator_kernel_for(md_cpu cpu);
void md_accumulator_use_avx2(md_accumulator_kernel **kernel);

#endif
