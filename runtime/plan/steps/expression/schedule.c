#include "runtime/plan/steps/expression/schedule.h"

#include "runtime/core/numbers.h"

#include <string.h>

enum {
  MOST_COLUMN_BYTES = 4 << 20, // past this, the values of a column are computed for each pixel
  MOVES_FOR_A_VALUE = 5,       // a load, two bounds, a store and the end
  LINE = 64,
};

static const md_instruction *instruction_of(const md_schedule *s, int value) {
  return &MD_INSTRUCTIONS_OF(s->expression)[value];
}

// ---- Scopes

static md_scope scope_of(const md_step_run *run, const md_schedule *s, const md_instruction *instruction) {
  if (instruction->kind == MD_DO_COLUMN) return MD_OF_COLUMN;
  if (instruction->kind == MD_DO_ROW) return MD_OF_ROW;
  if (instruction->kind == MD_DO_LOAD) {
    if (run->operand_count == 0) return MD_OF_PIXEL;
    const md_raster *input = &run->operands[instruction->input].raster;
    return (input->width > 1 ? MD_OF_COLUMN : 0) | (input->height > 1 ? MD_OF_ROW : 0);
  }
  md_scope scope = MD_OF_PLANE;
  for (int i = 0; i < instruction->count; i++) scope |= s->values[instruction->operands[i]].scope;
  return scope;
}

static void find_scopes(const md_step_run *run, md_schedule *s) {
  int count = s->expression->count;
  int64_t column_bytes = 0;
  for (int value = 0; value < count; value++) {
    const md_instruction *instruction = instruction_of(s, value);
    md_value_plan *plan = &s->values[value];
    *plan = (md_value_plan){scope_of(run, s, instruction), (int)md_dtype_size(instruction->dtype)};
    if (plan->scope == MD_OF_COLUMN) column_bytes += (int64_t)plan->size * run->region.width;
  }
  bool hoists = run->region.height > 1 && column_bytes <= MOST_COLUMN_BYTES;
  for (int value = 0; value < count; value++) {
    const md_instruction *instruction = instruction_of(s, value);
    if (s->values[value].scope == MD_OF_COLUMN && !hoists) s->values[value].scope = MD_OF_PIXEL;
    for (int i = 0; i < instruction->count && s->values[value].scope == MD_OF_PIXEL; i++) {
      s->values[instruction->operands[i]].last_reader = value;
      s->values[instruction->operands[i]].readers++;
    }
  }
  for (int result = 0; result < s->expression->result_count; result++) {
    md_value_plan *plan = &s->values[s->expression->results[result]];
    plan->last_reader = MD_MAX_INSTRUCTIONS;
    plan->is_repeated = true;
  }
}

// ---- Tasks

static md_arithmetic_kernel *kernel_of(const md_schedule *s, md_cpu cpu, const md_instruction *instruction) {
  const md_arithmetic_kernels *kernels = md_arithmetic_kernels_for(cpu);
  if (instruction->kind == MD_DO_CAST)
    return kernels->casts[instruction_of(s, instruction->operands[0])->dtype][instruction->dtype];
  if (instruction->kind != MD_DO_ARITHMETIC) return NULL;
  for (int i = instruction->op == MD_OP_WHERE; i < instruction->count; i++)
    if (instruction_of(s, instruction->operands[i])->dtype != instruction->common) return NULL;
  return kernels->operations[instruction->common][instruction->op];
}

static bool is_bound(const md_schedule *s, int value) {
  float bound;
  memcpy(&bound, &instruction_of(s, value)->number, sizeof bound);
  return instruction_of(s, value)->kind == MD_DO_CONSTANT && !isnan(bound);
}

// The move that does the instruction's work, with its first operand in the accumulator, or MD_MOVE_END.
static md_move_kind move_of(const md_schedule *s, const md_instruction *instruction) {
  const uint16_t *operands = instruction->operands;
  if (instruction->kind == MD_DO_CAST) {
    md_dtype from = instruction_of(s, operands[0])->dtype;
    if (from <= MD_UINT8 && instruction->dtype == MD_FLOAT32) return MD_MOVE_LOAD_LEVELS;
    return from == MD_FLOAT32 && instruction->dtype == MD_UINT8 ? MD_MOVE_STORE_LEVELS : MD_MOVE_END;
  }
  if (instruction->kind != MD_DO_ARITHMETIC || instruction->common != MD_FLOAT32) return MD_MOVE_END;
  switch (instruction->op) {
  case MD_OP_ADD: return MD_MOVE_ADD;
  case MD_OP_SUB: return MD_MOVE_SUB;
  case MD_OP_MUL: return operands[0] == operands[1] ? MD_MOVE_SQUARE : MD_MOVE_MUL;
  case MD_OP_DIV: return MD_MOVE_DIV;
  case MD_OP_NEG: return MD_MOVE_NEG;
  case MD_OP_ABS: return MD_MOVE_ABS;
  case MD_OP_SQUARE: return MD_MOVE_SQUARE;
  case MD_OP_SQRT: return MD_MOVE_SQRT;
  case MD_OP_MAXIMUM: return is_bound(s, operands[1]) ? MD_MOVE_AT_LEAST : MD_MOVE_END;
  case MD_OP_MINIMUM: return is_bound(s, operands[1]) ? MD_MOVE_AT_MOST : MD_MOVE_END;
  case MD_OP_CLAMP:
    return is_bound(s, operands[1]) && is_bound(s, operands[2]) ? MD_MOVE_AT_LEAST : MD_MOVE_END;
  default: return MD_MOVE_END;
  }
}

typedef struct move_writer {
  md_move *next;
  bool is_open;
  int held; // the value in the accumulator, which has not been stored yet; or -1
} move_writer;

// Makes way for another value. `taken` is how many reads of the held one the accumulator itself serves.
static void store_held(md_schedule *s, move_writer *w, int taken) {
  if (w->held < 0) return;
  md_value_plan *plan = &s->values[w->held];
  plan->is_stored = plan->readers > taken || plan->last_reader == MD_MAX_INSTRUCTIONS;
  if (plan->is_stored) *w->next++ = (md_move){MD_MOVE_STORE, w->held};
  w->held = -1;
}

static void end_moves(md_schedule *s, move_writer *w) {
  store_held(s, w, 0);
  if (w->is_open) *w->next++ = (md_move){MD_MOVE_END};
  w->is_open = false;
}

static md_move move_with(const md_schedule *s, md_move_kind kind, int operand) {
  return (md_move){kind + !(s->values[operand].scope & MD_OF_COLUMN), operand};
}

static void write_moves(md_schedule *s, move_writer *w, int value, md_move_kind kind) {
  const md_instruction *instruction = instruction_of(s, value);
  int first = instruction->operands[0], second = instruction->operands[1];
  if (!w->is_open) s->tasks[MD_OF_PIXEL][s->task_counts[MD_OF_PIXEL]++] = (md_task){value, w->next};
  w->is_open = true;
  bool has_two = kind < MD_MOVE_AT_LEAST;
  if (has_two && second == w->held && first != second) {
    second = first;
    first = w->held;
    kind = kind == MD_MOVE_SUB ? MD_MOVE_SUB_FROM : kind == MD_MOVE_DIV ? MD_MOVE_DIV_INTO : kind;
  }
  bool is_held = first == w->held;
  store_held(s, w, !is_held ? 0 : kind == MD_MOVE_SQUARE ? instruction->count : 1);
  if (!is_held && kind != MD_MOVE_LOAD_LEVELS) *w->next++ = move_with(s, MD_MOVE_LOAD, first);

  if (has_two) *w->next++ = move_with(s, kind, second);
  else if (kind == MD_MOVE_STORE_LEVELS) *w->next++ = (md_move){kind, value};
  else *w->next++ = (md_move){kind, kind == MD_MOVE_LOAD_LEVELS ? first : second};
  if (instruction->count == 3) *w->next++ = (md_move){MD_MOVE_AT_MOST, instruction->operands[2]};
  if (kind != MD_MOVE_STORE_LEVELS) w->held = value;
}

static void write_tasks(md_schedule *s, md_cpu cpu, md_move *moves) {
  move_writer writer = {moves, .held = -1};
  for (int value = 0; value < s->expression->count; value++) {
    const md_instruction *instruction = instruction_of(s, value);
    md_value_plan *plan = &s->values[value];
    md_move_kind move = plan->scope == MD_OF_PIXEL ? move_of(s, instruction) : MD_MOVE_END;
    plan->is_stored = true;
    if (plan->scope == MD_OF_COLUMN && plan->last_reader) s->columns[s->column_count++] = value;
    if (plan->scope == MD_OF_PIXEL && instruction->kind == MD_DO_LOAD) {
      s->loads[s->load_count++] = value;
    } else if (move != MD_MOVE_END) {
      write_moves(s, &writer, value, move);
    } else {
      if (plan->scope == MD_OF_PIXEL) end_moves(s, &writer);
      for (int i = 0; i < instruction->count && plan->scope & MD_OF_COLUMN; i++)
        s->values[instruction->operands[i]].is_repeated = true;
      s->tasks[plan->scope][s->task_counts[plan->scope]++] =
          (md_task){value, NULL, kernel_of(s, cpu, instruction)};
    }
  }
  end_moves(s, &writer);
}

// ---- Memory

static size_t home_size(const md_step_run *run, const md_value_plan *plan) {
  size_t elements = plan->scope == MD_OF_PIXEL || plan->is_repeated ? MD_SPAN : 1;
  if (plan->scope == MD_OF_COLUMN) elements = (size_t)MD_MAX(run->region.width, MD_ACCUMULATOR_BLOCK);
  return md_round_up(elements * (size_t)plan->size, LINE);
}

// A pixel's value takes over the home of one that is no longer read. It has the same size of element, since
// the accumulator writes one block of a span while the later blocks of other values are still to be read.
static md_status place_values(md_step_run *run, md_schedule *s) {
  int count = s->expression->count, free_count = 0;
  size_t offsets[MD_MAX_INSTRUCTIONS], size = 0;
  int freed[MD_MAX_INSTRUCTIONS];
  for (int value = 0; value < count; value++) {
    const md_instruction *instruction = instruction_of(s, value);
    const md_value_plan *plan = &s->values[value];
    bool can_reuse = plan->scope == MD_OF_PIXEL && plan->is_stored && instruction->kind != MD_DO_LOAD;
    int found = can_reuse ? free_count - 1 : -1;
    while (found >= 0 && s->values[freed[found]].size != plan->size) found--;
    offsets[value] = found >= 0 ? offsets[freed[found]] : size;
    if (found >= 0) freed[found] = freed[--free_count];
    else if (plan->is_stored) size += home_size(run, plan);

    for (int i = 0; i < instruction->count; i++) {
      md_value_plan *read = &s->values[instruction->operands[i]];
      if (read->scope != MD_OF_PIXEL || !read->is_stored || read->last_reader != value) continue;
      freed[free_count++] = instruction->operands[i];
      read->last_reader = 0; // it may be the next operand too
    }
  }
  char *memory = md_step_scratch(run, size);
  if (!memory) return MD_ERROR_MEMORY;
  memset(memory, 0, size); // a row that is shorter than a block is computed together with what follows it
  for (int value = 0; value < count; value++)
    s->rows[value] = s->values[value].home = memory + offsets[value];
  return MD_OK;
}

static void *take(char **memory, size_t size) {
  *memory += size;
  return *memory - size;
}

md_status md_schedule_expression(md_step_run *run, md_schedule *s) {
  *s = (md_schedule){run->params};
  size_t count = (size_t)s->expression->count;
  char *memory =
      md_step_scratch(run, count * (sizeof *s->values + sizeof *s->rows + MD_SCOPE_COUNT * sizeof(md_task) +
                                    MOVES_FOR_A_VALUE * sizeof(md_move) + 2 * sizeof(int)));
  if (!memory) return MD_ERROR_MEMORY;
  s->values = take(&memory, count * sizeof *s->values);
  s->rows = take(&memory, count * sizeof *s->rows);
  for (int scope = 0; scope < MD_SCOPE_COUNT; scope++)
    s->tasks[scope] = take(&memory, count * sizeof(md_task));
  s->columns = take(&memory, count * sizeof(int));
  s->loads = take(&memory, count * sizeof(int));
  find_scopes(run, s);
  write_tasks(s, run->context->cpu, take(&memory, count * MOVES_FOR_A_VALUE * sizeof(md_move)));
  return place_values(run, s);
}
