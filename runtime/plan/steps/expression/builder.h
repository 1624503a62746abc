// Writes the program of an expression step. A value is the index of the instruction that makes it. Asking
// twice for the same instruction gives the same value, which is how shared subexpressions are computed once.
#ifndef MD_PLAN_STEPS_EXPRESSION_BUILDER_H
#define MD_PLAN_STEPS_EXPRESSION_BUILDER_H

#include "runtime/kernels/arithmetic/arithmetic.h"
#include "runtime/plan/steps/expression/expression.h"

#define MD_BUILDER_BUCKETS 1024

// What has been copied of another expression, which its other channels then share.
typedef struct md_copies {
  const md_plan *plan;
  uint16_t values[MD_MAX_INSTRUCTIONS]; // each value's copy plus 1
} md_copies;

typedef struct md_builder {
  md_raster raster; // of the result
  bool is_full;     // it ran out of instructions or inputs, and its values mean nothing
  int input_count;
  md_plan *inputs[MD_MAX_OPERANDS]; // borrowed
  md_expression expression;
  md_instruction instructions[MD_MAX_INSTRUCTIONS];
  uint16_t buckets[MD_BUILDER_BUCKETS]; // a hash table of values plus 1
  int inlined_count;
  md_copies inlined[MD_MAX_RESULTS];
} md_builder;

// The caller then sets each of `expression.results`.
void md_builder_begin(md_builder *builder, md_raster raster);
// The channel that a result stands for.
static inline int md_result_channel(const md_builder *builder, int result) {
  return builder->raster.channels > MD_MAX_RESULTS ? MD_OWN_CHANNEL : result;
}

int md_build(md_builder *builder, md_instruction instruction);
int md_build_constant(md_builder *builder, md_dtype dtype, const void *element);
int md_build_cast(md_builder *builder, int value, md_dtype dtype);
// Casts those of the operands that are not constants.
int md_build_arithmetic(md_builder *builder, const md_formula *formula, const int *operands);
// `kind` is one of the four positions.
int md_build_position(md_builder *builder, md_instruction_kind kind, int channel);

// Both give a channel of `plan`, which broadcasts to the result: as an input, or by a copy of its
// instructions.
// One builder inlines at most MD_MAX_RESULTS plans.
int md_build_load(md_builder *builder, md_plan *plan, int channel);
int md_build_inline(md_builder *builder, const md_plan *plan, int channel);
// How many instructions `plan`'s last step has, or 0 if md_build_inline does not take it.
int md_inline_size(const md_plan *plan);

// Gives each value one of MD_DEVICE_SLOTS registers. Fails if they are too few, as they are for no step.
bool md_choose_slots(const md_expression *expression, const md_instruction *instructions, uint16_t *slots);
// Whether the program can be a step: it has all its instructions and inputs, and a GPU has the registers. Any
// plan may yet be moved to one.
bool md_builder_fits(const md_builder *builder);

// Whether each value of the result depends on nothing but the same value of the one input.
bool md_maps_values(const md_builder *builder);
// Whether `plan`'s last step is a formula of one uint8 value that takes longer than its lookup table.
bool md_is_better_looked_up(const md_plan *plan);

// Adds the step to a chain that has no plan yet. The program fits.
void md_add_expression(md_chain *chain, const md_builder *builder);

#endif
