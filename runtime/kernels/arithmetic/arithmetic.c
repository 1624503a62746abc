#include "runtime/kernels/arithmetic/arithmetic.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/arithmetic/loops.h"

enum { CHUNK = MD_ARITHMETIC_CHUNK };

const md_arithmetic_kernels *md_arithmetic_kernels_for(md_cpu cpu) {
  const md_arithmetic_kernels *kernels = &arithmetic_loops;
  MD_USE_AVX2(cpu, md_arithmetic_use_avx2(&kernels));
  MD_USE_AVX512(cpu, md_arithmetic_use_avx512(&kernels));
  return kernels;
}

void md_load_term(const md_formula *formula, md_term term, int count, md_wide *values) {
  md_dtype common = formula->common;
  md_wide rounded[CHUNK];
  bool may_round = md_dtype_is_float(common) && common != MD_FLOAT64 && term.dtype > MD_UINT8;
  if (may_round && term.dtype != common && !term.converted) {
    md_cast_run(common, rounded, md_dtype_size(common), term.dtype, term.at, term.step, count);
    term = (md_term){rounded, md_dtype_size(common), common};
  }
  md_cast_run(md_wide_dtype(common), values, sizeof *values, term.dtype, term.at, term.step, count);
}

// With the operation as a constant the compiler makes a vector loop. Rare operations share one plain loop.
#define EACH(known)                                                                                          \
  for (int i = 0; i < count; i++) RESULT(known);                                                             \
  break

#define RESULT(known) out[i].real = md_real_result(known, a[i].real, b[i].real, c[i].real)
__attribute__((flatten)) static void compute_reals(md_arithmetic op, md_wide *restrict out, const md_wide *a,
                                                   const md_wide *b, const md_wide *c, int count) {
  switch (op) {
  case MD_OP_ADD: EACH(MD_OP_ADD);
  case MD_OP_SUB: EACH(MD_OP_SUB);
  case MD_OP_MUL: EACH(MD_OP_MUL);
  case MD_OP_DIV: EACH(MD_OP_DIV);
  case MD_OP_LT: EACH(MD_OP_LT);
  case MD_OP_GT: EACH(MD_OP_GT);
  case MD_OP_WHERE: EACH(MD_OP_WHERE);
  default: EACH(op);
  }
}
#undef RESULT

#define RESULT(known) out[i].integer = md_integer_result(known, a[i].integer, b[i].integer, c[i].integer)
__attribute__((flatten)) static void compute_integers(md_arithmetic op, md_wide *restrict out,
                                                      const md_wide *a, const md_wide *b, const md_wide *c,
                                                      int count) {
  switch (op) {
  case MD_OP_ADD: EACH(MD_OP_ADD);
  case MD_OP_SUB: EACH(MD_OP_SUB);
  case MD_OP_MUL: EACH(MD_OP_MUL);
  default: EACH(op);
  }
}
#undef RESULT

// An integer that does not fit the common dtype, as in `levels:lt(300)`, must not be cast to it.
static bool can_cast_terms(const md_formula *formula, const md_term *terms) {
  for (int t = 0; t < formula->count && formula->common != MD_FLOAT32; t++)
    if (terms[t].dtype > formula->common) return false;
  return true;
}

#define REPEAT(size)                                                                                         \
  for (int i = 0; i < count; i++) memcpy((char *)target + (ptrdiff_t)i * (size), value, size);               \
  break

void md_repeat(void *restrict target, const void *restrict value, ptrdiff_t size, int count) {
  switch (size) {
  case 1: REPEAT(1);
  case 2: REPEAT(2);
  case 4: REPEAT(4);
  default: REPEAT(8);
  }
}

// Gives `count` adjacent elements of `dtype`, in `room` unless the term has them so already.
static const void *adjacent(const md_arithmetic_kernels *kernels, md_term term, md_dtype dtype, int64_t done,
                            int count, md_wide *room) {
  const char *at = (const char *)term.at + done * term.step;
  bool is_adjacent = term.step == md_dtype_size(term.dtype);
  if (is_adjacent && term.dtype == dtype) return at;
  if (is_adjacent && kernels->casts[term.dtype][dtype]) {
    kernels->casts[term.dtype][dtype](room, at, NULL, NULL, count);
  } else if (term.step != 0) {
    md_cast_run(dtype, room, md_dtype_size(dtype), term.dtype, at, term.step, count);
  } else if (done == 0) {
    md_wide value;
    if (term.dtype != dtype) md_cast_row(dtype, &value, term.dtype, at, 1);
    md_repeat(room, term.dtype == dtype ? at : (const char *)&value, md_dtype_size(dtype), count);
  }
  return room;
}

static void run_kernel(const md_arithmetic_kernels *kernels, const md_formula *formula, char *target,
                       const md_term *terms, int64_t count) {
  md_wide room[MD_MAX_TERMS][CHUNK];
  const void *operands[MD_MAX_TERMS] = {0};
  for (int64_t done = 0; done < count; done += CHUNK) {
    int length = (int)MD_MIN(count - done, (int64_t)CHUNK);
    for (int t = 0; t < formula->count; t++)
      operands[t] = adjacent(kernels, terms[t], md_term_dtype(formula, t), done, length, room[t]);
    kernels->operations[formula->common][formula->op](target + done * md_dtype_size(formula->result),
                                                      operands[0], operands[1], operands[2], length);
  }
}

void md_arithmetic_run(md_cpu cpu, const md_formula *formula, void *target, const md_term *terms,
                       int64_t count) {
  const md_arithmetic_kernels *kernels = md_arithmetic_kernels_for(cpu);
  if (kernels->operations[formula->common][formula->op] && can_cast_terms(formula, terms)) {
    run_kernel(kernels, formula, target, terms, count);
    return;
  }
  md_wide values[MD_MAX_TERMS][CHUNK], results[CHUNK];
  const md_wide *a = values[0], *b = values[formula->count > 1], *c = values[formula->count - 1];
  for (int64_t done = 0; done < count; done += CHUNK) {
    int length = (int)MD_MIN(count - done, (int64_t)CHUNK);
    for (int t = 0; t == 0 || t < formula->count; t++) {
      md_term term = terms[t];
      term.at = (const char *)term.at + done * term.step;
      if (done == 0 || term.step != 0) md_load_term(formula, term, length, values[t]);
    }
    if (md_dtype_is_float(formula->common)) compute_reals(formula->op, results, a, b, c, length);
    else compute_integers(formula->op, results, a, b, c, length);
    md_cast_row(formula->result, (char *)target + done * md_dtype_size(formula->result),
                md_wide_dtype(formula->common), results, length);
  }
}
