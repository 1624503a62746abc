#include "runtime/kernels/arithmetic/arithmetic.h"

#include "runtime/core/numbers.h"

enum { CHUNK = MD_ARITHMETIC_CHUNK };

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

#define RESULT(known) out[i] = md_single_result(known, a[i], b[i], c[i])
static void compute_singles(md_arithmetic op, float *restrict out, const float *a, const float *b,
                            const float *c, int count) {
  switch (op) {
  case MD_OP_ADD: EACH(MD_OP_ADD);
  case MD_OP_SUB: EACH(MD_OP_SUB);
  case MD_OP_MUL: EACH(MD_OP_MUL);
  case MD_OP_DIV: EACH(MD_OP_DIV);
  case MD_OP_MINIMUM: EACH(MD_OP_MINIMUM);
  case MD_OP_MAXIMUM: EACH(MD_OP_MAXIMUM);
  default: EACH(MD_OP_CLAMP);
  }
}
#undef RESULT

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
  case MD_OP_EQ: EACH(MD_OP_EQ);
  case MD_OP_BIT_AND: EACH(MD_OP_BIT_AND);
  case MD_OP_BIT_OR: EACH(MD_OP_BIT_OR);
  case MD_OP_WHERE: EACH(MD_OP_WHERE);
  default: EACH(op);
  }
}
#undef RESULT

bool md_is_single_formula(const md_formula *formula) {
  md_arithmetic op = formula->op;
  return formula->common == MD_FLOAT32 &&
         (op <= MD_OP_MUL || op == MD_OP_DIV || (op >= MD_OP_MINIMUM && op <= MD_OP_CLAMP));
}

static const float *load_singles(md_term term, int64_t done, int count, float *room) {
  const char *at = (const char *)term.at + done * term.step;
  if (term.dtype == MD_FLOAT32 && term.step == sizeof *room) return (const float *)at;
  if (term.step != 0) {
    md_cast_run(MD_FLOAT32, room, sizeof *room, term.dtype, at, term.step, count);
  } else if (done == 0) {
    float value;
    md_cast_row(MD_FLOAT32, &value, term.dtype, at, 1);
    for (int i = 0; i < count; i++) room[i] = value;
  }
  return room;
}

static void run_singles(const md_formula *formula, float *target, const md_term *terms, int64_t count) {
  float room[MD_MAX_TERMS][CHUNK];
  for (int64_t done = 0; done < count; done += CHUNK) {
    int length = (int)MD_MIN(count - done, (int64_t)CHUNK);
    const float *a = load_singles(terms[0], done, length, room[0]);
    const float *b = load_singles(terms[1], done, length, room[1]);
    const float *c = formula->count > 2 ? load_singles(terms[2], done, length, room[2]) : b;
    compute_singles(formula->op, target + done, a, b, c, length);
  }
}

void md_arithmetic_run(const md_formula *formula, void *target, const md_term *terms, int64_t count) {
  if (md_is_single_formula(formula)) {
    run_singles(formula, target, terms, count);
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
