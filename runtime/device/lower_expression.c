// An expression step as a pass: its own program, with a register for each value.
#include "runtime/device/lowering.h"
#include "runtime/plan/steps/expression/builder.h"
#include "runtime/plan/steps/values/convert.h"

_Static_assert(MD_PASS_OPERANDS == MD_MAX_OPERANDS && MD_PASS_PLANES == MD_MAX_RESULTS,
               "a pass holds any expression");

static void lower_program(md_lowering *lowering, md_link *link, const md_expression *expression) {
  md_program *program = lowering->program;
  md_pass *pass = md_open_pass(lowering, link, MD_HEAD_EXPRESSION);
  pass->planes = link->run.output.channels;
  pass->params.expression.has_main_input = link->step->reach == MD_REACH_VALUE;
  pass->params.expression.program_at = md_program_constant(
      program, expression, sizeof *expression + (size_t)expression->count * sizeof(md_instruction));
  if (program->status != MD_OK) return;
  uint16_t slots[MD_MAX_INSTRUCTIONS];
  md_choose_slots(expression, MD_INSTRUCTIONS_OF(expression), slots);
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
    {&md_expression_step, NULL, lower_expression},
    {&md_value_expression_step, NULL, lower_expression},
    {0},
};
