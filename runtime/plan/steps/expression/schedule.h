// How the CPU runs an expression over a region: how often each value is computed, by what, and where it is
// kept.
#ifndef MD_PLAN_STEPS_EXPRESSION_SCHEDULE_H
#define MD_PLAN_STEPS_EXPRESSION_SCHEDULE_H

#include "runtime/kernels/accumulator/accumulator.h"
#include "runtime/kernels/arithmetic/arithmetic.h"
#include "runtime/plan/steps/expression/expression.h"

// How many pixels of a row are computed at a time. Their values stay in the first-level cache.
#define MD_SPAN (6 * MD_ACCUMULATOR_BLOCK)

// What a value changes with, as bits. A value of the plane is one element, computed once for a frame or a
// shared result's channel; so is that of a row, for each row. That of a column is a whole row of elements,
// computed once.
typedef enum md_scope { MD_OF_PLANE, MD_OF_COLUMN, MD_OF_ROW, MD_OF_PIXEL, MD_SCOPE_COUNT } md_scope;

// One instruction, or else a list of the accumulator's moves.
typedef struct md_task {
  int value;
  const md_move *moves;
  md_arithmetic_kernel *kernel; // NULL where the instruction has none
} md_task;

typedef struct md_value_plan {
  md_scope scope;
  int size;         // of an element
  int last_reader;  // among the values of a pixel, or MD_MAX_INSTRUCTIONS for a result
  int readers;      // among those
  bool is_repeated; // it is one element, which a kernel wants as a span of copies
  bool is_stored;   // it does not only pass through the accumulator
  char *home;       // its own memory
} md_value_plan;

typedef struct md_schedule {
  const md_expression *expression;
  md_value_plan *values;
  char **rows; // where each value is now: at home, or in an input or the output
  md_task *tasks[MD_SCOPE_COUNT];
  int task_counts[MD_SCOPE_COUNT];
  int *columns; // the values of a column that a pixel or a result reads
  int column_count;
  int *loads; // the values of a pixel that come from an input; they have no task
  int load_count;
} md_schedule;

// The schedule lies in the run's scratch.
md_status md_schedule_expression(md_step_run *run, md_schedule *schedule);

#endif
