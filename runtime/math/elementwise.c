#include "runtime/math/elementwise.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/core/walk.h"
#include "runtime/math/deferred.h"
#include "runtime/math/reduce.h"
#include "runtime/math/shape.h"
#include "runtime/plan/steps/colour/table.h"

#include <inttypes.h>
#include <string.h>

// ---- Promotion

static int category(md_dtype dtype) { return md_dtype_is_float(dtype) ? 2 : dtype != MD_BOOL; }

bool md_can_store(md_dtype to, md_dtype from) { return category(to) >= category(from); }

// Tensors with dimensions decide the dtype. Zero-dimensional tensors, and after them numbers, count only if
// they are of a higher category (bool, integer, float).
static md_dtype common_dtype(int count, const md_operand *operands) {
  md_dtype ranks[3] = {MD_BOOL, MD_BOOL, MD_BOOL};
  for (int i = 0; i < count; i++) {
    const md_tensor *tensor = operands[i].tensor;
    int rank = !tensor ? 2 : tensor->ndim == 0;
    md_dtype dtype = !tensor && operands[i].dtype == MD_FLOAT64 ? MD_FLOAT32 : operands[i].dtype;
    ranks[rank] = md_promote(ranks[rank], dtype);
  }
  md_dtype common = ranks[0];
  for (int rank = 1; rank < 3; rank++)
    if (category(ranks[rank]) > category(common)) common = ranks[rank];
  return common;
}

static md_status formula_for(md_context *context, md_arithmetic op, int count, const md_operand *operands,
                             md_formula *out) {
  int conditions = op == MD_OP_WHERE;
  if (conditions && operands[0].dtype != MD_BOOL)
    return md_fail(context, MD_ERROR_ARGUMENT, "the condition must be bool, got %s",
                   md_dtype_names[operands[0].dtype]);
  md_dtype common = common_dtype(count - conditions, operands + conditions);
  if (op >= MD_OP_BIT_AND && op <= MD_OP_SHIFT_RIGHT && md_dtype_is_float(common))
    return md_fail(context, MD_ERROR_ARGUMENT, "takes integers or bools, got %s", md_dtype_names[common]);
  if (common == MD_BOOL && (op == MD_OP_SUB || op == MD_OP_NEG))
    return md_fail(context, MD_ERROR_ARGUMENT, "is not defined for bools. Use ~t to invert them, or a ~ b");
  if (common == MD_BOOL && op == MD_OP_BIT_NOT) op = MD_OP_NOT;
  if (op >= MD_OP_DIV && op < MD_OP_EQ && !md_dtype_is_float(common)) common = MD_FLOAT32;
  *out = (md_formula){op, count, common, op >= MD_OP_EQ ? MD_BOOL : common};
  return MD_OK;
}

// ---- Checks of integer operands

static md_status check_divisor(md_context *context, const md_operand *divisor) {
  bool nonzero = divisor->value.integer != 0;
  if (divisor->tensor) MD_TRY(md_all_nonzero(context, divisor->tensor, &nonzero));
  return nonzero ? MD_OK : md_fail(context, MD_ERROR_ARGUMENT, "integer division by zero");
}

// A number that would come out as the result must fit it. A bound that no element can reach is harmless.
static md_status check_choices(md_context *context, const md_formula *formula, const md_operand *operands) {
  const md_dtype_facts *facts = &md_dtypes[formula->common];
  md_arithmetic op = formula->op;
  for (int i = 0; i < formula->count; i++) {
    int64_t value = operands[i].tensor ? 0 : operands[i].value.integer;
    bool is_ceiling = op == MD_OP_MINIMUM || (op == MD_OP_CLAMP && i == 2);
    bool is_floor = op == MD_OP_MAXIMUM || (op == MD_OP_CLAMP && i == 1);
    if (((double)value > facts->highest && !is_ceiling) || ((double)value < facts->lowest && !is_floor))
      return md_fail(context, MD_ERROR_ARGUMENT, "%" PRId64 " does not fit %s", value,
                     md_dtype_names[formula->common]);
  }
  return MD_OK;
}

static md_status check_integers(md_context *context, const md_formula *formula, const md_operand *operands) {
  md_arithmetic op = formula->op;
  if (op >= MD_OP_FLOOR_DIVIDE && op <= MD_OP_FMOD) return check_divisor(context, &operands[1]);
  if (op >= MD_OP_MINIMUM && op <= MD_OP_WHERE) return check_choices(context, formula, operands);
  if (op == MD_OP_POW && !operands[1].tensor && operands[1].value.integer < 0)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "integers have no negative powers. Write the exponent as a float");
  return MD_OK;
}

// ---- Computing

md_status md_broadcast_shape(md_context *context, int *ndim, int64_t *shape, int other_ndim,
                             const int64_t *other) {
  int count = MD_MAX(*ndim, other_ndim);
  int64_t both[MD_MAX_DIMS];
  for (int back = 1; back <= count; back++) {
    int64_t a = back <= *ndim ? shape[*ndim - back] : 1,
            b = back <= other_ndim ? other[other_ndim - back] : 1;
    if (a != b && a != 1 && b != 1)
      return md_fail(context, MD_ERROR_ARGUMENT, "the shapes %s and %s do not broadcast",
                     md_shape_text(*ndim, shape).text, md_shape_text(other_ndim, other).text);
    both[count - back] = a == 1 ? b : a;
  }
  memcpy(shape, both, (size_t)count * sizeof *shape);
  *ndim = count;
  return MD_OK;
}

static double real_of(const md_operand *number) {
  return number->dtype == MD_FLOAT64 ? number->value.real : (double)number->value.integer;
}

// A number as a term, kept in `room`. Beside 16-bit floats a factor keeps float32's precision, as in PyTorch.
static md_term number_term(const md_formula *formula, const md_operand *number, md_wide *room) {
  if (formula->common == MD_FLOAT32) {
    float single = (float)real_of(number);
    return (md_term){memcpy(room, &single, sizeof single), 0, MD_FLOAT32, .converted = true};
  }
  md_formula rounding = *formula;
  bool scales = formula->op == MD_OP_MUL || formula->op == MD_OP_DIV || formula->op == MD_OP_LERP;
  if (scales && (rounding.common == MD_FLOAT16 || rounding.common == MD_BFLOAT16))
    rounding.common = MD_FLOAT32;
  md_load_term(&rounding, (md_term){&number->value, 0, md_wide_dtype(number->dtype)}, 1, room);
  return (md_term){room, 0, md_wide_dtype(formula->common), .converted = true};
}

static bool is_picture(const md_tensor *tensor) {
  return md_can_defer(tensor->ndim, tensor->shape, &tensor, 1);
}

static md_status end_plain(md_chain *chain, md_tensor *out) {
  MD_TRY(md_chain_end(chain, out));
  md_meta_assign(&out->meta, &(md_meta){MD_TENSOR});
  return MD_OK;
}

static md_status compute_now(md_context *context, const md_formula *formula, const md_operand *operands,
                             md_term *terms, int ndim, const int64_t *shape, md_tensor *out) {
  const md_tensor *walked[MD_WALK_TENSORS] = {out};
  for (int i = 0; i < formula->count; i++) {
    const md_tensor *tensor = operands[i].tensor;
    walked[i + 1] = tensor ? tensor : out;
    if (tensor) MD_TRY(md_tensor_settle(context, tensor));
  }
  MD_TRY(md_tensor_new(context, formula->result, ndim, shape, out));
  md_walk walk;
  md_status status = md_walk_begin(context, &walk, formula->count + 1, walked);
  while (status == MD_OK && md_walk_next(&walk)) {
    for (int i = 0; i < formula->count; i++)
      if (operands[i].tensor) terms[i] = (md_term){walk.at[i + 1], walk.step[i + 1], operands[i].dtype};
    md_arithmetic_run(context->cpu, formula, walk.at[0], terms, walk.length);
  }
  return md_release_on_failure(status == MD_OK ? walk.status : status, out);
}

// The powers that formulas are full of are roots and products, as they are in PyTorch.
static bool is_simple_power(md_arithmetic op, const md_operand *operands) {
  if (op != MD_OP_POW || operands[1].tensor || operands[0].dtype != MD_FLOAT32) return false;
  double exponent = real_of(&operands[1]);
  return exponent == 0.5 || exponent == 2 || exponent == 3 || exponent == 4;
}

static md_status simple_power(md_context *context, md_operand base, double exponent, md_tensor *out) {
  if (exponent <= 2) return md_elementwise(context, exponent == 2 ? MD_OP_SQUARE : MD_OP_SQRT, 1, &base, out);
  md_tensor square = {0};
  MD_TRY(md_elementwise(context, MD_OP_SQUARE, 1, &base, &square));
  md_operand factors[] = {md_tensor_operand(&square), exponent == 3 ? base : md_tensor_operand(&square)};
  md_status status = md_elementwise(context, MD_OP_MUL, 2, factors, out);
  md_tensor_release(&square);
  return status;
}

md_status md_elementwise(md_context *context, md_arithmetic op, int count, const md_operand *operands,
                         md_tensor *out) {
  if (is_simple_power(op, operands)) return simple_power(context, operands[0], real_of(&operands[1]), out);
  md_formula formula;
  MD_TRY(formula_for(context, op, count, operands, &formula));
  if (!md_dtype_is_float(formula.common)) MD_TRY(check_integers(context, &formula, operands));
  md_wide numbers[MD_MAX_TERMS];
  md_term terms[MD_MAX_TERMS] = {0};
  const md_tensor *tensors[MD_MAX_TERMS] = {0};
  int ndim = 0;
  int64_t shape[MD_MAX_DIMS];
  for (int i = 0; i < count; i++) {
    tensors[i] = operands[i].tensor;
    if (tensors[i]) MD_TRY(md_broadcast_shape(context, &ndim, shape, tensors[i]->ndim, tensors[i]->shape));
    else terms[i] = number_term(&formula, &operands[i], &numbers[i]);
  }
  if (md_can_defer(ndim, shape, tensors, count))
    return md_defer_formula(context, &formula, tensors, terms, ndim, shape, out);
  return compute_now(context, &formula, operands, terms, ndim, shape, out);
}

md_status md_cast(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out) {
  if (dtype == tensor->dtype) return md_tensor_clone(context, tensor, out);
  if (is_picture(tensor)) {
    MD_TRY(md_defer_cast(context, tensor, dtype, out));
    md_meta_assign(&out->meta, &tensor->meta);
  } else {
    MD_TRY(md_tensor_dense(context, tensor, dtype, out));
  }
  out->meta.range = md_range_after_cast(tensor, dtype);
  return MD_OK;
}

static md_status look_up_now(md_context *context, const md_tensor *tensor, const md_tensor *table,
                             const md_tensor *out) {
  const char *entries = md_tensor_bytes(table);
  ptrdiff_t size = md_dtype_size(table->dtype);
  md_walk walk;
  MD_TRY(md_walk_begin(context, &walk, 2, (const md_tensor *[]){out, tensor}));
  while (md_walk_next(&walk))
    for (int64_t i = 0; i < walk.length; i++)
      memcpy(walk.at[0] + i * size, entries + (uint8_t)walk.at[1][i * walk.step[1]] * size, (size_t)size);
  return walk.status;
}

static void add_table(md_chain *chain, const md_tensor *table) {
  if (chain->status != MD_OK) return;
  md_raster output = chain->raster;
  output.dtype = table->dtype;
  size_t size = MD_TABLE_ENTRIES * (size_t)md_dtype_size(table->dtype), channels = (size_t)output.channels;
  char *tables = md_alloc(chain->context, size * channels);
  if (!tables) {
    md_chain_fail(chain, MD_ERROR_MEMORY);
    return;
  }
  for (size_t c = 0; c < channels; c++) memcpy(tables + c * size, md_tensor_bytes(table), size);
  md_chain_add(chain, &md_table_step, output, tables, size * channels);
  md_free(tables);
}

md_status md_look_up(md_context *context, const md_tensor *tensor, const md_tensor *table, md_tensor *out) {
  if (is_picture(tensor)) {
    md_chain chain = md_chain_begin(context, tensor);
    add_table(&chain, table);
    return end_plain(&chain, out);
  }
  MD_TRY(md_tensor_settle(context, tensor));
  MD_TRY(md_tensor_new(context, table->dtype, tensor->ndim, tensor->shape, out));
  return md_release_on_failure(look_up_now(context, tensor, table, out), out);
}
