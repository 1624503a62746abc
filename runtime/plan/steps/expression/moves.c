#include "runtime/plan/steps/expression/moves.h"

#include <string.h>

static const md_instruction *instruction_of(const md_move_writer *w, int value) {
  return &MD_INSTRUCTIONS_OF(w->schedule->expression)[value];
}

static bool is_row(const md_move_writer *w, int value) {
  return w->schedule->values[value].scope & MD_OF_COLUMN;
}

static bool is_float_operation(const md_instruction *instruction, md_arithmetic op) {
  return instruction->kind == MD_DO_ARITHMETIC && instruction->common == MD_FLOAT32 && instruction->op == op;
}

// NaN unless the value is a constant. It is of float32.
static float number_of(const md_move_writer *w, int value) {
  float number = NAN;
  if (instruction_of(w, value)->kind == MD_DO_CONSTANT)
    memcpy(&number, &instruction_of(w, value)->number, sizeof number);
  return number;
}

// ---- The accumulator

// Makes way for another value. `taken` is how many reads of the held one the accumulator itself serves.
static void store_held(md_move_writer *w, int taken) {
  if (w->held < 0) return;
  md_value_plan *plan = &w->schedule->values[w->held];
  plan->is_stored = plan->readers > taken || plan->last_reader == MD_MAX_INSTRUCTIONS;
  if (plan->is_stored) *w->next++ = (md_move){MD_MOVE_STORE, w->held};
  w->held = -1;
}

void md_end_moves(md_move_writer *w) {
  store_held(w, 0);
  if (w->is_open) *w->next++ = (md_move){MD_MOVE_END};
  w->is_open = false;
}

static md_move move_with(const md_move_writer *w, md_move_kind kind, int operand, int second) {
  return (md_move){kind + !is_row(w, operand), operand, second};
}

// Adds the move that makes `value`. It reads `first` from the accumulator, `reads` times.
static bool add_move(md_move_writer *w, int value, int first, int reads, md_move move) {
  md_schedule *s = w->schedule;
  if (!w->is_open) s->tasks[MD_OF_PIXEL][s->task_counts[MD_OF_PIXEL]++] = (md_task){value, w->next};
  w->is_open = true;
  bool is_held = first == w->held;
  store_held(w, is_held ? reads : 0);
  if (reads > 0 && !is_held) *w->next++ = move_with(w, MD_MOVE_LOAD, first, 0);
  *w->next++ = move;
  if (move.kind != MD_MOVE_STORE_LEVELS) w->held = value;
  return true;
}

// ---- Two instructions in one move

// The one reader of `value`, if no other value of a pixel lies between them; or else NULL.
static const md_instruction *next_reader(const md_move_writer *w, int value) {
  const md_value_plan *values = w->schedule->values;
  int reader = values[value].last_reader;
  if (values[value].readers != 1 || reader == MD_MAX_INSTRUCTIONS) return NULL;
  for (int between = value + 1; between < reader; between++)
    if (values[between].scope == MD_OF_PIXEL) return NULL;
  return instruction_of(w, reader);
}

// Gives the reader, which the move makes in place of `value`.
static int join_with_reader(md_move_writer *w, int value) {
  w->schedule->values[value].is_stored = false;
  return w->done = w->schedule->values[value].last_reader;
}

static bool write_levels(md_move_writer *w, int value, int levels) {
  const md_instruction *reader = next_reader(w, value);
  if (reader && is_float_operation(reader, MD_OP_DIV) && number_of(w, reader->operands[1]) == 255)
    return add_move(w, join_with_reader(w, value), levels, 0, (md_move){MD_MOVE_LOAD_FRACTIONS, levels});
  return add_move(w, value, levels, 0, (md_move){MD_MOVE_LOAD_LEVELS, levels});
}

// A term of a weighted sum is added without a store of the sum so far.
static bool write_scaled(md_move_writer *w, int value, int row, int factor) {
  const md_instruction *sum = next_reader(w, value);
  bool adds = sum && is_float_operation(sum, MD_OP_ADD) &&
              (sum->operands[0] == w->held || sum->operands[1] == w->held);
  if (!adds && !(sum && is_float_operation(sum, MD_OP_SUB) && sum->operands[0] == w->held))
    return add_move(w, value, row, 0, (md_move){MD_MOVE_LOAD_SCALED, row, factor});
  return add_move(w, join_with_reader(w, value), w->held, 1,
                  (md_move){adds ? MD_MOVE_ADD_SCALED : MD_MOVE_SUB_SCALED, row, factor});
}

// ---- Instructions

// `kind` has `a` in the accumulator, and `swapped` has `b` there.
static bool write_pair(md_move_writer *w, int value, int a, int b, md_move_kind kind, md_move_kind swapped,
                       int flags) {
  if (a != w->held && (b == w->held || !is_row(w, a)))
    return add_move(w, value, b, 1, move_with(w, swapped, a, flags));
  return add_move(w, value, a, 1, move_with(w, kind, b, flags));
}

static bool write_product(md_move_writer *w, int value, int a, int b) {
  if (a == b) return add_move(w, value, a, 2, (md_move){MD_MOVE_SQUARE});
  if (a != w->held && b != w->held && is_row(w, a) != is_row(w, b))
    return is_row(w, a) ? write_scaled(w, value, a, b) : write_scaled(w, value, b, a);
  return write_pair(w, value, a, b, MD_MOVE_MUL, MD_MOVE_MUL, 0);
}

// The accumulator's ones and zeros are stored at once, as bools.
static bool write_comparison(md_move_writer *w, int value, int a, int b, md_move_kind kind,
                             md_move_kind swapped) {
  write_pair(w, value, a, b, kind, swapped, 0);
  *w->next++ = (md_move){MD_MOVE_STORE_LEVELS, value};
  w->held = -1;
  return true;
}

static bool is_plain_bound(float bound) { return !isnan(bound) && !(bound == 0 && signbit(bound)); }

static bool write_clamp(md_move_writer *w, int value, int a, float least, float greatest) {
  float zero = least == 0 || greatest == 0 ? 0.0F : -0.0F;
  return is_plain_bound(least) && is_plain_bound(greatest) &&
         add_move(w, value, a, 1,
                  (md_move){MD_MOVE_CLAMP, .least = least, .greatest = greatest, .zero = zero});
}

static bool write_arithmetic(md_move_writer *w, int value, const md_instruction *instruction) {
  int a = instruction->operands[0], b = instruction->operands[1], c = instruction->operands[2];
  switch (instruction->op) {
  case MD_OP_ADD: return write_pair(w, value, a, b, MD_MOVE_ADD, MD_MOVE_ADD, 0);
  case MD_OP_SUB: return write_pair(w, value, a, b, MD_MOVE_SUB, MD_MOVE_SUB_FROM, 0);
  case MD_OP_DIV: return write_pair(w, value, a, b, MD_MOVE_DIV, MD_MOVE_DIV_INTO, 0);
  case MD_OP_MUL: return write_product(w, value, a, b);
  case MD_OP_LT: return write_comparison(w, value, a, b, MD_MOVE_LT, MD_MOVE_GT);
  case MD_OP_LE: return write_comparison(w, value, a, b, MD_MOVE_LE, MD_MOVE_GE);
  case MD_OP_GT: return write_comparison(w, value, a, b, MD_MOVE_GT, MD_MOVE_LT);
  case MD_OP_GE: return write_comparison(w, value, a, b, MD_MOVE_GE, MD_MOVE_LE);
  case MD_OP_WHERE:
    return is_row(w, a) && write_pair(w, value, b, c, MD_MOVE_KEEP_IF, MD_MOVE_KEEP_UNLESS, a);
  case MD_OP_NEG: return add_move(w, value, a, 1, (md_move){MD_MOVE_NEG});
  case MD_OP_ABS: return add_move(w, value, a, 1, (md_move){MD_MOVE_ABS});
  case MD_OP_SQUARE: return add_move(w, value, a, 1, (md_move){MD_MOVE_SQUARE});
  case MD_OP_SQRT: return add_move(w, value, a, 1, (md_move){MD_MOVE_SQRT});
  case MD_OP_MAXIMUM: return write_clamp(w, value, a, number_of(w, b), INFINITY);
  case MD_OP_MINIMUM: return write_clamp(w, value, a, -INFINITY, number_of(w, b));
  case MD_OP_CLAMP: return write_clamp(w, value, a, number_of(w, b), number_of(w, c));
  default: return false;
  }
}

static bool write_instruction(md_move_writer *w, int value) {
  const md_instruction *instruction = instruction_of(w, value);
  if (instruction->kind == MD_DO_ARITHMETIC)
    return instruction->common == MD_FLOAT32 && write_arithmetic(w, value, instruction);
  if (instruction->kind != MD_DO_CAST) return false;
  int operand = instruction->operands[0];
  md_dtype from = instruction_of(w, operand)->dtype;
  if (from <= MD_UINT8 && instruction->dtype == MD_FLOAT32) return write_levels(w, value, operand);
  return from == MD_FLOAT32 && instruction->dtype == MD_UINT8 &&
         add_move(w, value, operand, 1, (md_move){MD_MOVE_STORE_LEVELS, value});
}

bool md_write_moves(md_move_writer *w, int value) {
  if ((w->done > 0 && value == w->done) || write_instruction(w, value)) return true;
  md_end_moves(w);
  return false;
}
