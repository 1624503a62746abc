// Turns the cheap float32 instructions of a pixel into lists of the accumulator's moves.
#ifndef MD_PLAN_STEPS_EXPRESSION_MOVES_H
#define MD_PLAN_STEPS_EXPRESSION_MOVES_H

#include "runtime/plan/steps/expression/schedule.h"

// A store of the value before it, a load, its own move, a store of bools and the end of a list.
#define MD_MOVES_FOR_A_VALUE 5

typedef struct md_move_writer {
  md_schedule *schedule;
  md_move *next;
  bool is_open; // a list has begun, and has its task
  int held;     // the value in the accumulator, which has not been stored yet; or -1
  int done;     // a later value that the last move has made as well; or 0
} md_move_writer;

// Takes the values of a pixel in their order. Gives false, and ends the list, for one that has no move.
bool md_write_moves(md_move_writer *writer, int value);
void md_end_moves(md_move_writer *writer);

#endif
