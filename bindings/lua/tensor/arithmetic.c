// Operators, and the methods that work element by element.
#include "bindings/lua/tensor/families.h"
#include "runtime/core/numbers.h"
#include "runtime/geometry/follow.h"
#include "runtime/math/matmul.h"
#include "runtime/math/reduce.h"

#define OTHER                                                                                                \
  { "other", MD_ARG_VALUE, "a tensor, nested lists or a number" }

static const md_parameter other[] = {OTHER, {0}};
static const md_parameter scaled_other[] = {
    OTHER, {"alpha", MD_ARG_VALUE, "a factor for `other`", MD_OPTIONAL}, {0}};
static const md_parameter bounds[] = {{"min", MD_ARG_VALUE, "the lower bound", MD_OPTIONAL},
                                      {"max", MD_ARG_VALUE, "the upper bound", MD_OPTIONAL},
                                      {0}};
static const md_parameter closeness[] = {
    OTHER,
    {"rtol", MD_ARG_NUMBER, "the relative tolerance", MD_DEFAULTED, 1e-5},
    {"atol", MD_ARG_NUMBER, "the absolute tolerance", MD_DEFAULTED, 1e-8},
    {0}};
static const char *const rounding_modes[] = {"floor", "trunc", NULL};

static md_operand self_of(const md_call *call) { return md_tensor_operand(call->self); }
static md_operand given(const md_call *call, int slot) {
  return md_call_operand(call, call->given[slot].integer);
}

// These push their result.
static md_operand of_one(const md_call *call, md_arithmetic op, md_operand a) {
  return md_tensor_operand(md_call_compute(call, op, 1, &a));
}

static md_operand of_two(const md_call *call, md_arithmetic op, md_operand a, md_operand b) {
  return md_tensor_operand(md_call_compute(call, op, 2, (md_operand[]){a, b}));
}

static int of_three(const md_call *call, md_arithmetic op, md_operand a, md_operand b, md_operand c) {
  md_call_compute(call, op, 3, (md_operand[]){a, b, c});
  return 1;
}

static int unary(const md_call *call) {
  of_one(call, (md_arithmetic)call->variant, self_of(call));
  return 1;
}

static int binary(const md_call *call) {
  of_two(call, (md_arithmetic)call->variant, self_of(call), given(call, 0));
  return 1;
}

static int add_scaled(const md_call *call) {
  md_operand term = given(call, 0);
  if (call->given[1].present) term = of_two(call, MD_OP_MUL, term, given(call, 1));
  of_two(call, (md_arithmetic)call->variant, self_of(call), term);
  return 1;
}

static int divide(const md_call *call) {
  const md_argument *mode = &call->given[1];
  md_arithmetic op = !mode->present       ? MD_OP_DIV
                     : mode->integer == 0 ? MD_OP_FLOOR_DIVIDE
                                          : MD_OP_TRUNC_DIVIDE;
  of_two(call, op, self_of(call), given(call, 0));
  return 1;
}

static int clamp(const md_call *call) {
  bool has_min = call->given[0].present, has_max = call->given[1].present;
  if (!has_min && !has_max) md_lua_error(call->L, "%s: give min, max or both", call->who);
  if (has_min && has_max) return of_three(call, MD_OP_CLAMP, self_of(call), given(call, 0), given(call, 1));
  of_two(call, has_min ? MD_OP_MAXIMUM : MD_OP_MINIMUM, self_of(call), given(call, has_max));
  return 1;
}

static int lerp(const md_call *call) {
  return of_three(call, MD_OP_LERP, self_of(call), given(call, 0), given(call, 1));
}

static int where(const md_call *call) {
  if (call->self) return of_three(call, MD_OP_WHERE, given(call, 0), self_of(call), given(call, 1));
  return of_three(call, MD_OP_WHERE, given(call, 0), given(call, 1), given(call, 2));
}

static int masked_fill(const md_call *call) {
  const md_tensor *value = md_call_tensor(call, call->given[1].integer, call->self->dtype);
  md_tensor *cast = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_cast(call->context, value, call->self->dtype, cast));
  return of_three(call, MD_OP_WHERE, given(call, 0), md_tensor_operand(cast), self_of(call));
}

static int nan_to_num(const md_call *call) {
  const md_dtype_facts *facts = &md_dtypes[call->self->dtype];
  md_operand result = md_tensor_operand(md_call_push_copy(call, call->self));
  if (!facts->is_float) return 1;
  md_operand found[] = {of_one(call, MD_OP_ISNAN, result),
                        of_two(call, MD_OP_EQ, result, md_real_operand(INFINITY)),
                        of_two(call, MD_OP_EQ, result, md_real_operand(-INFINITY))};
  double defaults[] = {0, facts->highest, facts->lowest};
  for (int i = 0; i < 3; i++) {
    of_three(call, MD_OP_WHERE, found[i],
             md_real_operand(call->given[i].present ? call->given[i].number : defaults[i]), result);
    result = md_tensor_operand(md_lua_to_tensor(call->L, -1));
  }
  return 1;
}

// Pushes whether all elements of the bool tensor on top of the stack are true.
static int all_true(const md_call *call) {
  bool all;
  MD_CALL_TRY(call, md_all_nonzero(call->context, md_lua_to_tensor(call->L, -1), &all));
  lua_pushboolean(call->L, all);
  return 1;
}

// isclose, or allclose if `variant` is set. It computes in float64, so that unsigned differences cannot wrap.
static int is_close(const md_call *call) {
  md_operand sides[] = {self_of(call),
                        md_tensor_operand(md_call_tensor(call, call->given[0].integer, MD_FLOAT64))};
  for (int i = 0; i < 2; i++) {
    md_tensor *wide = md_lua_new_tensor(call->L);
    MD_CALL_TRY(call, md_cast(call->context, sides[i].tensor, MD_FLOAT64, wide));
    sides[i] = md_tensor_operand(wide);
  }
  md_operand distance = of_one(call, MD_OP_ABS, of_two(call, MD_OP_SUB, sides[0], sides[1]));
  md_operand share =
      of_two(call, MD_OP_MUL, of_one(call, MD_OP_ABS, sides[1]), md_real_operand(call->given[1].number));
  md_operand near = of_two(call, MD_OP_LE, distance,
                           of_two(call, MD_OP_ADD, share, md_real_operand(call->given[2].number)));
  near = of_two(call, MD_OP_AND, near, of_one(call, MD_OP_ISFINITE, distance));
  of_two(call, MD_OP_OR, near, of_two(call, MD_OP_EQ, sides[0], sides[1]));
  return call->variant ? all_true(call) : 1;
}

static int equal(const md_call *call) {
  const md_tensor *self = call->self, *second = md_call_tensor(call, call->given[0].integer, MD_DTYPE_COUNT);
  bool same_shape = self->ndim == second->ndim;
  for (int i = 0; i < self->ndim && same_shape; i++) same_shape = self->shape[i] == second->shape[i];
  lua_pushboolean(call->L, false);
  if (!same_shape) return 1;
  of_two(call, MD_OP_EQ, self_of(call), md_tensor_operand(second));
  return all_true(call);
}

// matmul, or dot if `variant` is set.
static int matmul(const md_call *call) {
  const md_tensor *right = md_call_tensor(call, call->given[0].integer, MD_DTYPE_COUNT);
  if (call->variant && (call->self->ndim != 1 || right->ndim != 1))
    md_lua_error(call->L, "dot: takes two vectors, got %s and %s", md_tensor_text(call->self).text,
                 md_tensor_text(right).text);
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_matmul(call->context, call->self, right, out));
  md_follow_product(out, call->self, right);
  if (call->variant) md_call_push_item(call, out);
  return 1;
}

#define UNARY(name, op, summary)                                                                             \
  { name, unary, op, NULL, summary, NULL, MD_METHOD_IN_PLACE }
#define BINARY(name, op, summary)                                                                            \
  { name, binary, op, other, summary, NULL, MD_METHOD_IN_PLACE }

// clang-format off
static const md_method methods[] = {
    {"add", add_scaled, MD_OP_ADD, scaled_other, "Adds, as `+` does. Integers wrap around.", NULL, MD_METHOD_IN_PLACE},
    {"sub", add_scaled, MD_OP_SUB, scaled_other, "Subtracts, as `-` does. Integers wrap around.", NULL, MD_METHOD_IN_PLACE},
    BINARY("mul", MD_OP_MUL, "Multiplies, as `*` does. Integers wrap around."),
    {"div", divide, MD_OP_DIV,
     MD_PARAMETERS(OTHER, {"rounding_mode", MD_ARG_CHOICE, "rounds the quotient, and keeps integers", MD_OPTIONAL, .choices = rounding_modes}),
     "Divides, as `/` does. Integers give float32.", NULL, MD_METHOD_IN_PLACE},
    BINARY("floor_divide", MD_OP_FLOOR_DIVIDE, "Divides and rounds down, as `//` does."),
    BINARY("remainder", MD_OP_REMAINDER, "The remainder with the divisor's sign, as `%` gives it."),
    BINARY("fmod", MD_OP_FMOD, "The remainder with the dividend's sign."),
    BINARY("pow", MD_OP_POW, "Raises to a power, as `^` does."),
    BINARY("minimum", MD_OP_MINIMUM, "The lesser of each pair of elements."),
    BINARY("maximum", MD_OP_MAXIMUM, "The greater of each pair of elements."),
    BINARY("atan2", MD_OP_ATAN2, "The angle of the point (other, self), in radians."),
    BINARY("hypot", MD_OP_HYPOT, "The length of the vector (self, other)."),
    BINARY("eq", MD_OP_EQ, "Which elements equal `other`."),
    BINARY("ne", MD_OP_NE, "Which elements differ from `other`."),
    BINARY("lt", MD_OP_LT, "Which elements are less than `other`."),
    BINARY("le", MD_OP_LE, "Which elements are at most `other`."),
    BINARY("gt", MD_OP_GT, "Which elements are greater than `other`."),
    BINARY("ge", MD_OP_GE, "Which elements are at least `other`."),
    BINARY("logical_and", MD_OP_AND, "Where both are other than 0."),
    BINARY("logical_or", MD_OP_OR, "Where either is other than 0."),
    BINARY("logical_xor", MD_OP_XOR, "Where just one is other than 0."),
    UNARY("logical_not", MD_OP_NOT, "Which elements are 0."),
    BINARY("bitwise_and", MD_OP_BIT_AND, "The `&` of integers or bools."),
    BINARY("bitwise_or", MD_OP_BIT_OR, "The `|` of integers or bools."),
    BINARY("bitwise_xor", MD_OP_BIT_XOR, "The `~` between integers or bools."),
    UNARY("bitwise_not", MD_OP_BIT_NOT, "Inverts integers or bools, as `~t` does."),
    BINARY("bitwise_left_shift", MD_OP_SHIFT_LEFT, "The `<<` of integers."),
    BINARY("bitwise_right_shift", MD_OP_SHIFT_RIGHT, "The `>>` of integers, which keeps the sign."),
    UNARY("neg", MD_OP_NEG, "Negates, as `-t` does."),
    UNARY("abs", MD_OP_ABS, "The absolute values."),
    UNARY("sign", MD_OP_SIGN, "The signs: -1, 0 or 1."),
    UNARY("square", MD_OP_SQUARE, "The squares."),
    UNARY("floor", MD_OP_FLOOR, "Rounds down."),
    UNARY("ceil", MD_OP_CEIL, "Rounds up."),
    UNARY("round", MD_OP_ROUND, "Rounds to the nearest whole number, and halves to the even one."),
    UNARY("trunc", MD_OP_TRUNC, "Rounds towards 0."),
    UNARY("frac", MD_OP_FRAC, "The fractional parts."),
    UNARY("sqrt", MD_OP_SQRT, "The square roots."),
    UNARY("rsqrt", MD_OP_RSQRT, "One over the square roots."),
    UNARY("reciprocal", MD_OP_RECIPROCAL, "One over each element."),
    UNARY("exp", MD_OP_EXP, "The exponentials."),
    UNARY("expm1", MD_OP_EXPM1, "The exponentials, less 1."),
    UNARY("log", MD_OP_LOG, "The natural logarithms."),
    UNARY("log2", MD_OP_LOG2, "The logarithms to base 2."),
    UNARY("log10", MD_OP_LOG10, "The logarithms to base 10."),
    UNARY("log1p", MD_OP_LOG1P, "The natural logarithm of 1 plus each element."),
    UNARY("sin", MD_OP_SIN, "The sines of radians."),
    UNARY("cos", MD_OP_COS, "The cosines of radians."),
    UNARY("tan", MD_OP_TAN, "The tangents of radians."),
    UNARY("asin", MD_OP_ASIN, "The arc sines."),
    UNARY("acos", MD_OP_ACOS, "The arc cosines."),
    UNARY("atan", MD_OP_ATAN, "The arc tangents."),
    UNARY("tanh", MD_OP_TANH, "The hyperbolic tangents."),
    UNARY("sigmoid", MD_OP_SIGMOID, "The logistic function."),
    UNARY("erf", MD_OP_ERF, "The error function."),
    UNARY("deg2rad", MD_OP_DEG2RAD, "Degrees as radians."),
    UNARY("rad2deg", MD_OP_RAD2DEG, "Radians as degrees."),
    {"isnan", unary, MD_OP_ISNAN, NULL, "Which elements are NaN."},
    {"isinf", unary, MD_OP_ISINF, NULL, "Which elements are infinite."},
    {"isfinite", unary, MD_OP_ISFINITE, NULL, "Which elements are neither infinite nor NaN."},
    {"clamp", clamp, 0, bounds, "Keeps the elements between two bounds.", "image:clamp(16, 235)", MD_METHOD_IN_PLACE},
    {"clip", clamp, 0, bounds, "Another name for `clamp`.", "image:clip(16, 235)", MD_METHOD_IN_PLACE},
    BINARY("clamp_min", MD_OP_MAXIMUM, "Raises the elements to a lower bound."),
    BINARY("clamp_max", MD_OP_MINIMUM, "Lowers the elements to an upper bound."),
    {"lerp", lerp, MD_OP_LERP, MD_PARAMETERS(OTHER, {"weight", MD_ARG_VALUE, "0 for `self`, 1 for `other`"}),
     "Blends linearly with `other`.", "image:lerp(255, 0.25)", MD_METHOD_IN_PLACE},
    {"where", where, 0, MD_PARAMETERS({"condition", MD_ARG_VALUE, "bools"}, OTHER),
     "The elements where `condition` holds, and `other` elsewhere.", "image:where(image:gt(100), 0)"},
    {"where", where, 0,
     MD_PARAMETERS({"condition", MD_ARG_VALUE, "bools"}, {"input", MD_ARG_VALUE, "a tensor, nested lists or a number"}, OTHER),
     "Takes `input` where `condition` holds, and `other` elsewhere.", "md.where(image:gt(100), image, 0)", MD_METHOD_FUNCTION},
    {"masked_fill", masked_fill, 0, MD_PARAMETERS({"mask", MD_ARG_VALUE, "bools"}, {"value", MD_ARG_VALUE, "a number that fits the dtype"}),
     "Puts `value` where `mask` holds.", "image:masked_fill(image:gt(200), 255)", MD_METHOD_IN_PLACE},
    {"nan_to_num", nan_to_num, 0,
     MD_PARAMETERS({"nan", MD_ARG_NUMBER, "stands for NaN", MD_DEFAULTED},
                   {"posinf", MD_ARG_NUMBER, "stands for infinity, by default the greatest finite value", MD_OPTIONAL},
                   {"neginf", MD_ARG_NUMBER, "stands for minus infinity, by default the least", MD_OPTIONAL}),
     "Replaces NaN and infinities.", NULL, MD_METHOD_IN_PLACE},
    {"isclose", is_close, false, closeness, "Which elements are within `atol + rtol * |other|` of `other`."},
    {"allclose", is_close, true, closeness, "Whether all elements are close to `other`.", .returns = "boolean"},
    {"equal", equal, 0, other, "Whether the shapes and all elements are equal.", "image:equal(image:clone())", .returns = "boolean"},
    {"matmul", matmul, false, other, "The matrix product. Leading dimensions broadcast.",
     "md.tensor { 0.299, 0.587, 0.114 }:matmul(image:flatten(2))"},
    {"mm", matmul, false, other, "Another name for `matmul`.", "boxes:mm(boxes:t())"},
    {"dot", matmul, true, other, "The dot product of two vectors.", "boxes[1]:dot { -1, 0, 1, 0 }", .returns = "number"},
    {0},
};
// clang-format on

// ---- Operators

static const struct {
  const char *event;
  const char *sign;
  md_arithmetic op;
} operators[] = {
    {"__add", "+", MD_OP_ADD},
    {"__sub", "-", MD_OP_SUB},
    {"__mul", "*", MD_OP_MUL},
    {"__div", "/", MD_OP_DIV},
    {"__idiv", "//", MD_OP_FLOOR_DIVIDE},
    {"__mod", "%", MD_OP_REMAINDER},
    {"__pow", "^", MD_OP_POW},
    {"__unm", "-", MD_OP_NEG},
    {"__band", "&", MD_OP_BIT_AND},
    {"__bor", "|", MD_OP_BIT_OR},
    {"__bxor", "~", MD_OP_BIT_XOR},
    {"__bnot", "~", MD_OP_BIT_NOT},
    {"__shl", "<<", MD_OP_SHIFT_LEFT},
    {"__shr", ">>", MD_OP_SHIFT_RIGHT},
};

// Upvalues: the operation, and its name for messages.
static int operate(lua_State *L) {
  md_call call = md_call_begin(L, lua_tostring(L, lua_upvalueindex(2)));
  md_call_locate(&call, 1, 2);
  md_arithmetic op = (md_arithmetic)lua_tointeger(L, lua_upvalueindex(1));
  md_operand operands[] = {md_call_operand(&call, 1), md_call_operand(&call, 2)};
  md_call_compute(&call, op, op == MD_OP_NEG || op == MD_OP_BIT_NOT ? 1 : 2, operands);
  return md_call_end(&call, 1);
}

static int refuse_order(lua_State *L) {
  md_lua_error(L, "Lua's <, <=, > and >= cannot give a tensor. Use t:lt(x), t:le(x), t:gt(x) or t:ge(x), or "
                  "t:item() for the number in a tensor of one element");
}

void md_lua_open_tensor_arithmetic(lua_State *L) {
  md_lua_add_methods(L, methods);
  md_lua_add_tensor_methods(L, (const luaL_Reg[]){{"__lt", refuse_order}, {"__le", refuse_order}, {0}});
  md_lua_push_tensor_class(L);
  for (size_t i = 0; i < MD_COUNT(operators); i++) {
    lua_pushinteger(L, operators[i].op);
    lua_pushfstring(L, "operator %s", operators[i].sign);
    lua_pushcclosure(L, operate, 2);
    lua_setfield(L, -2, operators[i].event);
  }
  lua_pop(L, 1);
}
