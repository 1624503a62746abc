#include "runtime/core/dtype.h"

#include "runtime/core/half.h"
#include "runtime/core/numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

const md_dtype_facts md_dtypes[MD_DTYPE_COUNT] = {
    [MD_BOOL] = {1, false, 1, 0, 1, 1},
    [MD_UINT8] = {1, false, 8, 0, UINT8_MAX, UINT8_MAX},
    [MD_UINT16] = {2, false, 16, 0, UINT16_MAX, UINT16_MAX},
    [MD_INT32] = {4, false, 31, INT32_MIN, INT32_MAX, INT32_MAX},
    [MD_INT64] = {8, false, 63, -0x1p63, 0x1p63, 0x1p63},
    [MD_FLOAT16] = {2, true, 0, -65504, 65504, 1},
    [MD_BFLOAT16] = {2, true, 0, -0x1.fep127, 0x1.fep127, 1},
    [MD_FLOAT32] = {4, true, 0, -FLT_MAX, FLT_MAX, 1},
    [MD_FLOAT64] = {8, true, 0, -DBL_MAX, DBL_MAX, 1},
};

const char *const md_dtype_names[MD_DTYPE_COUNT + 1] = {
    "bool", "uint8", "uint16", "int32", "int64", "float16", "bfloat16", "float32", "float64", NULL,
};

// Conversions pass through a chunk of doubles, or of int64 between integers, which keeps ids exact.
enum { CHUNK = 256 };

// Both macros have a loop of their own for adjacent elements, which the compiler vectorises.
#define LOAD(type, expression)                                                                               \
  if (step == (ptrdiff_t)sizeof(type)) {                                                                     \
    for (int i = 0; i < count; i++) {                                                                        \
      type x = ((const type *)source)[i];                                                                    \
      values[i] = (expression);                                                                              \
    }                                                                                                        \
  } else {                                                                                                   \
    for (int i = 0; i < count; i++) {                                                                        \
      type x = *(const type *)(source + i * step);                                                           \
      values[i] = (expression);                                                                              \
    }                                                                                                        \
  }                                                                                                          \
  break

#define STORE(type, expression)                                                                              \
  if (step == (ptrdiff_t)sizeof(type)) {                                                                     \
    for (int i = 0; i < count; i++) ((type *)target)[i] = (type)(expression);                                \
  } else {                                                                                                   \
    for (int i = 0; i < count; i++) *(type *)(target + i * step) = (type)(expression);                       \
  }                                                                                                          \
  break

static void load_reals(double *restrict values, md_dtype from, const char *source, ptrdiff_t step,
                       int count) {
  switch (from) {
  case MD_BOOL:
  case MD_UINT8: LOAD(uint8_t, x);
  case MD_UINT16: LOAD(uint16_t, x);
  case MD_INT32: LOAD(int32_t, x);
  case MD_INT64: LOAD(int64_t, (double)x);
  case MD_FLOAT16: LOAD(uint16_t, md_float16_to_float(x));
  case MD_BFLOAT16: LOAD(uint16_t, md_bfloat16_to_float(x));
  case MD_FLOAT32: LOAD(float, x);
  default: LOAD(double, x);
  }
}

static void store_reals(md_dtype to, char *target, ptrdiff_t step, const double *restrict values, int count) {
  switch (to) {
  case MD_BOOL: STORE(uint8_t, values[i] != 0);
  case MD_UINT8: STORE(uint8_t, md_truncated(values[i]));
  case MD_UINT16: STORE(uint16_t, md_truncated(values[i]));
  case MD_INT32: STORE(int32_t, md_truncated(values[i]));
  case MD_INT64: STORE(int64_t, md_truncated(values[i]));
  case MD_FLOAT16: STORE(uint16_t, md_float_to_float16((float)values[i]));
  case MD_BFLOAT16: STORE(uint16_t, md_float_to_bfloat16((float)values[i]));
  case MD_FLOAT32: STORE(float, values[i]);
  default: STORE(double, values[i]);
  }
}

static void load_integers(int64_t *restrict values, md_dtype from, const char *source, ptrdiff_t step,
                          int count) {
  switch (from) {
  case MD_UINT16: LOAD(uint16_t, x);
  case MD_INT32: LOAD(int32_t, x);
  case MD_INT64: LOAD(int64_t, x);
  default: LOAD(uint8_t, x);
  }
}

static void store_integers(md_dtype to, char *target, ptrdiff_t step, const int64_t *restrict values,
                           int count) {
  switch (to) {
  case MD_BOOL: STORE(uint8_t, values[i] != 0);
  case MD_UINT8: STORE(uint8_t, values[i]);
  case MD_UINT16: STORE(uint16_t, values[i]);
  case MD_INT32: STORE(int32_t, values[i]);
  default: STORE(int64_t, values[i]);
  }
}

#define COPY(size)                                                                                           \
  for (int64_t i = 0; i < count; i++) memcpy(target + i * target_step, source + i * source_step, size);      \
  break

static void copy_run(ptrdiff_t size, char *target, ptrdiff_t target_step, const char *source,
                     ptrdiff_t source_step, int64_t count) {
  if (target_step == size && source_step == size) {
    memmove(target, source, (size_t)(count * size));
  } else if (target_step == 1 && source_step == 0) {
    memset(target, *source, (size_t)count);
  } else {
    switch (size) {
    case 1: COPY(1);
    case 2: COPY(2);
    case 4: COPY(4);
    default: COPY(8);
    }
  }
}

void md_cast_run(md_dtype to, void *target, ptrdiff_t target_step, md_dtype from, const void *source,
                 ptrdiff_t source_step, int64_t count) {
  if (count <= 0) return;
  if (to == from) {
    copy_run(md_dtype_size(to), target, target_step, source, source_step, count);
    return;
  }
  if (md_dtype_size(to) == 1 && md_dtype_size(from) == 1 && target_step == 1 && source_step == 1) {
    // A fast path between uint8 and bool, for large stacks of masks.
    for (int64_t i = 0; i < count; i++) ((uint8_t *)target)[i] = ((const uint8_t *)source)[i] != 0;
    return;
  }
  for (int64_t done = 0; done < count; done += CHUNK) {
    int length = (int)MD_MIN(CHUNK, count - done);
    const char *in = (const char *)source + done * source_step;
    char *out = (char *)target + done * target_step;
    if (md_dtype_is_float(to) || md_dtype_is_float(from)) {
      double values[CHUNK];
      load_reals(values, from, in, source_step, length);
      store_reals(to, out, target_step, values, length);
    } else {
      int64_t values[CHUNK];
      load_integers(values, from, in, source_step, length);
      store_integers(to, out, target_step, values, length);
    }
  }
}

void md_cast_row(md_dtype to, void *target, md_dtype from, const void *source, int64_t count) {
  md_cast_run(to, target, md_dtype_size(to), from, source, md_dtype_size(from), count);
}

void md_store_rounded(md_dtype to, void *target, const double *values, int64_t count) {
  const md_dtype_facts *facts = &md_dtypes[to];
  if (facts->is_float) {
    md_cast_row(to, target, MD_FLOAT64, values, count);
    return;
  }
  for (int64_t done = 0; done < count; done += CHUNK) {
    int length = (int)MD_MIN(CHUNK, count - done);
    double rounded[CHUNK];
    for (int i = 0; i < length; i++)
      rounded[i] = rint(MD_CLAMP(values[done + i], facts->lowest, facts->highest));
    store_reals(to, (char *)target + done * facts->size, facts->size, rounded, length);
  }
}

md_dtype md_promote(md_dtype a, md_dtype b) {
  if (MD_MIN(a, b) == MD_FLOAT16 && MD_MAX(a, b) == MD_BFLOAT16) return MD_FLOAT32;
  return MD_MAX(a, b);
}
