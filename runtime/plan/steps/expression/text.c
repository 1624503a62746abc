// An expression as md.explain shows it: a formula for each result, and before them one for each shared value.
#include "runtime/kernels/arithmetic/pixel.h"
#include "runtime/plan/steps/expression/expression.h"

#include <stdarg.h>
#include <stdio.h>

// clang-format off
static const char *const names[MD_OP_COUNT] = {
    "+", "-", "*", "^", "minimum", "maximum", "clamp", "where", "neg", "abs", "sign", "square", "floor", "ceil",
    "round", "trunc", "frac", "//", "trunc_divide", "%", "fmod", "&", "|", "~", "bitwise_not", "<<", ">>", "/",
    "lerp", "atan2", "hypot", "sqrt", "rsqrt", "reciprocal", "exp", "expm1", "log", "log2", "log10", "log1p", "sin",
    "cos", "tan", "asin", "acos", "atan", "tanh", "sigmoid", "erf", "deg2rad", "rad2deg", "==", "~=", "<", "<=", ">",
    ">=", "logical_and", "logical_or", "logical_xor", "logical_not", "isnan", "isinf", "isfinite",
};
// clang-format on

typedef struct printer {
  const md_instruction *instructions;
  char *text;
  size_t room;
  int names[MD_MAX_INSTRUCTIONS]; // the number of a shared value that has been shown, or 0
} printer;

MD_PRINTF(2) static void print(printer *p, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t length = (size_t)vsnprintf(p->text, p->room, format, arguments);
  va_end(arguments);
  if (length >= p->room) length = p->room - 1;
  p->text += length;
  p->room -= length;
}

static void print_leaf(printer *p, const md_instruction *instruction) {
  if (instruction->kind == MD_DO_CONSTANT) {
    double number;
    md_cast_row(MD_FLOAT64, &number, instruction->dtype, &instruction->number, 1);
    print(p, "%g", number);
  } else if (instruction->kind == MD_DO_LOAD) {
    print(p, "input%d", instruction->input + 1);
    if (instruction->number != MD_OWN_CHANNEL) print(p, "[%d]", (int)instruction->number + 1);
  } else if (instruction->kind <= MD_DO_ROW) {
    print(p, "%s", instruction->kind == MD_DO_COLUMN ? "x" : "y");
  } else {
    print(p, "%s", instruction->kind == MD_DO_CHANNEL ? "channel" : "frame");
  }
}

static void print_value(printer *p, int value, bool needs_brackets) {
  const md_instruction *instruction = &p->instructions[value];
  const char *name =
      instruction->kind == MD_DO_CAST ? md_dtype_names[instruction->dtype] : names[instruction->op];
  if (p->names[value]) {
    print(p, "v%d", p->names[value]);
  } else if (instruction->count == 0) {
    print_leaf(p, instruction);
  } else if (instruction->kind >= MD_DO_UNIFORM) {
    print(p, "%s()", instruction->kind == MD_DO_UNIFORM ? "rand" : "randn");
  } else {
    bool is_operator = name[0] < 'a' || name[0] > 'z';
    print(p, "%s%s", is_operator ? "" : name, is_operator && !needs_brackets ? "" : "(");
    for (int i = 0; i < instruction->count; i++) {
      if (i > 0) print(p, "%s%s ", is_operator ? " " : ",", is_operator ? name : "");
      print_value(p, instruction->operands[i], is_operator);
    }
    if (!is_operator || needs_brackets) print(p, ")");
  }
}

void md_describe_expression(const void *params, char *text, size_t size) {
  const md_expression *expression = params;
  printer p = {MD_INSTRUCTIONS_OF(expression), text, size};
  int readers[MD_MAX_INSTRUCTIONS] = {0}, operations = 0, shown = 0;
  for (int result = 0; result < expression->result_count; result++) readers[expression->results[result]]++;
  for (int value = expression->count - 1; value >= 0; value--) {
    const md_instruction *instruction = &p.instructions[value];
    operations += instruction->count > 0;
    for (int i = 0; i < instruction->count && readers[value] && instruction->kind < MD_DO_UNIFORM; i++)
      readers[instruction->operands[i]]++;
  }
  print(&p, "%d operation%s", operations, operations == 1 ? "" : "s");
  for (int value = 0; value < expression->count; value++) {
    if (readers[value] < 2 || p.instructions[value].count == 0) continue;
    print(&p, "\nv%d = ", ++shown);
    print_value(&p, value, false);
    p.names[value] = shown;
  }
  for (int result = 0; result < expression->result_count; result++) {
    if (expression->result_count > 1) print(&p, "\nresult[%d] = ", result + 1);
    else print(&p, "\nresult = ");
    print_value(&p, expression->results[result], false);
  }
}
