#include "runtime/kernels/accumulator/accumulator.h"
#include "tests/c/twins.h"

enum { FLOATS, LEVELS, STORED_FLOATS, STORED_LEVELS, MOST_MOVES = 12 };

static md_move random_move(twins *t) {
  md_move_kind kind = (md_move_kind)twins_between(t, 0, MD_MOVE_LOAD_FRACTIONS);
  bool chooses = kind >= MD_MOVE_KEEP_IF && kind <= MD_MOVE_KEEP_UNLESS_ONE;
  return (md_move){kind, kind >= MD_MOVE_LOAD_LEVELS ? LEVELS : FLOATS, chooses ? LEVELS : FLOATS, 0, 0.75F,
                   0};
}

static void moves(twins *t, md_cpu cpu, void *out) {
  enum { MOST = 7 * MD_ACCUMULATOR_BLOCK };
  char *rows[] = {(char *)twins_floats(t), (char *)twins_bytes(t), out, (char *)out + MOST * sizeof(float)};
  md_move list[MOST_MOVES + 5] = {{MD_MOVE_LOAD, FLOATS}}, *next = list + 1;
  for (int left = twins_between(t, 0, MOST_MOVES); left > 0; left--) *next++ = random_move(t);
  *next++ = (md_move){MD_MOVE_ABS}; // the sign of a NaN may differ
  *next++ = (md_move){MD_MOVE_STORE, STORED_FLOATS};
  *next++ = (md_move){MD_MOVE_STORE_LEVELS, STORED_LEVELS};
  *next = (md_move){MD_MOVE_END};
  md_accumulator_kernel_for(cpu)(list, rows, 0, twins_between(t, 1, 7) * MD_ACCUMULATOR_BLOCK);
}

int main(void) { return twins_main((twins_case[]){{"moves", moves}, {0}}); }
