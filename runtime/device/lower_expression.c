// An expression step as a pass: its own program, with a register for each value.
#include "runtime/device/lowering.h"
#include "runtime/plan/steps/expression/expression.h"
#include "runtime/plan/steps/values/convert.h"

_Static_assert(MD_PASS_OPERANDS == MD_MAX_OPERANDS && MD_PASS_PLANES == MD_MAX_RESULTS,
               "a pass holds any expression");

// A value takes the lowest register whose value is no longer read. Fails if there are too few.
static bool choose_slots(const md_expression *expression, uint16_t *slots) {
  const md_instruction *instructions = MD_INSTRUCTIONS_OF(expression);
  int last_readers[MD_MAX_INSTRUCTIONS] = {0}, taken_until[MD_DEVICE_SLOTS] = {0};
  for (int value = 0; value < expression->count; value++)
    for (int i = 0; i < instructions[value].count; i++) last_readers[instructions[value].operands[i]] = value;
  for (int result = 0; result < expression->result_count; result++)
    last_readers[expression->results[result]] = expression->count;
  for (int value = 0; value < expression->count; value++) {
    slots[value] = 0;
    if (instructions[value].kind == MD_DO_CONSTANT) continue;
    while (slots[value] < MD_DEVICE_SLOTS && taken_until[slots[value]] > value) slots[value]++;
    if (slots[value] == MD_DEVICE_SLOTS) return false;
    taken_until[slots[value]] = last_readers[value];
  }
  return true;
}

static bool accepts_expression(const md_plan *plan) {
  uint16_t slots[MD_MAX_INSTRUCTIONS];
  return choose_slots(plan->params, slots);
}

static void lower_program(md_lowering *lowering, md_link *link, const md_expression *expression) {
  md_program *program = lowering->program;
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_EXPRESSION);
  pass->planes = link->run.output.channels;
  pass->params.expression.has_main_input = link->step->reach == MD_REACH_VALUE;
  pass->params.expression.program_at = md_program_constant(
      program, expression, sizeof *expression + (size_t)expression->count * sizeof(md_instruction));
  if (program->status != MD_OK) return;
  uint16_t slots[MD_MAX_INSTRUCTIONS];
  choose_slots(expression, slots);
  md_instruction *copies =
      (md_instruction *)(program->constants + pass->params.expression.program_at + sizeof *expression);
  for (int value = 0; value < expression->count; value++) copies[value].slot = slots[value];
}

static void lower_expression(md_lowering *lowering, md_link *link) {
  lower_program(lowering, link, link->run.params);
}

static bool is_cast(const md_plan *plan) { return *(const md_conversion *)plan->params == MD_CONVERT_CAST; }

static void lower_cast(md_lowering *lowering, md_link *link) {
  struct {
    md_expression expression;
    md_instruction instructions[2];
  } cast = {{.count = 2, .result_count = 1, .results = {1}},
            {{MD_DO_LOAD, link->run.input.dtype, .number = MD_OWN_CHANNEL},
             {MD_DO_CAST, link->run.output.dtype, .count = 1}}};
  lower_program(lowering, link, (const md_expression *)&cast);
}

const md_step_lowering md_expression_lowerings[] = {
    {&md_convert_step, is_cast, lower_cast}, // those that are no pointwise operation of a pass
    {&md_expression_step, accepts_expression, lower_expression},
    {&md_value_expression_step, accepts_expression, lower_expression},
    {0},
};
