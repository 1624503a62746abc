// Parameters, declared once. A declaration drives the checks, the Lua binding, help() and the reference page.
#ifndef MD_OPS_PARAMETER_H
#define MD_OPS_PARAMETER_H

#include "runtime/core/tensor.h"

#define MD_MAX_PARAMETERS 12

typedef enum md_parameter_kind {
  MD_ARG_BOOLEAN,
  MD_ARG_INTEGER,
  MD_ARG_NUMBER,   // finite
  MD_ARG_CHOICE,   // one of `choices`, in any letter case; its position is the value
  MD_ARG_INTEGERS, // a list, or one number that stands for a list of one
  MD_ARG_NUMBERS,
  MD_ARG_POINTS, // a list of {x, y}, flattened
  MD_ARG_TENSOR,
  MD_ARG_TEXT,
  MD_ARG_VALUE, // for tensor methods: any Lua value, whose place on the stack is the argument
} md_parameter_kind;

typedef enum md_presence {
  MD_REQUIRED,
  MD_OPTIONAL,  // None unless it is given
  MD_DEFAULTED, // `fallback` unless it is given
  MD_NULLABLE,  // the same, and `false` stands for None
} md_presence;

#define MD_LENGTH(count) (1U << (count))

typedef struct md_parameter {
  const char *name;
  md_parameter_kind kind;
  const char *doc; // a phrase that starts in lower case and has no full stop
  md_presence presence;
  double fallback; // a list's default is a list of this one number
  const char *const *choices;
  // Every number lies in [lowest, highest], unless both are 0. Integers always fit an int32.
  double lowest;
  double highest;
  bool positive; // every number is above 0
  unsigned
      lengths; // MD_LENGTH of each count that a list may have (of points, for those); 0 for any count above 0
} md_parameter;

// The value of a parameter in one call, checked against its declaration. All in it is borrowed.
typedef struct md_argument {
  bool present;  // false for None
  bool is_list;  // it was written as a list
  int integer;   // also a boolean, or a choice
  double number; // of a list, the first
  int count;     // of `numbers`, or of the bytes of `text`
  const double *numbers;
  const md_tensor *tensor;
  const char *text;
} md_argument;

// The element `i` of a list. A list of one number is broadcast.
static inline double md_argument_at(const md_argument *list, int i) {
  return list->numbers[list->count > 1 ? i : 0];
}

#endif
