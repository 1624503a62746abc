#include "runtime/plan/steps/expression/builder.h"

#include "runtime/plan/steps/values/convert.h"

#include <string.h>

_Static_assert(sizeof(md_instruction) == 3 * sizeof(uint64_t), "an instruction has no padding");

void md_builder_begin(md_builder *builder, md_raster raster) {
  builder->raster = raster;
  builder->is_full = false;
  builder->input_count = builder->inlined_count = 0;
  builder->expression =
      (md_expression){.result_count = raster.channels > MD_MAX_RESULTS ? 1 : raster.channels};
  memset(builder->buckets, 0, sizeof builder->buckets);
}

static size_t hash_of(const md_instruction *instruction) {
  uint64_t words[3];
  memcpy(words, instruction, sizeof words);
  return md_random_mix(words[0] * 0x9e3779b97f4a7c15U + words[1] * 0x632be59bd9b4e019U + words[2]);
}

int md_build(md_builder *builder, md_instruction instruction) {
  size_t bucket = hash_of(&instruction) % MD_BUILDER_BUCKETS;
  for (; builder->buckets[bucket]; bucket = (bucket + 1) % MD_BUILDER_BUCKETS) {
    int value = builder->buckets[bucket] - 1;
    if (memcmp(&builder->instructions[value], &instruction, sizeof instruction) == 0) return value;
  }
  if (builder->expression.count == MD_MAX_INSTRUCTIONS) {
    builder->is_full = true;
    return 0;
  }
  int value = builder->expression.count++;
  builder->instructions[value] = instruction;
  builder->buckets[bucket] = (uint16_t)(value + 1);
  return value;
}

int md_build_constant(md_builder *builder, md_dtype dtype, const void *element) {
  md_instruction constant = {MD_DO_CONSTANT, dtype};
  memcpy(&constant.number, element, (size_t)md_dtype_size(dtype));
  return md_build(builder, constant);
}

int md_build_cast(md_builder *builder, int value, md_dtype dtype) {
  if (builder->instructions[value].dtype == dtype) return value;
  return md_build(builder, (md_instruction){MD_DO_CAST, dtype, .count = 1, .operands = {(uint16_t)value}});
}

int md_build_arithmetic(md_builder *builder, const md_formula *formula, const int *operands) {
  md_instruction instruction = {MD_DO_ARITHMETIC, formula->result, formula->op, formula->common,
                                (uint16_t)formula->count};
  for (int i = 0; i < formula->count; i++) {
    bool stays = builder->instructions[operands[i]].kind == MD_DO_CONSTANT;
    instruction.operands[i] =
        (uint16_t)(stays ? operands[i] : md_build_cast(builder, operands[i], md_term_dtype(formula, i)));
  }
  return md_build(builder, instruction);
}

// Along a side of 1 the position is a constant, so that it stays 0 when the expression is later broadcast.
int md_build_position(md_builder *builder, md_instruction_kind kind, int channel) {
  const md_raster *raster = &builder->raster;
  if (kind == MD_DO_COLUMN || kind == MD_DO_ROW) {
    if ((kind == MD_DO_ROW ? raster->height : raster->width) > 1)
      return md_build(builder, (md_instruction){kind, MD_INT32});
    return md_build_constant(builder, MD_INT32, &(int32_t){0});
  }
  if (kind == MD_DO_FRAME ? raster->frames > 1 : channel == MD_OWN_CHANNEL)
    return md_build(builder, (md_instruction){kind, MD_INT64});
  return md_build_constant(builder, MD_INT64, &(int64_t){kind == MD_DO_FRAME ? 0 : channel});
}

// ---- Inputs

static bool have_one_shape(const md_raster *a, const md_raster *b) {
  return a->frames == b->frames && a->channels == b->channels && a->height == b->height &&
         a->width == b->width;
}

// Each look at a settled tensor makes another plan of the same pixels.
static bool is_same_input(const md_plan *a, const md_plan *b) {
  return a == b ||
         (!a->step && !b->step && a->raster.dtype == b->raster.dtype &&
          have_one_shape(&a->raster, &b->raster) && memcmp(&a->pixels, &b->pixels, sizeof a->pixels) == 0);
}

int md_build_load(md_builder *builder, md_plan *plan, int channel) {
  int input = 0;
  while (input < builder->input_count && !is_same_input(builder->inputs[input], plan)) input++;
  if (input == MD_MAX_OPERANDS) builder->is_full = true;
  else if (input == builder->input_count) builder->inputs[builder->input_count++] = plan;
  return md_build(builder, (md_instruction){MD_DO_LOAD, plan->raster.dtype, .input = (uint16_t)input,
                                            .number = plan->raster.channels > 1 ? channel : 0});
}

int md_inline_size(const md_plan *plan) {
  if (md_is_expression(plan)) return ((const md_expression *)plan->params)->count;
  return plan->step == &md_convert_step && *(const md_conversion *)plan->params == MD_CONVERT_CAST;
}

typedef struct copying {
  md_builder *builder;
  const md_plan *plan;
  int channel;
  uint16_t *copies;
} copying;

// Depth first, which leaves out what the channel does not need, and puts a value just before its reader.
static int copy_value(copying *c, int value) {
  if (c->copies[value]) return c->copies[value] - 1;
  md_instruction instruction = MD_INSTRUCTIONS_OF((const md_expression *)c->plan->params)[value];
  for (int i = 0; i < instruction.count; i++)
    instruction.operands[i] = (uint16_t)copy_value(c, instruction.operands[i]);
  int copy;
  if (instruction.kind == MD_DO_LOAD)
    copy = md_build_load(c->builder, c->plan->input ? c->plan->input : c->plan->operands[instruction.input],
                         instruction.number == MD_OWN_CHANNEL ? c->channel : (int)instruction.number);
  else if (instruction.kind == MD_DO_CHANNEL) copy = md_build_position(c->builder, MD_DO_CHANNEL, c->channel);
  else copy = md_build(c->builder, instruction);
  c->copies[value] = (uint16_t)(copy + 1);
  return copy;
}

int md_build_inline(md_builder *builder, const md_plan *plan, int channel) {
  if (!md_is_expression(plan))
    return md_build_cast(builder, md_build_load(builder, plan->input, channel), plan->raster.dtype);
  const md_expression *expression = plan->params;
  md_copies *copies = builder->inlined, *end = copies + builder->inlined_count;
  while (copies < end && copies->plan != plan) copies++;
  builder->inlined_count += copies == end;
  copies->plan = plan;
  // The values of a shared result differ from channel to channel.
  if (copies == end || plan->raster.channels > MD_MAX_RESULTS)
    memset(copies->values, 0, (size_t)expression->count * sizeof *copies->values);
  copying c = {builder, plan, channel, copies->values};
  return copy_value(&c, expression->results[expression->result_count > 1 ? channel : 0]);
}

// ---- The step

// A value takes the lowest register whose value is no longer read.
bool md_choose_slots(const md_expression *expression, const md_instruction *instructions, uint16_t *slots) {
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

bool md_builder_fits(const md_builder *builder) {
  uint16_t slots[MD_MAX_INSTRUCTIONS];
  return !builder->is_full && (builder->expression.count <= MD_DEVICE_SLOTS ||
                               md_choose_slots(&builder->expression, builder->instructions, slots));
}

static bool is_costly(const md_instruction *instruction) {
  md_arithmetic op = instruction->op;
  bool is_function = op >= MD_OP_EXP && op <= MD_OP_ERF;
  bool divides_whole = op >= MD_OP_FLOOR_DIVIDE && op <= MD_OP_FMOD;
  return instruction->kind == MD_DO_ARITHMETIC &&
         (is_function || divides_whole || op == MD_OP_POW || op == MD_OP_ATAN2);
}

bool md_is_better_looked_up(const md_plan *plan) {
  if (plan->step != &md_value_expression_step || plan->input->raster.dtype != MD_UINT8) return false;
  const md_expression *expression = plan->params;
  for (int value = 0; value < expression->count; value++)
    if (is_costly(&MD_INSTRUCTIONS_OF(expression)[value])) return true;
  return false;
}

bool md_maps_values(const md_builder *builder) {
  if (builder->input_count != 1 || !have_one_shape(&builder->inputs[0]->raster, &builder->raster))
    return false;
  bool shares_result = builder->raster.channels > MD_MAX_RESULTS;
  uint8_t channels[MD_MAX_INSTRUCTIONS]; // a bit for each that a value depends on
  for (int value = 0; value < builder->expression.count; value++) {
    const md_instruction *instruction = &builder->instructions[value];
    if (instruction->kind >= MD_DO_COLUMN && instruction->kind <= MD_DO_FRAME) return false;
    bool loads = instruction->kind == MD_DO_LOAD;
    if (loads && shares_result && instruction->number != MD_OWN_CHANNEL) return false;
    channels[value] = loads && !shares_result ? (uint8_t)(1 << instruction->number) : 0;
    for (int i = 0; i < instruction->count; i++) channels[value] |= channels[instruction->operands[i]];
  }
  for (int result = 0; result < builder->expression.result_count; result++)
    if (channels[builder->expression.results[result]] & ~(1 << result)) return false;
  return true;
}

// Of a builder that maps values.
static bool only_casts(const md_builder *builder) {
  for (int result = 0; result < builder->expression.result_count; result++) {
    const md_instruction *last = &builder->instructions[builder->expression.results[result]];
    if (last->kind != MD_DO_CAST || builder->instructions[last->operands[0]].kind != MD_DO_LOAD) return false;
  }
  return true;
}

void md_add_expression(md_chain *chain, const md_builder *builder) {
  bool has_main_input = md_maps_values(builder);
  if (has_main_input) {
    chain->plan = md_plan_retain(builder->inputs[0]);
    chain->raster = chain->plan->raster;
  }
  if (has_main_input && chain->raster.dtype == MD_UINT8 && only_casts(builder)) {
    md_add_convert(chain, builder->raster.dtype, MD_CONVERT_CAST); // which is faster than a lookup table
    return;
  }
  for (int i = 0; i < builder->input_count && !has_main_input; i++)
    md_chain_operand_plan(chain, builder->inputs[i]);
  md_expression expression = builder->expression;
  md_chain_add_with_tail(chain, has_main_input ? &md_value_expression_step : &md_expression_step,
                         builder->raster, &expression, sizeof expression, builder->instructions,
                         (size_t)expression.count * sizeof(md_instruction));
}
