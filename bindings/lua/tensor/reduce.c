// Reductions, running totals and sorting.
#include "runtime/math/reduce.h"
#include "bindings/lua/tensor/families.h"
#include "runtime/geometry/follow.h"
#include "runtime/math/select.h"
#include "runtime/math/shape.h"
#include "runtime/math/sort.h"

#define DIMS                                                                                                 \
  {                                                                                                          \
    "dim", MD_ARG_INTEGERS, "the dimensions to reduce; without it, all, and the result is a Lua value",      \
        MD_OPTIONAL                                                                                          \
  }
#define KEEPDIM                                                                                              \
  { "keepdim", MD_ARG_BOOLEAN, "keeps reduced dimensions, with a size of 1", MD_DEFAULTED }
#define STABLE                                                                                               \
  { "stable", MD_ARG_BOOLEAN, "equal elements keep their order either way", MD_DEFAULTED, true }

static const md_parameter over_dims[] = {DIMS, KEEPDIM, {0}};
static const md_parameter over_dims_as[] = {
    DIMS, KEEPDIM, MD_DTYPE_PARAMETER("converts the elements first"), {0}};
static const md_parameter over_dim[] = {MD_DIM_PARAMETER(MD_OPTIONAL, 0), KEEPDIM, {0}};
static const md_parameter over_dim_or_with[] = {
    {"dim", MD_ARG_VALUE, "the dimension, or a tensor to compare with element by element", MD_OPTIONAL},
    KEEPDIM,
    {0}};
static const md_parameter spread[] = {
    DIMS,
    {"unbiased", MD_ARG_BOOLEAN, "divides by the count less 1", MD_DEFAULTED, true},
    KEEPDIM,
    {"correction", MD_ARG_NUMBER, "divides by the count less this", MD_OPTIONAL},
    {0}};
static const md_parameter along_dim[] = {MD_DIM_PARAMETER(MD_REQUIRED, 0), {0}};
static const md_parameter ordering[] = {
    MD_DIM_PARAMETER(MD_DEFAULTED, -1),
    {"descending", MD_ARG_BOOLEAN, "puts the greatest first", MD_DEFAULTED},
    STABLE,
    {0}};

static md_tensor *push_reduced(const md_call *call, const md_tensor *tensor, md_reduction reduction) {
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_reduce(call->context, tensor, reduction, out));
  md_follow_reduction(out, tensor, reduction.dims);
  return out;
}

// Turns the result on top of the stack into a Lua value if no dimension was named, unless it has to keep a
// type. A boolean result always becomes a Lua value, since Lua treats any tensor as true.
static int finish(const md_call *call, const md_argument *dim) {
  const md_tensor *out = md_lua_to_tensor(call->L, -1);
  if (!dim->present && out->ndim == 0 && (!call->like || out->dtype == MD_BOOL)) md_call_push_item(call, out);
  return 1;
}

static int reduce_tensor(const md_call *call, const md_tensor *tensor, const md_argument *dim) {
  push_reduced(call, tensor,
               (md_reduction){(md_reducer)call->variant, md_call_dims(call, dim), call->given[1].integer});
  return finish(call, dim);
}

static int reduce(const md_call *call) { return reduce_tensor(call, call->self, &call->given[0]); }

static int reduce_as(const md_call *call) {
  if (!call->given[2].present) return reduce(call);
  md_dtype dtype = (md_dtype)call->given[2].integer;
  md_tensor *cast = md_lua_new_tensor(call->L), *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_cast(call->context, call->self, dtype, cast));
  md_reduction reduction = {(md_reducer)call->variant, md_call_dims(call, &call->given[0]),
                            call->given[1].integer};
  const md_tensor *total = push_reduced(call, cast, reduction);
  MD_CALL_TRY(call, md_cast(call->context, total, dtype, out));
  lua_pop(call->L, 1);
  return finish(call, &call->given[0]);
}

static md_argument as_list(const md_argument *dim) {
  return (md_argument){dim->present, .count = dim->present, .numbers = &dim->number};
}

static int find_extreme(const md_call *call) {
  md_argument dim = as_list(&call->given[0]);
  return reduce_tensor(call, call->self, &dim);
}

static int extreme(const md_call *call) {
  const md_argument *first = &call->given[0];
  if (!first->present) return reduce(call);
  bool is_max = call->variant == MD_REDUCE_MAX;
  const md_tensor *other = md_lua_to_tensor(call->L, first->integer);
  if (other) {
    md_call_compute(call, is_max ? MD_OP_MAXIMUM : MD_OP_MINIMUM, 2,
                    (md_operand[]){md_tensor_operand(call->self), md_tensor_operand(other)});
    return 1;
  }
  // As math.max(t, 0) would be written.
  double dim = lua_tonumber(call->L, first->integer);
  if (lua_type(call->L, first->integer) == LUA_TNUMBER &&
      (dim == 0 || dim != floor(dim) || fabs(dim) > call->self->ndim))
    md_lua_error(
        call->L,
        "%s: %g is no dimension of %s: they count from 1. To compare each element with a number, use "
        "t:%simum(%g)",
        call->who, dim, md_tensor_text(call->self).text, call->who, dim);
  md_lua_arguments read;
  md_lua_read_argument(call->L, call->who, first->integer, along_dim, &read, 0);
  md_reduction reduction = {(md_reducer)call->variant,
                            1U << md_call_dim(call, read.values[0].number, call->self->ndim),
                            call->given[1].integer};
  md_tensor *values = md_lua_new_tensor(call->L), *positions = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_find_extremes(call->context, call->self, reduction, values, positions));
  md_follow_reduction(values, call->self, reduction.dims);
  md_follow_reduction(positions, call->self, reduction.dims);
  return 2;
}

static int deviation(const md_call *call) {
  const md_argument *given = call->given;
  push_reduced(call, call->self,
               (md_reduction){(md_reducer)call->variant, md_call_dims(call, &given[0]), given[2].integer,
                              given[3].present ? given[3].number : given[1].integer});
  return finish(call, &given[0]);
}

static int norm(const md_call *call) {
  double p = call->given[0].number;
  md_operand size =
      md_tensor_operand(md_call_compute(call, MD_OP_ABS, 1, (md_operand[]){md_tensor_operand(call->self)}));
  const md_tensor *powers = md_call_compute(call, MD_OP_POW, 2, (md_operand[]){size, md_real_operand(p)});
  const md_tensor *sum = push_reduced(
      call, powers,
      (md_reduction){MD_REDUCE_SUM, md_call_dims(call, &call->given[1]), call->given[2].integer});
  md_call_compute(call, MD_OP_POW, 2, (md_operand[]){md_tensor_operand(sum), md_real_operand(1 / p)});
  return finish(call, &call->given[1]);
}

static int accumulate(const md_call *call) {
  int dim = md_call_dim(call, call->given[0].number, call->self->ndim);
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_accumulate(call->context, call->self, (md_reducer)call->variant, dim, out));
  return 1;
}

// ---- Sorting

static md_tensor *push_order(const md_call *call, const md_tensor *tensor, int dim, bool descending) {
  md_tensor *order = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_argsort(call->context, tensor, dim, descending, order));
  return order;
}

// Sorts along `dim`, and pushes the `count` values from position `first` on, then their indices.
static int push_ranked(const md_call *call, const md_tensor *tensor, int dim, bool descending, int64_t first,
                       int64_t count) {
  md_tensor wanted = *push_order(call, tensor, dim, descending);
  md_narrow(&wanted, dim, first, count, 1);
  md_picks picks = {.one_by_one = true};
  picks.indices[dim] = &wanted;
  md_tensor *values = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_pick(call->context, tensor, &picks, values));
  md_call_push_copy(call, &wanted);
  return 2;
}

// sort, or argsort if `variant` is set.
static int sort(const md_call *call) {
  int dim = md_call_dim(call, call->given[0].number, call->self->ndim);
  if (!call->variant)
    return push_ranked(call, call->self, dim, call->given[1].integer, 0, call->self->shape[dim]);
  push_order(call, call->self, dim, call->given[1].integer);
  return 1;
}

static int topk(const md_call *call) {
  int k = call->given[0].integer, dim = md_call_dim(call, call->given[1].number, call->self->ndim);
  if (k > call->self->shape[dim])
    md_lua_error(call->L, "topk: k is %d, more than dimension %d of %s has", k, dim + 1,
                 md_tensor_text(call->self).text);
  return push_ranked(call, call->self, dim, call->given[2].integer, 0, k);
}

// If there is a NaN among the elements, the median is NaN and its index is that of argmax, which finds the
// NaN.
static int median(const md_call *call) {
  const md_tensor *tensor = call->self;
  bool has_dim = call->given[0].present;
  int dim = has_dim ? md_call_dim(call, call->given[0].number, tensor->ndim) : 0;
  if (!has_dim) {
    md_tensor *flat = md_lua_new_tensor(call->L);
    MD_CALL_TRY(call, md_reshape(call->context, tensor, 1, (int64_t[]){md_tensor_count(tensor)}, flat));
    tensor = flat;
  }
  const md_tensor *greatest = push_reduced(call, tensor, (md_reduction){MD_REDUCE_MAX, 1U << dim, true});
  const md_tensor *its_index = push_reduced(call, tensor, (md_reduction){MD_REDUCE_ARGMAX, 1U << dim, true});
  md_operand is_nan =
      md_tensor_operand(md_call_compute(call, MD_OP_ISNAN, 1, (md_operand[]){md_tensor_operand(greatest)}));
  push_ranked(call, tensor, dim, false, (tensor->shape[dim] - 1) / 2, 1);
  const md_tensor *middle[] = {md_lua_to_tensor(call->L, -2), md_lua_to_tensor(call->L, -1)};
  for (int i = 0; i < 1 + has_dim; i++) {
    md_operand operands[] = {is_nan, md_tensor_operand(i ? its_index : greatest),
                             md_tensor_operand(middle[i])};
    md_tensor *out = md_call_compute(call, MD_OP_WHERE, 3, operands);
    if (!has_dim || !call->given[1].integer) md_drop_dimension(out, dim);
  }
  return has_dim ? 2 : finish(call, &call->given[0]);
}

static int unique(const md_call *call) {
  md_distinct out;
  out.values = md_lua_new_tensor(call->L);
  out.inverse = md_lua_new_tensor(call->L);
  out.counts = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_unique(call->context, call->self, out));
  bool with_inverse = call->given[1].integer, with_counts = call->given[2].integer;
  if (!with_inverse) lua_remove(call->L, -2);
  if (!with_counts) lua_pop(call->L, 1);
  return 1 + with_inverse + with_counts;
}

static int bincount(const md_call *call) {
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_bincount(call->context, call->self, call->given[0].integer, out));
  return 1;
}

#define NUMBER .returns = "number|moondog.Tensor"
#define BOOLEAN .returns = "boolean|moondog.Tensor"
#define WITH_INDICES .returns = "number|moondog.Tensor, moondog.Tensor?"
#define PAIR .returns = "moondog.Tensor, moondog.Tensor"

// clang-format off
static const md_method methods[] = {
    {"sum", reduce_as, MD_REDUCE_SUM, over_dims_as, "The sum. Integers and bools give int64.", "image:sum { 2, 3 }", NUMBER},
    {"prod", reduce_as, MD_REDUCE_PROD, over_dims_as, "The product. Integers and bools give int64.", "boxes:prod(2)", NUMBER},
    {"mean", reduce_as, MD_REDUCE_MEAN, over_dims_as, "The mean. Integers and bools give float32.", "image:mean({ 2, 3 }, true)", NUMBER},
    {"var", deviation, MD_REDUCE_VAR, spread, "The variance.", NUMBER},
    {"std", deviation, MD_REDUCE_STD, spread, "The standard deviation.", NUMBER},
    {"norm", norm, 0, MD_PARAMETERS({"p", MD_ARG_NUMBER, "the order", MD_DEFAULTED, 2, .positive = true}, DIMS, KEEPDIM),
     "The vector norm.", "points:norm(2, -1)", NUMBER},
    {"any", reduce, MD_REDUCE_ANY, over_dims, "Whether any element is other than 0.", "image:gt(250):any()", BOOLEAN},
    {"all", reduce, MD_REDUCE_ALL, over_dims, "Whether all elements are other than 0.", "boxes:ge(0):all(2)", BOOLEAN},
    {"count_nonzero", reduce, MD_REDUCE_COUNT_NONZERO, over_dims, "How many elements are other than 0.", NUMBER},
    {"amin", reduce, MD_REDUCE_MIN, over_dims, "The least element over any dimensions.", "image:amin { 2, 3 }", NUMBER},
    {"amax", reduce, MD_REDUCE_MAX, over_dims, "The greatest element over any dimensions.", "image:amax { 2, 3 }", NUMBER},
    {"min", extreme, MD_REDUCE_MIN, over_dim_or_with, "The least element; along a dimension, also its index.", WITH_INDICES},
    {"max", extreme, MD_REDUCE_MAX, over_dim_or_with, "The greatest element; along a dimension, also its index.", WITH_INDICES},
    {"argmin", find_extreme, MD_REDUCE_ARGMIN, over_dim, "The index, from 1, of the first least element.", "image:argmin(1)", NUMBER},
    {"argmax", find_extreme, MD_REDUCE_ARGMAX, over_dim, "The index, from 1, of the first greatest element.", "image:argmax(1)", NUMBER},
    {"median", median, 0, over_dim, "The middle element, or the lower of two; along a dimension, also its index.", WITH_INDICES},
    {"cumsum", accumulate, MD_REDUCE_SUM, along_dim, "The running sums along a dimension."},
    {"cumprod", accumulate, MD_REDUCE_PROD, along_dim, "The running products along a dimension."},
    {"sort", sort, false, ordering, "The sorted elements along a dimension, and their indices. NaN is the greatest.", PAIR},
    {"argsort", sort, true, ordering, "The indices, from 1, that sort along a dimension."},
    {"topk", topk, 0,
     MD_PARAMETERS({"k", MD_ARG_INTEGER, "how many", .highest = INFINITY}, MD_DIM_PARAMETER(MD_DEFAULTED, -1),
                   {"largest", MD_ARG_BOOLEAN, "takes the greatest, not the least", MD_DEFAULTED, true},
                   {"sorted", MD_ARG_BOOLEAN, "they come sorted either way", MD_DEFAULTED, true}),
     "The `k` greatest elements along a dimension, and their indices.", PAIR},
    {"unique", unique, 0,
     MD_PARAMETERS({"sorted", MD_ARG_BOOLEAN, "they come sorted either way", MD_DEFAULTED, true},
                   {"return_inverse", MD_ARG_BOOLEAN, "also gives each element's index among them", MD_DEFAULTED},
                   {"return_counts", MD_ARG_BOOLEAN, "also gives how often each occurs", MD_DEFAULTED}),
     "The distinct elements, ascending.", "mask:unique { return_counts = true }", .returns = "moondog.Tensor ..."},
    {"bincount", bincount, 0, MD_PARAMETERS({"minlength", MD_ARG_INTEGER, "the least number of bins", MD_DEFAULTED, .highest = INFINITY}),
     "How often each integer occurs. The first element counts the zeros.", "image:bincount { minlength = 256 }"},
    {0},
};
// clang-format on

void md_lua_open_tensor_reduce(lua_State *L) { md_lua_add_methods(L, methods); }
