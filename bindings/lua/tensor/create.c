// The functions that make a tensor from a shape or a range.
#include "bindings/lua/tensor/families.h"
#include "runtime/core/numbers.h"
#include "runtime/core/traits.h"
#include "runtime/math/deferred.h"
#include "runtime/math/generate.h"
#include "runtime/plan/plan.h"

#include <inttypes.h>

static md_dtype dtype_or(const md_argument *dtype, md_dtype otherwise) {
  return dtype->present ? (md_dtype)dtype->integer : otherwise;
}

// `shape` is a list of sizes, or a tensor whose shape and dtype are the defaults.
static md_tensor *push_new(const md_call *call, const md_argument *shape, const md_argument *dtype,
                           md_dtype otherwise) {
  md_tensor like = {.dtype = otherwise};
  if (shape->tensor) like = *shape->tensor;
  else like.ndim = md_argument_shape(shape, like.shape);
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_tensor_new(call->context, dtype_or(dtype, like.dtype), like.ndim, like.shape, out));
  return out;
}

static md_tensor *push_vector(const md_call *call, double count, md_dtype dtype) {
  return push_new(call, &(md_argument){.count = 1, .numbers = (double[]){MD_MIN(count, 0x1p62)}},
                  &(md_argument){0}, dtype);
}

static int fill(const md_call *call, const md_tensor *out, int value) {
  const md_tensor *values = md_call_tensor(call, value, out->dtype);
  MD_CALL_TRY(call, md_tensor_assign(call->context, out, values));
  if (md_lua_to_tensor(call->L, -1) != out) lua_pop(call->L, 1);
  return 1;
}

// Fills a new tensor with `variant`: 0 or 1.
static int constant(const md_call *call) {
  lua_pushinteger(call->L, call->variant);
  int value = lua_gettop(call->L);
  return fill(call, push_new(call, &call->given[0], &call->given[1], MD_FLOAT32), value);
}

static int full(const md_call *call) {
  int value = call->given[1].integer;
  md_dtype dtype = md_call_tensor(call, value, MD_DTYPE_COUNT)->dtype;
  return fill(call, push_new(call, &call->given[0], &call->given[2], dtype), value);
}

static int eye(const md_call *call) {
  double sides[] = {call->given[0].number, call->given[call->given[1].present].number};
  lua_pushinteger(call->L, 0);
  lua_pushinteger(call->L, 1);
  int one = lua_gettop(call->L);
  md_tensor diagonal =
      *push_new(call, &(md_argument){.count = 2, .numbers = sides}, &call->given[2], MD_FLOAT32);
  fill(call, md_lua_to_tensor(call->L, -1), one - 1);
  diagonal.ndim = 1;
  diagonal.shape[0] = MD_MIN(diagonal.shape[0], diagonal.shape[1]);
  diagonal.strides[0] += diagonal.strides[1];
  return fill(call, &diagonal, one);
}

static int generate(const md_call *call, md_series series, const md_tensor *out) {
  MD_CALL_TRY(call, md_generate(call->context, series, out));
  return 1;
}

static md_operand number_at(const md_call *call, const md_argument *argument, int64_t otherwise) {
  if (!argument->present) return md_integer_operand(otherwise);
  lua_State *L = call->L;
  if (lua_type(L, argument->integer) != LUA_TNUMBER || !isfinite(lua_tonumber(L, argument->integer)))
    md_lua_error(L, "%s: expected a finite number, got %s", call->who,
                 md_lua_describe(L, argument->integer).text);
  return md_call_operand(call, argument->integer);
}

static double real_of(md_operand number) {
  return number.dtype == MD_FLOAT64 ? number.value.real : (double)number.value.integer;
}

static int arange(const md_call *call) {
  const md_argument *given = call->given;
  bool has_start = given[1].present;
  if (!given[0].present && !has_start) md_lua_error(call->L, "arange: give at least the end");
  md_operand start = has_start ? number_at(call, &given[0], 0) : md_integer_operand(0);
  md_operand end = number_at(call, &given[has_start], 0), step = number_at(call, &given[2], 1);
  bool whole = start.dtype == MD_INT64 && end.dtype == MD_INT64 && step.dtype == MD_INT64;
  double span = real_of(end) - real_of(start);
  int64_t exact;
  if (whole && !__builtin_sub_overflow(end.value.integer, start.value.integer, &exact)) span = (double)exact;
  if (real_of(step) == 0 || span / real_of(step) < 0)
    md_lua_error(call->L, "arange: a step of %g does not lead from %g to %g", real_of(step), real_of(start),
                 real_of(end));
  const md_tensor *out =
      push_vector(call, ceil(span / real_of(step)), dtype_or(&given[3], whole ? MD_INT64 : MD_FLOAT32));
  if (whole) return generate(call, (md_series){MD_SERIES_INTEGERS, start.value, step.value}, out);
  return generate(call, (md_series){MD_SERIES_REALS, {.real = real_of(start)}, {.real = real_of(step)}}, out);
}

static int linspace(const md_call *call) {
  const md_argument *given = call->given;
  md_series series = {MD_SERIES_BETWEEN, {.real = given[0].number}, {.real = given[1].number}};
  return generate(call, series, push_vector(call, given[2].number, dtype_or(&given[3], MD_FLOAT32)));
}

static int random_reals(const md_call *call) {
  md_tensor like = {.dtype = MD_FLOAT32};
  if (call->given[0].tensor) like = *call->given[0].tensor;
  else like.ndim = md_argument_shape(&call->given[0], like.shape);
  if (dtype_or(&call->given[1], like.dtype) == MD_FLOAT32 && md_can_defer(like.ndim, like.shape, NULL, 0)) {
    md_tensor *field = md_lua_new_tensor(call->L);
    MD_CALL_TRY(call, md_defer_random(call->context, call->variant == MD_SERIES_NORMAL, &like, field));
    return 1;
  }
  const md_tensor *out = push_new(call, &call->given[0], &call->given[1], MD_FLOAT32);
  if (!md_dtype_is_float(out->dtype))
    md_lua_error(call->L, "%s: needs a float dtype, got %s. For integers use md.randint", call->who,
                 md_dtype_names[out->dtype]);
  return generate(call, (md_series){(md_series_kind)call->variant}, out);
}

static int randint(const md_call *call) {
  int64_t low = call->given[0].integer, high = call->given[1].integer;
  if (low >= high)
    md_lua_error(call->L, "randint: there is no integer from %" PRId64 " to below %" PRId64, low, high);
  const md_tensor *out = push_new(call, &call->given[2], &call->given[3], MD_INT64);
  if ((double)low < md_dtypes[out->dtype].lowest || (double)high - 1 > md_dtypes[out->dtype].highest)
    md_lua_error(call->L, "randint: %" PRId64 " to %" PRId64 " does not fit %s", low, high - 1,
                 md_dtype_names[out->dtype]);
  return generate(call, (md_series){MD_SERIES_RANDOM_INTEGERS, {low}, {high - 1}}, out);
}

static int randperm(const md_call *call) {
  const md_tensor *out = push_vector(call, call->given[0].number, MD_INT64);
  generate(call, (md_series){MD_SERIES_INTEGERS, {1}, {1}}, out);
  md_shuffle(call->context, out);
  return 1;
}

static int coordinates(const md_call *call) {
  const md_tensor *image = call->given[0].tensor;
  md_raster raster;
  MD_CALL_TRY(call, md_raster_of(call->context, image, &raster));
  if (md_type_has(image->meta.type, MD_TRAIT_COORDINATES)) {
    raster.height = image->meta.canvas.height;
    raster.width = image->meta.canvas.width;
  }
  for (int is_row = 0; is_row < 2; is_row++) {
    md_tensor *out = md_lua_new_tensor(call->L);
    MD_CALL_TRY(call, md_coordinate(call->context, is_row, raster.height, raster.width, call->location, out));
  }
  return 2;
}

#define SHAPE MD_SHAPE_PARAMETER("shape", "the sizes")
#define LIKE                                                                                                 \
  { "input", MD_ARG_TENSOR, "gives the shape and the dtype" }
#define DTYPE MD_DTYPE_PARAMETER("the dtype")
#define VALUE                                                                                                \
  { "fill_value", MD_ARG_VALUE, "a number or boolean" }
#define COUNT(name, doc, presence)                                                                           \
  { name, MD_ARG_INTEGER, doc, presence, .highest = INFINITY }
#define FUNCTION (MD_METHOD_FUNCTION | MD_METHOD_OWN_TYPE)

static const md_parameter of_shape[] = {SHAPE, MD_DTYPE_PARAMETER("float32 by default"), {0}};
static const md_parameter like_input[] = {LIKE, DTYPE, {0}};

// clang-format off
static const md_method methods[] = {
    {"zeros", constant, 0, of_shape, "A tensor of zeros.", "md.zeros({ 3, 48, 64 }, { dtype = \"uint8\" })", FUNCTION | MD_METHOD_SPREAD},
    {"ones", constant, 1, of_shape, "A tensor of ones.", "md.ones(2, 3)", FUNCTION | MD_METHOD_SPREAD},
    {"full", full, 0, MD_PARAMETERS(SHAPE, VALUE, MD_DTYPE_PARAMETER("by default int64, float32 or bool, as the value is")),
     "A tensor of one value.", "md.full({ 2, 3 }, 0.5)", FUNCTION},
    {"zeros_like", constant, 0, like_input, "Zeros in the shape of a tensor.", "md.zeros_like(image)", FUNCTION},
    {"ones_like", constant, 1, like_input, "Ones in the shape of a tensor.", "md.ones_like(image)", FUNCTION},
    {"full_like", full, 0, MD_PARAMETERS(LIKE, VALUE, DTYPE), "One value in the shape of a tensor.", "md.full_like(image, 114)", FUNCTION},
    {"eye", eye, 0, MD_PARAMETERS(COUNT("n", "the rows", MD_REQUIRED), COUNT("m", "the columns, by default as many", MD_OPTIONAL), DTYPE),
     "The identity matrix.", "md.eye(3)", FUNCTION},
    {"arange", arange, 0,
     MD_PARAMETERS({"start", MD_ARG_VALUE, "the first number; given alone, it is the end, and they start at 0", MD_OPTIONAL},
                   {"end", MD_ARG_VALUE, "the number to stop before", MD_OPTIONAL}, {"step", MD_ARG_VALUE, "1 by default", MD_OPTIONAL}, DTYPE),
     "Evenly stepped numbers, without the end, as in PyTorch.", "md.arange(0, 10, 2)", FUNCTION},
    {"linspace", linspace, 0,
     MD_PARAMETERS({"start", MD_ARG_NUMBER, "the first number"}, {"end", MD_ARG_NUMBER, "the last"}, COUNT("steps", "how many", MD_REQUIRED), DTYPE),
     "Evenly spaced numbers, with both ends.", "md.linspace(0, 1, 5)", FUNCTION},
    {"coordinates", coordinates, 0, MD_PARAMETERS({"image", MD_ARG_TENSOR, "gives the height and the width"}),
     "The column x and the row y of each pixel, from 0, as two float32 tensors of H x W that take no memory.",
     "md.coordinates(image)", FUNCTION, .returns = "moondog.Tensor ..."},
    {"rand", random_reals, MD_SERIES_UNIFORM, of_shape, "Random numbers from 0 to below 1.", "md.rand(3, 1, 1)", FUNCTION | MD_METHOD_SPREAD},
    {"randn", random_reals, MD_SERIES_NORMAL, of_shape, "Random numbers from the standard normal distribution.",
     "md.randn(image.shape)", FUNCTION | MD_METHOD_SPREAD},
    {"rand_like", random_reals, MD_SERIES_UNIFORM, like_input, "`md.rand` in the shape of a tensor.", "md.rand_like(boxes)", FUNCTION},
    {"randn_like", random_reals, MD_SERIES_NORMAL, like_input, "`md.randn` in the shape of a tensor.", "md.randn_like(boxes)", FUNCTION},
    {"randint", randint, 0,
     MD_PARAMETERS({"low", MD_ARG_INTEGER, "the least"}, {"high", MD_ARG_INTEGER, "one more than the greatest"}, SHAPE, MD_DTYPE_PARAMETER("int64 by default")),
     "Random integers from `low` to below `high`.", "md.randint(0, 10, { 4 })", FUNCTION},
    {"randperm", randperm, 0, MD_PARAMETERS(COUNT("n", "how many", MD_REQUIRED)), "The indices 1 to `n` in a random order.",
     "image[md.randperm(3)]", FUNCTION},
    {0},
};
// clang-format on

void md_lua_open_tensor_create(lua_State *L) { md_lua_add_methods(L, methods); }
