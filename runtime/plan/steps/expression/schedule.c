#include "runtime/plan/steps/expression/schedule.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/expression/moves.h"

#include <string.h>

enum {
  MOST_COLUMN_BYTES = 4 << 20, // past this, the values of a column are computed for each pixel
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
    *plan = (md_value_plan){scope_of(run, s, instruction), (int)md_dtype_size(instruction->dtype),
                            .is_stored = true};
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

static void write_tasks(md_schedule *s, md_cpu cpu, md_move *moves) {
  md_move_writer writer = {s, moves, .held = -1};
  for (int value = 0; value < s->expression->count; value++) {
    const md_instruction *instruction = instruction_of(s, value);
    md_value_plan *plan = &s->values[value];
    if (plan->scope == MD_OF_COLUMN && plan->last_reader) s->columns[s->column_count++] = value;
    if (plan->scope == MD_OF_PIXEL && instruction->kind == MD_DO_LOAD) {
      s->loads[s->load_count++] = value;
    } else if (plan->scope != MD_OF_PIXEL || !md_write_moves(&writer, value)) {
      for (int i = 0; i < instruction->count && plan->scope & MD_OF_COLUMN; i++)
        s->values[instruction->operands[i]].is_repeated = true;
      s->tasks[plan->scope][s->task_counts[plan->scope]++] =
          (md_task){value, NULL, kernel_of(s, cpu, instruction)};
    }
  }
  md_end_moves(&writer);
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
                                    MD_MOVES_FOR_A_VALUE * sizeof(md_move) + 2 * sizeof(int)));
  if (!memory) return MD_ERROR_MEMORY;
  s->values = take(&memory, count * sizeof *s->values);
  s->rows = take(&memory, count * sizeof *s->rows);
  for (int scope = 0; scope < MD_SCOPE_COUNT; scope++)
    s->tasks[scope] = take(&memory, count * sizeof(md_task));
  s->columns = take(&memory, count * sizeof(int));
  s->loads = take(&memory, count * sizeof(int));
  find_scopes(run, s);
  write_tasks(s, run->context->cpu, take(&memory, count * MD_MOVES_FOR_A_VALUE * sizeof(md_move)));
  return place_values(run, s);
}
