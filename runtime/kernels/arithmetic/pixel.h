// Elementwise arithmetic, with PyTorch's results. float32 has md_single_result. Every other dtype is computed
// as int64 or as double and then cast.
#ifndef MD_KERNELS_ARITHMETIC_PIXEL_H
#define MD_KERNELS_ARITHMETIC_PIXEL_H

#include "runtime/kernels/arithmetic/function_pixel.h"

#include <stdbool.h>

// In groups, which are told apart by their first and last members.
// clang-format off
typedef enum md_arithmetic {
  // The result has the operands' dtype.
  MD_OP_ADD, MD_OP_SUB, MD_OP_MUL, MD_OP_POW, MD_OP_MINIMUM, MD_OP_MAXIMUM, MD_OP_CLAMP, MD_OP_WHERE,
  MD_OP_NEG, MD_OP_ABS, MD_OP_SIGN, MD_OP_SQUARE, MD_OP_FLOOR, MD_OP_CEIL, MD_OP_ROUND, MD_OP_TRUNC, MD_OP_FRAC,
  // The same, and integers need a divisor other than 0.
  MD_OP_FLOOR_DIVIDE, MD_OP_TRUNC_DIVIDE, MD_OP_REMAINDER, MD_OP_FMOD,
  // The same, for integers only.
  MD_OP_BIT_AND, MD_OP_BIT_OR, MD_OP_BIT_XOR, MD_OP_BIT_NOT, MD_OP_SHIFT_LEFT, MD_OP_SHIFT_RIGHT,
  // The result is a float.
  MD_OP_DIV, MD_OP_LERP, MD_OP_ATAN2, MD_OP_HYPOT, MD_OP_SQRT, MD_OP_RSQRT, MD_OP_RECIPROCAL, MD_OP_EXP,
  MD_OP_EXPM1, MD_OP_LOG, MD_OP_LOG2, MD_OP_LOG10, MD_OP_LOG1P, MD_OP_SIN, MD_OP_COS, MD_OP_TAN, MD_OP_ASIN,
  MD_OP_ACOS, MD_OP_ATAN, MD_OP_TANH, MD_OP_SIGMOID, MD_OP_ERF, MD_OP_DEG2RAD, MD_OP_RAD2DEG,
  // The result is a bool.
  MD_OP_EQ, MD_OP_NE, MD_OP_LT, MD_OP_LE, MD_OP_GT, MD_OP_GE, MD_OP_AND, MD_OP_OR, MD_OP_XOR, MD_OP_NOT,
  MD_OP_ISNAN, MD_OP_ISINF, MD_OP_ISFINITE,
} md_arithmetic;
#define MD_OP_COUNT (MD_OP_ISFINITE + 1)
// clang-format on

// A NaN on either side gives NaN.
#define MD_LESSER(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define MD_GREATER(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))

// Has the sign of the divisor.
MD_PIXEL double md_real_remainder(double a, double b) {
  double rest = fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

// Not floor(a / b), which would disagree with the remainder where the quotient rounds up to a whole number.
MD_PIXEL double md_real_floor_divide(double a, double b) {
  if (b == 0) return a / b;
  double rest = fmod(a, b);
  return rint((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
}

MD_PIXEL double md_real_function(md_arithmetic op, double a, double b) {
  const double degree = MD_HALF_TURN / 180;
  switch (op) {
  case MD_OP_POW: return b == 2 ? a * a : pow(a, b);
  case MD_OP_FLOOR_DIVIDE: return md_real_floor_divide(a, b);
  case MD_OP_TRUNC_DIVIDE: return trunc(a / b);
  case MD_OP_REMAINDER: return md_real_remainder(a, b);
  case MD_OP_FMOD: return fmod(a, b);
  case MD_OP_FLOOR: return floor(a);
  case MD_OP_CEIL: return ceil(a);
  case MD_OP_ROUND: return rint(a);
  case MD_OP_TRUNC: return trunc(a);
  case MD_OP_FRAC: return a - trunc(a);
  case MD_OP_ATAN2: return atan2(a, b);
  case MD_OP_HYPOT: return hypot(a, b);
  case MD_OP_SQRT: return sqrt(a);
  case MD_OP_RSQRT: return 1 / sqrt(a);
  case MD_OP_RECIPROCAL: return 1 / a;
  case MD_OP_EXP: return exp(a);
  case MD_OP_EXPM1: return expm1(a);
  case MD_OP_LOG: return log(a);
  case MD_OP_LOG2: return log2(a);
  case MD_OP_LOG10: return log10(a);
  case MD_OP_LOG1P: return log1p(a);
  case MD_OP_SIN: return sin(a);
  case MD_OP_COS: return cos(a);
  case MD_OP_TAN: return tan(a);
  case MD_OP_ASIN: return asin(a);
  case MD_OP_ACOS: return acos(a);
  case MD_OP_ATAN: return atan(a);
  case MD_OP_TANH: return tanh(a);
  case MD_OP_SIGMOID: return 1 / (1 + exp(-a));
  case MD_OP_ERF: return erf(a);
  case MD_OP_DEG2RAD: return a * degree;
  default: return a / degree;
  }
}

// The operations whose code is the same for integers and reals.
#define MD_SHARED_CASES                                                                                      \
  case MD_OP_WHERE: return a != 0 ? b : c;                                                                   \
  case MD_OP_SIGN: return (a > 0) - (a < 0);                                                                 \
  case MD_OP_EQ: return a == b;                                                                              \
  case MD_OP_NE: return a != b;                                                                              \
  case MD_OP_LT: return a < b;                                                                               \
  case MD_OP_LE: return a <= b;                                                                              \
  case MD_OP_GT: return a > b;                                                                               \
  case MD_OP_GE: return a >= b;                                                                              \
  case MD_OP_AND: return a != 0 && b != 0;                                                                   \
  case MD_OP_OR: return a != 0 || b != 0;                                                                    \
  case MD_OP_XOR: return (a != 0) != (b != 0);                                                               \
  case MD_OP_NOT: return a == 0

MD_PIXEL double md_real_result(md_arithmetic op, double a, double b, double c) {
  switch (op) {
    MD_SHARED_CASES;
  case MD_OP_ADD: return a + b;
  case MD_OP_SUB: return a - b;
  case MD_OP_MUL: return a * b;
  case MD_OP_DIV: return a / b;
  case MD_OP_MINIMUM: return MD_LESSER(a, b);
  case MD_OP_MAXIMUM: return MD_GREATER(a, b);
  case MD_OP_CLAMP: a = MD_GREATER(a, b); return MD_LESSER(a, c);
  case MD_OP_LERP: return fabs(c) < 0.5 ? a + c * (b - a) : b - (b - a) * (1 - c);
  case MD_OP_NEG: return -a;
  case MD_OP_ABS: return fabs(a);
  case MD_OP_SQUARE: return a * a;
  case MD_OP_ISNAN: return isnan(a) ? 1 : 0;
  case MD_OP_ISINF: return isinf(a) ? 1 : 0;
  case MD_OP_ISFINITE: return isfinite(a) ? 1 : 0;
  default: return md_real_function(op, a, b);
  }
}

// Whether md_ordinary_result takes these operands. The others are rare, and go to the C library.
MD_PIXEL bool md_are_ordinary(md_arithmetic op, float a, float b) {
  bool are_finite = (fabsf(a) < INFINITY) & (fabsf(b) < INFINITY);
  switch (op) {
  case MD_OP_POW: return are_finite & (copysignf(1, a) > 0);
  case MD_OP_FLOOR_DIVIDE:
  case MD_OP_REMAINDER:
  case MD_OP_FMOD: return are_finite & (fabsf(a) * 0x1p-24F < fabsf(b));
  case MD_OP_ATAN2: return are_finite & ((a != 0) | (b != 0));
  case MD_OP_HYPOT: return are_finite;
  case MD_OP_ATAN: return fabsf(a) < INFINITY;
  case MD_OP_LOG:
  case MD_OP_LOG2:
  case MD_OP_LOG10: return (a > 0) & (a < INFINITY);
  case MD_OP_LOG1P: return (a > -1) & (a < INFINITY);
  case MD_OP_SIN:
  case MD_OP_COS:
  case MD_OP_TAN: return fabsf(a) < MD_GREATEST_ANGLE;
  default: return true;
  }
}

// 1 where the remainder with the dividend's sign is not the one with the divisor's.
MD_PIXEL double md_crosses_zero(double rest, double divisor) { return rest * divisor < 0 ? 1 : 0; }

MD_PIXEL float md_ordinary_result(md_arithmetic op, float a, float b, float c) {
  switch (op) {
    MD_SHARED_CASES;
  case MD_OP_ADD: return a + b;
  case MD_OP_SUB: return a - b;
  case MD_OP_MUL: return a * b;
  case MD_OP_DIV: return a / b;
  case MD_OP_MINIMUM: return MD_LESSER(a, b);
  case MD_OP_MAXIMUM: return MD_GREATER(a, b);
  case MD_OP_CLAMP: a = MD_GREATER(a, b); return MD_LESSER(a, c);
  case MD_OP_LERP: return fabsf(c) < 0.5F ? a + c * (b - a) : b - (b - a) * (1 - c);
  case MD_OP_NEG: return -a;
  case MD_OP_ABS: return fabsf(a);
  case MD_OP_SQUARE: return a * a;
  case MD_OP_FLOOR: return floorf(a);
  case MD_OP_CEIL: return ceilf(a);
  case MD_OP_ROUND: return rintf(a);
  case MD_OP_TRUNC: return truncf(a);
  case MD_OP_FRAC: return a - truncf(a);
  case MD_OP_SQRT: return sqrtf(a);
  case MD_OP_RSQRT: return 1 / sqrtf(a);
  case MD_OP_RECIPROCAL: return 1 / a;
  case MD_OP_FMOD: return (float)md_small_fmod(a, b);
  case MD_OP_REMAINDER: {
    double rest = md_small_fmod(a, b);
    return (float)(md_crosses_zero(rest, b) != 0 ? rest + b : rest);
  }
  case MD_OP_FLOOR_DIVIDE: {
    double rest = md_small_fmod(a, b);
    return (float)((a - rest) / b - md_crosses_zero(rest, b));
  }
  case MD_OP_POW: return md_series_pow(a, b);
  case MD_OP_HYPOT: return (float)sqrt((double)a * a + (double)b * b);
  case MD_OP_ATAN2: return (float)md_series_atan2(a, b);
  case MD_OP_ATAN: return (float)md_series_atan2(a, 1);
  case MD_OP_ASIN: return (float)md_series_atan2(a, md_other_leg(a));
  case MD_OP_ACOS: return (float)md_series_atan2(md_other_leg(a), a);
  case MD_OP_EXP: return (float)md_series_exp(a);
  case MD_OP_SIGMOID: return (float)(1 / (1 + md_series_exp(-a)));
  case MD_OP_TANH: return (float)md_series_tanh(a);
  case MD_OP_LOG: return (float)md_series_log(a);
  case MD_OP_LOG2: return (float)(md_series_log(a) * (1 / MD_LN_2));
  case MD_OP_LOG10: return (float)(md_series_log(a) * 0.434294481903251827651);
  case MD_OP_LOG1P: return fabsf(a) < 0x1p-26F ? a : (float)md_series_log(1.0 + a);
  case MD_OP_SIN: return (float)md_series_sin(a, 0);
  case MD_OP_COS: return (float)md_series_sin(a, 0.5);
  case MD_OP_TAN: return (float)(md_series_sin(a, 0) / md_series_sin(a, 0.5));
  default: return (float)md_real_result(op, a, b, c);
  }
}

MD_PIXEL float md_single_result(md_arithmetic op, float a, float b, float c) {
  return md_are_ordinary(op, a, b) ? md_ordinary_result(op, a, b, c) : (float)md_real_result(op, a, b, c);
}

MD_PIXEL int64_t md_integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
  uint64_t result = 1;
  for (uint64_t factor = (uint64_t)base; exponent > 0; exponent >>= 1, factor *= factor)
    if (exponent & 1) result *= factor;
  return (int64_t)result;
}

// Callers refuse a divisor of 0 beforehand; one that gets here all the same gives 0.
MD_PIXEL int64_t md_integer_division(md_arithmetic op, int64_t a, int64_t b) {
  if (b == 0) return 0;
  int64_t quotient = b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
  int64_t rest = b == -1 ? 0 : a % b;
  int rounded_up = rest != 0 && (rest < 0) != (b < 0);
  switch (op) {
  case MD_OP_FLOOR_DIVIDE: return quotient - rounded_up;
  case MD_OP_TRUNC_DIVIDE: return quotient;
  case MD_OP_REMAINDER: return rounded_up ? rest + b : rest;
  default: return rest;
  }
}

// Overflow wraps around.
MD_PIXEL int64_t md_integer_result(md_arithmetic op, int64_t a, int64_t b, int64_t c) {
  uint64_t x = (uint64_t)a, y = (uint64_t)b;
  switch (op) {
    MD_SHARED_CASES;
  case MD_OP_ADD: return (int64_t)(x + y);
  case MD_OP_SUB: return (int64_t)(x - y);
  case MD_OP_MUL: return (int64_t)(x * y);
  case MD_OP_POW: return md_integer_power(a, b);
  case MD_OP_MINIMUM: return a < b ? a : b;
  case MD_OP_MAXIMUM: return a > b ? a : b;
  case MD_OP_CLAMP: a = a > b ? a : b; return a < c ? a : c;
  case MD_OP_NEG: return (int64_t)(0 - x);
  case MD_OP_ABS: return (int64_t)(a < 0 ? 0 - x : x);
  case MD_OP_SQUARE: return (int64_t)(x * x);
  case MD_OP_FLOOR_DIVIDE:
  case MD_OP_TRUNC_DIVIDE:
  case MD_OP_REMAINDER:
  case MD_OP_FMOD: return md_integer_division(op, a, b);
  case MD_OP_BIT_AND: return a & b;
  case MD_OP_BIT_OR: return a | b;
  case MD_OP_BIT_XOR: return a ^ b;
  case MD_OP_BIT_NOT: return ~a;
  case MD_OP_SHIFT_LEFT: return y < 64 ? (int64_t)(x << y) : 0;
  case MD_OP_SHIFT_RIGHT: return a >> (y < 64 ? y : 63);
  case MD_OP_ISFINITE: return 1;
  case MD_OP_FRAC:
  case MD_OP_ISNAN:
  case MD_OP_ISINF: return 0;
  default: return a; // the ways of rounding
  }
}

#endif
