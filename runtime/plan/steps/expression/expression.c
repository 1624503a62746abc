#include "runtime/plan/steps/expression/expression.h"

#include "runtime/core/numbers.h"
#include "runtime/plan/steps/expression/schedule.h"

#include <string.h>

enum { BLOCK = MD_ACCUMULATOR_BLOCK, WORK_BETWEEN_POLLS = 1 << 20 };

typedef struct evaluation {
  md_schedule schedule;
  const md_instruction *instructions;
  md_accumulator_kernel *accumulate;
  const md_step_run *run;
  const md_tile *in;
  int64_t frame; // with `channel`, the plane whose values are at hand; -1 at first
  int channel;
  int x, y;     // of the first pixel that is being computed
  int64_t work; // instructions times pixels, since the last poll
} evaluation;

static md_status prepare_expression(md_step_run *run) {
  evaluation *e = run->state = md_step_scratch(run, sizeof *e);
  if (!e) return MD_ERROR_MEMORY;
  *e = (evaluation){.instructions = MD_INSTRUCTIONS_OF((const md_expression *)run->params),
                    .accumulate = md_accumulator_kernel_for(run->context->cpu),
                    .frame = -1};
  return md_schedule_expression(run, &e->schedule);
}

static const char *input_at(const evaluation *e, const md_instruction *load) {
  int channel = load->number == MD_OWN_CHANNEL ? e->channel : (int)load->number;
  if (e->run->operand_count > 0) return md_operand_at(&e->run->operands[load->input], channel, e->x, e->y);
  return (const char *)md_tile_row(e->in, channel, e->y) +
         (e->x - e->in->rect.x) * md_dtype_size(load->dtype);
}

static void compute_arithmetic(const evaluation *e, const md_instruction *instruction, char *out, int count) {
  md_formula formula = {instruction->op, instruction->count, instruction->common, instruction->dtype};
  md_term terms[MD_MAX_TERMS];
  for (int i = 0; i < instruction->count; i++) {
    int operand = instruction->operands[i];
    const md_value_plan *plan = &e->schedule.values[operand];
    terms[i] = (md_term){e->schedule.rows[operand], plan->scope & MD_OF_COLUMN ? plan->size : 0,
                         e->instructions[operand].dtype, .converted = true};
  }
  md_arithmetic_run(e->run->context->cpu, &formula, out, terms, count);
}

// Writes `count` elements of a value, at most a span.
static void compute(const evaluation *e, const md_task *task, int count) {
  const md_instruction *instruction = &e->instructions[task->value];
  const uint16_t *operands = instruction->operands;
  char *const *rows = e->schedule.rows, *out = rows[task->value];
  if (task->kernel) {
    task->kernel(out, rows[operands[0]], rows[operands[1]], rows[operands[2]], count);
    return;
  }
  const md_arithmetic_kernels *kernels = md_arithmetic_kernels_for(e->run->context->cpu);
  size_t size = (size_t)md_dtype_size(instruction->dtype);
  switch ((md_instruction_kind)instruction->kind) {
  case MD_DO_CONSTANT: memcpy(out, &instruction->number, sizeof instruction->number); break;
  case MD_DO_LOAD: memcpy(out, input_at(e, instruction), size * (size_t)count); break;
  case MD_DO_COLUMN:
    for (int i = 0, x = e->x; i < count; i++) ((int32_t *)out)[i] = x + i;
    break;
  case MD_DO_ROW: *(int32_t *)out = e->y; break;
  case MD_DO_CHANNEL: *(int64_t *)out = e->channel; break;
  case MD_DO_FRAME: *(int64_t *)out = e->frame; break;
  case MD_DO_CAST:
    md_cast_row(instruction->dtype, out, e->instructions[operands[0]].dtype, rows[operands[0]], count);
    break;
  case MD_DO_ARITHMETIC: compute_arithmetic(e, instruction, out, count); break;
  case MD_DO_UNIFORM: kernels->uniform(out, rows[operands[0]], &instruction->number, NULL, count); break;
  case MD_DO_NORMAL: kernels->normal(out, rows[operands[0]], &instruction->number, NULL, count); break;
  }
}

// For the scopes whose values are one element.
static void compute_elements(const evaluation *e, md_scope scope) {
  const md_schedule *s = &e->schedule;
  for (const md_task *task = s->tasks[scope], *end = task + s->task_counts[scope]; task < end; task++) {
    const md_value_plan *plan = &s->values[task->value];
    compute(e, task, 1);
    if (!plan->is_repeated) continue;
    md_wide element;
    memcpy(&element, plan->home, sizeof element);
    md_repeat(plan->home, &element, plan->size, MD_SPAN);
  }
}

static void compute_columns(evaluation *e, md_rect rect) {
  const md_schedule *s = &e->schedule;
  const md_task *first = s->tasks[MD_OF_COLUMN], *end = first + s->task_counts[MD_OF_COLUMN];
  for (int done = 0; done < rect.width && first < end; done += MD_SPAN) {
    e->x = rect.x + done;
    for (const md_task *task = first; task < end; task++) {
      s->rows[task->value] = s->values[task->value].home + (ptrdiff_t)done * s->values[task->value].size;
      compute(e, task, MD_MIN(MD_SPAN, rect.width - done));
    }
  }
}

// Computes `count` pixels from the tile's column `done` on. Whole blocks are read from the inputs and written
// to the output where they lie, and a row that is shorter than a block is copied.
static void compute_span(evaluation *e, const md_tile *out, int done, int count) {
  const md_schedule *s = &e->schedule;
  const md_expression *expression = s->expression;
  bool is_short = count < BLOCK;
  e->x = out->rect.x + done;
  for (const int *value = s->columns; value < s->columns + s->column_count; value++)
    s->rows[*value] = s->values[*value].home + (ptrdiff_t)done * s->values[*value].size;
  for (const int *value = s->loads; value < s->loads + s->load_count; value++) {
    const md_value_plan *plan = &s->values[*value];
    const char *pixels = input_at(e, &e->instructions[*value]);
    s->rows[*value] =
        is_short ? memcpy(plan->home, pixels, (size_t)count * (size_t)plan->size) : (char *)pixels;
  }
  char *targets[MD_MAX_RESULTS];
  ptrdiff_t size = s->values[expression->results[0]].size;
  for (int result = 0; result < expression->result_count; result++) {
    int value = expression->results[result];
    targets[result] = (char *)md_tile_row(out, e->channel + result, e->y) + done * size;
    if (s->values[value].scope == MD_OF_PIXEL && e->instructions[value].kind != MD_DO_LOAD)
      s->rows[value] = is_short ? s->values[value].home : targets[result];
  }

  for (const md_task *task = s->tasks[MD_OF_PIXEL], *end = task + s->task_counts[MD_OF_PIXEL]; task < end;
       task++) {
    if (task->moves) e->accumulate(task->moves, s->rows, 0, MD_MAX(count, BLOCK));
    else compute(e, task, count);
  }
  for (int result = 0; result < expression->result_count; result++) {
    const char *row = s->rows[expression->results[result]];
    if (row != targets[result]) memcpy(targets[result], row, (size_t)(count * size));
  }
}

// The last span moves back to end with the row, so that it too is whole blocks.
static md_status compute_row(evaluation *e, const md_tile *out) {
  int width = out->rect.width, longest = width < BLOCK ? width : MD_MIN(MD_SPAN, width - width % BLOCK);
  compute_elements(e, MD_OF_ROW);
  for (int done = 0; done < width; done += longest) {
    int count = MD_MIN(longest, (int)md_round_up((size_t)(width - done), BLOCK));
    compute_span(e, out, MD_MIN(done, width - count), count);
    e->work += count * e->schedule.expression->count;
    if (e->work < WORK_BETWEEN_POLLS) continue;
    e->work = 0;
    MD_TRY(md_poll(e->run->context));
  }
  return MD_OK;
}

static md_status expression_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  evaluation *e = run->state;
  e->run = run;
  e->in = in;
  for (int channel = 0; channel < run->output.channels; channel += e->schedule.expression->result_count) {
    e->y = out->rect.y;
    if (e->frame != run->frame || e->channel != channel) {
      e->frame = run->frame;
      e->channel = channel;
      compute_elements(e, MD_OF_PLANE);
      compute_columns(e, out->rect);
    }
    for (; e->y < out->rect.y + out->rect.height; e->y++) MD_TRY(compute_row(e, out));
  }
  return MD_OK;
}

const md_step_class md_expression_step = {"arithmetic",
                                          MD_REACH_SOURCE,
                                          .is_formula = true,
                                          .prepare = prepare_expression,
                                          .rows = expression_rows,
                                          .describe = md_describe_expression};
const md_step_class md_value_expression_step = {"arithmetic",
                                                MD_REACH_VALUE,
                                                .prefers_table = true,
                                                .prepare = prepare_expression,
                                                .rows = expression_rows,
                                                .describe = md_describe_expression};
