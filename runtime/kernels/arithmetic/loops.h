// A loop for each common operation and dtype. With the operation as a constant, the compiler vectorizes it.
#ifndef MD_KERNELS_ARITHMETIC_LOOPS_H
#define MD_KERNELS_ARITHMETIC_LOOPS_H

#include "runtime/kernels/arithmetic/arithmetic.h"
#include "runtime/kernels/arithmetic/random_pixel.h"

#define KERNEL(name)                                                                                         \
  __attribute__((flatten)) static void name(void *restrict out, const void *a, const void *b, const void *c, \
                                            int count)
// Element `i` of an operand, or 0 if the operation takes fewer than `number`.
#define OPERAND(type, operand, number, terms) ((terms) >= (number) ? ((const type *)(operand))[i] : (type)0)
#define OPERANDS(type, terms)                                                                                \
  OPERAND(type, a, 1, terms), OPERAND(type, b, 2, terms), OPERAND(type, c, 3, terms)

// ---- Lists of operations: X(name, how many operands, ...)

// clang-format off
#define NUMBER_OPERATIONS(X, ...)                                                                            \
  X(ADD, 2, __VA_ARGS__) X(SUB, 2, __VA_ARGS__) X(MUL, 2, __VA_ARGS__) X(MINIMUM, 2, __VA_ARGS__)            \
  X(MAXIMUM, 2, __VA_ARGS__) X(CLAMP, 3, __VA_ARGS__) X(ABS, 1, __VA_ARGS__)
#define COMPARISONS(X, ...)                                                                                  \
  X(EQ, 2, __VA_ARGS__) X(NE, 2, __VA_ARGS__) X(LT, 2, __VA_ARGS__) X(LE, 2, __VA_ARGS__)                    \
  X(GT, 2, __VA_ARGS__) X(GE, 2, __VA_ARGS__)
#define BIT_OPERATIONS(X, ...) X(BIT_AND, 2, __VA_ARGS__) X(BIT_OR, 2, __VA_ARGS__) X(BIT_XOR, 2, __VA_ARGS__)
#define LOGIC(X, ...) X(AND, 2, __VA_ARGS__) X(OR, 2, __VA_ARGS__) X(XOR, 2, __VA_ARGS__) X(NOT, 1, __VA_ARGS__)
#define FLOAT_OPERATIONS(X, ...)                                                                             \
  X(DIV, 2, __VA_ARGS__) X(LERP, 3, __VA_ARGS__) X(NEG, 1, __VA_ARGS__) X(SIGN, 1, __VA_ARGS__)              \
  X(SQUARE, 1, __VA_ARGS__) X(FLOOR, 1, __VA_ARGS__) X(CEIL, 1, __VA_ARGS__) X(ROUND, 1, __VA_ARGS__)        \
  X(TRUNC, 1, __VA_ARGS__) X(FRAC, 1, __VA_ARGS__) X(SQRT, 1, __VA_ARGS__) X(RSQRT, 1, __VA_ARGS__)          \
  X(RECIPROCAL, 1, __VA_ARGS__) X(FMOD, 2, __VA_ARGS__) X(REMAINDER, 2, __VA_ARGS__)                         \
  X(FLOOR_DIVIDE, 2, __VA_ARGS__) X(POW, 2, __VA_ARGS__) X(HYPOT, 2, __VA_ARGS__) X(ATAN2, 2, __VA_ARGS__)   \
  X(ATAN, 1, __VA_ARGS__) X(EXP, 1, __VA_ARGS__) X(SIGMOID, 1, __VA_ARGS__) X(TANH, 1, __VA_ARGS__)          \
  X(LOG, 1, __VA_ARGS__) X(LOG2, 1, __VA_ARGS__) X(LOG10, 1, __VA_ARGS__) X(LOG1P, 1, __VA_ARGS__)           \
  X(SIN, 1, __VA_ARGS__) X(COS, 1, __VA_ARGS__) X(TAN, 1, __VA_ARGS__) X(ASIN, 1, __VA_ARGS__) \
  X(ACOS, 1, __VA_ARGS__) X(DEG2RAD, 1, __VA_ARGS__) X(RAD2DEG, 1, __VA_ARGS__)
// clang-format on

// ---- Loops

// The second loop runs only if some operands need the C library.
#define FLOAT_LOOP(op, terms, prefix, result)                                                                \
  KERNEL(prefix##_##op) {                                                                                    \
    int unusual = 0;                                                                                         \
    for (int i = 0; i < count; i++) {                                                                        \
      ((result *)out)[i] = (result)md_ordinary_result(MD_OP_##op, OPERANDS(float, terms));                   \
      unusual |= !md_are_ordinary(MD_OP_##op, OPERAND(float, a, 1, terms), OPERAND(float, b, 2, terms));     \
    }                                                                                                        \
    for (int i = 0; unusual && i < count; i++)                                                               \
      if (!md_are_ordinary(MD_OP_##op, OPERAND(float, a, 1, terms), OPERAND(float, b, 2, terms)))            \
        ((result *)out)[i] = (result)md_real_result(MD_OP_##op, OPERANDS(float, terms));                     \
  }

// For sums and means over channels.
#define DOUBLE_LOOP(op)                                                                                      \
  KERNEL(float64_##op) {                                                                                     \
    for (int i = 0; i < count; i++) ((double *)out)[i] = md_real_result(MD_OP_##op, OPERANDS(double, 2));    \
  }

#define INTEGER_LOOP(op, terms, prefix, type, result)                                                        \
  KERNEL(prefix##_##op) {                                                                                    \
    for (int i = 0; i < count; i++)                                                                          \
      ((result *)out)[i] = (result)md_integer_result(MD_OP_##op, OPERANDS(type, terms));                     \
  }

// Integers have no vector division. A quotient of levels is too far from the next whole number to round to
// it.
#define LEVEL_DIVISION_LOOP(op, result)                                                                      \
  KERNEL(uint8_##op) {                                                                                       \
    (void)c;                                                                                                 \
    for (int i = 0; i < count; i++) {                                                                        \
      int dividend = ((const uint8_t *)a)[i], divisor = ((const uint8_t *)b)[i];                             \
      int quotient = (int)((float)dividend / (float)(divisor ? divisor : 1));                                \
      ((uint8_t *)out)[i] = (uint8_t)(divisor ? (result) : 0);                                               \
    }                                                                                                        \
  }

// Both choices are read first, so that the loop has no branch.
#define WHERE_LOOP(prefix, type)                                                                             \
  KERNEL(prefix##_WHERE) {                                                                                   \
    for (int i = 0; i < count; i++) {                                                                        \
      type chosen = ((const type *)b)[i], other = ((const type *)c)[i];                                      \
      ((type *)out)[i] = ((const uint8_t *)a)[i] ? chosen : other;                                           \
    }                                                                                                        \
  }

#define INTEGER_LOOPS(prefix, type)                                                                          \
  NUMBER_OPERATIONS(INTEGER_LOOP, prefix, type, type)                                                        \
  BIT_OPERATIONS(INTEGER_LOOP, prefix, type, type)                                                           \
  COMPARISONS(INTEGER_LOOP, prefix, type, uint8_t)                                                           \
  INTEGER_LOOP(SHIFT_LEFT, 2, prefix, type, type)                                                            \
  INTEGER_LOOP(SHIFT_RIGHT, 2, prefix, type, type)                                                           \
  WHERE_LOOP(prefix, type)

#define CAST_LOOP(name, from, to, expression)                                                                \
  KERNEL(name) {                                                                                             \
    (void)b, (void)c;                                                                                        \
    for (int i = 0; i < count; i++) {                                                                        \
      from x = ((const from *)a)[i];                                                                         \
      ((to *)out)[i] = (to)(expression);                                                                     \
    }                                                                                                        \
  }

// Floats past the range of int32 are rare, and md_cast_row knows what they give.
#define TRUNCATING_LOOP(name, to, dtype)                                                                     \
  KERNEL(name) {                                                                                             \
    (void)b, (void)c;                                                                                        \
    int unusual = 0;                                                                                         \
    for (int i = 0; i < count; i++) {                                                                        \
      float x = ((const float *)a)[i];                                                                       \
      ((to *)out)[i] = (to)(int32_t)(fabsf(x) < 0x1p31F ? x : 0);                                            \
      unusual |= !(fabsf(x) < 0x1p31F);                                                                      \
    }                                                                                                        \
    if (unusual) md_cast_row(dtype, out, MD_FLOAT32, a, count);                                              \
  }

// clang-format off
NUMBER_OPERATIONS(FLOAT_LOOP, float32, float)
FLOAT_OPERATIONS(FLOAT_LOOP, float32, float)
COMPARISONS(FLOAT_LOOP, float32, uint8_t)
WHERE_LOOP(float32, float)
DOUBLE_LOOP(ADD)
DOUBLE_LOOP(DIV)
INTEGER_LOOPS(uint8, uint8_t)
INTEGER_LOOPS(int32, int32_t)
INTEGER_LOOPS(int64, int64_t)
LOGIC(INTEGER_LOOP, uint8, uint8_t, uint8_t)
INTEGER_LOOP(BIT_NOT, 1, uint8, uint8_t, uint8_t)
LEVEL_DIVISION_LOOP(FLOOR_DIVIDE, quotient)
LEVEL_DIVISION_LOOP(REMAINDER, dividend - quotient * divisor)

CAST_LOOP(uint8_to_bool, uint8_t, uint8_t, x != 0)
CAST_LOOP(uint8_to_int32, uint8_t, int32_t, x)
CAST_LOOP(uint8_to_int64, uint8_t, int64_t, x)
CAST_LOOP(uint8_to_float32, uint8_t, float, x)
CAST_LOOP(uint16_to_float32, uint16_t, float, x)
CAST_LOOP(int32_to_uint8, int32_t, uint8_t, x)
CAST_LOOP(int32_to_float32, int32_t, float, x)
CAST_LOOP(int64_to_uint8, int64_t, uint8_t, x)
CAST_LOOP(int64_to_float32, int64_t, float, (double)x)
CAST_LOOP(float32_to_bool, float, uint8_t, x != 0)
CAST_LOOP(float32_to_float64, float, double, x)
CAST_LOOP(float64_to_float32, double, float, x)
TRUNCATING_LOOP(float32_to_uint8, uint8_t, MD_UINT8)
TRUNCATING_LOOP(float32_to_uint16, uint16_t, MD_UINT16)
TRUNCATING_LOOP(float32_to_int32, int32_t, MD_INT32)
TRUNCATING_LOOP(float32_to_int64, int64_t, MD_INT64)
// clang-format on

KERNEL(draw_uniform) {
  (void)c;
  uint64_t key = *(const uint64_t *)b;
  for (int i = 0; i < count; i++) ((float *)out)[i] = md_uniform_at(key, ((const uint64_t *)a)[i]);
}

// In two loops, since only the second has a use for vectors.
KERNEL(draw_normal) {
  (void)c;
  enum { BATCH = 64 };
  uint64_t key = *(const uint64_t *)b;
  for (int done = 0; done < count; done += BATCH) {
    const uint64_t *positions = (const uint64_t *)a + done;
    int length = count - done < BATCH ? count - done : BATCH;
    double first[BATCH], second[BATCH];
    for (int i = 0; i < length; i++) {
      first[i] = md_fraction_at(key, positions[i]);
      second[i] = md_fraction_at(key, positions[i] + 1);
    }
    for (int i = 0; i < length; i++) ((float *)out)[done + i] = md_normal_of(first[i], second[i]);
  }
}

// ---- The table

// clang-format off
#define ENTRY(op, terms, prefix) [MD_OP_##op] = prefix##_##op,
#define SHARED_ENTRIES(prefix) NUMBER_OPERATIONS(ENTRY, prefix) COMPARISONS(ENTRY, prefix) ENTRY(WHERE, 3, prefix)
#define INTEGER_ENTRIES(prefix)                                                                              \
  SHARED_ENTRIES(prefix) BIT_OPERATIONS(ENTRY, prefix) ENTRY(SHIFT_LEFT, 2, prefix) ENTRY(SHIFT_RIGHT, 2, prefix)
#define CASTS_OF_BYTES [MD_INT32] = uint8_to_int32, [MD_INT64] = uint8_to_int64, [MD_FLOAT32] = uint8_to_float32

static const md_arithmetic_kernels arithmetic_loops = {
    .operations = {
        [MD_BOOL] = {BIT_OPERATIONS(ENTRY, uint8) LOGIC(ENTRY, uint8) COMPARISONS(ENTRY, uint8) ENTRY(WHERE, 3, uint8)},
        [MD_UINT8] = {INTEGER_ENTRIES(uint8) LOGIC(ENTRY, uint8) ENTRY(BIT_NOT, 1, uint8)
                      ENTRY(FLOOR_DIVIDE, 2, uint8) ENTRY(REMAINDER, 2, uint8)},
        [MD_INT32] = {INTEGER_ENTRIES(int32)},
        [MD_INT64] = {INTEGER_ENTRIES(int64)},
        [MD_FLOAT32] = {SHARED_ENTRIES(float32) FLOAT_OPERATIONS(ENTRY, float32)},
        [MD_FLOAT64] = {ENTRY(ADD, 2, float64) ENTRY(DIV, 2, float64)},
    },
    .casts = {
        [MD_BOOL] = {[MD_UINT8] = uint8_to_bool, CASTS_OF_BYTES},
        [MD_UINT8] = {[MD_BOOL] = uint8_to_bool, CASTS_OF_BYTES},
        [MD_UINT16] = {[MD_FLOAT32] = uint16_to_float32},
        [MD_INT32] = {[MD_UINT8] = int32_to_uint8, [MD_FLOAT32] = int32_to_float32},
        [MD_INT64] = {[MD_UINT8] = int64_to_uint8, [MD_FLOAT32] = int64_to_float32},
        [MD_FLOAT32] = {[MD_UINT8] = float32_to_uint8, [MD_UINT16] = float32_to_uint16,
                        [MD_INT32] = float32_to_int32, [MD_INT64] = float32_to_int64,
                        [MD_BOOL] = float32_to_bool, [MD_FLOAT64] = float32_to_float64},
        [MD_FLOAT64] = {[MD_FLOAT32] = float64_to_float32},
    },
    .uniform = draw_uniform,
    .normal = draw_normal,
};
// clang-format on

#endif
