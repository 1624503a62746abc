// The methods that change a tensor's shape or order, cut it up, or join several.
#include "runtime/math/shape.h"
#include "bindings/lua/tensor/families.h"
#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/geometry/follow.h"
#include "runtime/math/select.h"

#include <inttypes.h>

// Lua's stack holds a million values.
enum { MOST_RESULTS = 100000 };

static int dim_at(const md_call *call, int slot) {
  return md_call_dim(call, call->given[slot].number, call->self->ndim);
}

static void check_room(const md_call *call, int ndim) {
  if (ndim > MD_MAX_DIMS)
    md_lua_error(call->L, "%s: a tensor has at most %d dimensions", call->who, MD_MAX_DIMS);
}

enum { RESHAPE, VIEW, EXPAND };

// As in PyTorch, the result shares its data wherever strides can express the shape. Where they cannot,
// PyTorch's `view` fails. Here it can still be read.
static int push_reshaped(const md_call *call, int ndim, const int64_t *shape) {
  md_tensor view = *call->self;
  bool is_view = true;
  MD_CALL_TRY(call, call->variant == EXPAND ? md_expand(call->context, &view, ndim, shape)
                                            : md_view_as(call->context, &view, ndim, shape, &is_view));
  if (is_view) {
    md_call_push_view(call, &view);
    return 1;
  }
  md_tensor *copy = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_reshape(call->context, call->self, ndim, shape, copy));
  copy->meta.range = call->self->meta.range;
  md_range_mix_channels(&copy->meta.range);
  copy->storage->stands_for_view = call->variant == VIEW;
  return 1;
}

static int reshape(const md_call *call) {
  int64_t shape[MD_MAX_DIMS];
  return push_reshaped(call, md_argument_shape(&call->given[0], shape), shape);
}

static int reshape_as(const md_call *call) {
  return push_reshaped(call, call->given[0].tensor->ndim, call->given[0].tensor->shape);
}

static int flatten(const md_call *call) {
  if (call->self->ndim == 0) return push_reshaped(call, 1, (int64_t[]){1});
  int first = dim_at(call, 0), last = dim_at(call, 1);
  if (first > last) md_lua_error(call->L, "flatten: start_dim comes after end_dim");
  md_tensor flat = *call->self;
  for (; last > first; last--) {
    flat.shape[first] *= flat.shape[last];
    md_drop_dimension(&flat, last);
  }
  return push_reshaped(call, flat.ndim, flat.shape);
}

static int squeeze(const md_call *call) {
  unsigned dims = md_call_dims(call, &call->given[0]);
  md_tensor view = *call->self;
  for (int dim = view.ndim - 1; dim >= 0; dim--)
    if (dims >> dim & 1 && view.shape[dim] == 1) md_drop_dimension(&view, dim);
  md_call_push_view(call, &view);
  return 1;
}

static int unsqueeze(const md_call *call) {
  check_room(call, call->self->ndim + 1);
  int dim = md_call_dim(call, call->given[0].number, call->self->ndim + 1);
  md_tensor view = *call->self;
  md_insert_dimension(&view, dim);
  md_call_push_view(call, &view);
  return 1;
}

static int contiguous(const md_call *call) {
  (md_tensor_is_dense(call->self) ? md_call_push_view : md_call_push_copy)(call, call->self);
  return 1;
}

// ---- Order

static int permute(const md_call *call) {
  const md_argument *dims = &call->given[0];
  int order[MD_MAX_DIMS];
  if (dims->count != call->self->ndim)
    md_lua_error(call->L, "permute: %s needs %d dimensions named, got %d", md_tensor_text(call->self).text,
                 call->self->ndim, dims->count);
  md_call_dims(call, dims);
  for (int i = 0; i < dims->count; i++) order[i] = md_call_dim(call, dims->numbers[i], dims->count);
  md_tensor view = *call->self;
  md_permute(&view, order);
  md_call_push_view(call, &view);
  return 1;
}

static int movedim(const md_call *call) {
  int from = dim_at(call, 0), to = dim_at(call, 1);
  md_tensor view = *call->self;
  md_move_dimension(&view, from, to);
  md_call_push_view(call, &view);
  return 1;
}

// transpose, or t if `variant` is set.
static int transpose(const md_call *call) {
  int ndim = call->self->ndim, order[MD_MAX_DIMS] = {0, 1, 2, 3, 4, 5, 6, 7};
  if (call->variant && ndim > 2)
    md_lua_error(call->L, "t: takes a matrix, got %s. Use transpose or permute",
                 md_tensor_text(call->self).text);
  int a = call->variant ? 0 : dim_at(call, 0), b = call->variant ? ndim == 2 : dim_at(call, 1);
  order[a] = b;
  order[b] = a;
  md_tensor view = *call->self;
  md_permute(&view, order);
  md_call_push_view(call, &view);
  return 1;
}

static int flip(const md_call *call) {
  unsigned dims = md_call_dims(call, &call->given[0]);
  md_tensor view = *call->self;
  for (int dim = 0; dim < view.ndim; dim++)
    if (dims >> dim & 1) md_narrow(&view, dim, view.shape[dim] - 1, view.shape[dim], -1);
  md_call_push_copy(call, &view);
  return 1;
}

// Replaces the tensor on top of the stack.
static void cycle(const md_call *call, int dim, int64_t first, int64_t repeats, int64_t times) {
  const md_tensor *tensor = md_lua_to_tensor(call->L, -1);
  int64_t count;
  if (__builtin_mul_overflow(tensor->shape[dim], times, &count)) count = INT64_MAX;
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_cycle(call->context, tensor, dim, first, repeats, count, out));
  md_follow_cycle(out, tensor, dim, first, repeats);
  lua_remove(call->L, -2);
}

static int roll(const md_call *call) {
  const md_argument *shifts = &call->given[0], *dims = &call->given[1];
  const md_tensor *self = call->self;
  if (shifts->count != (dims->present ? dims->count : 1))
    md_lua_error(call->L, "roll: give one shift for each dimension");
  if (dims->present) md_call_push_view(call, self);
  else push_reshaped(call, 1, (int64_t[]){md_tensor_count(self)});
  for (int i = 0; i < shifts->count; i++) {
    int dim = dims->present ? md_call_dim(call, dims->numbers[i], self->ndim) : 0;
    int64_t size = md_lua_to_tensor(call->L, -1)->shape[dim];
    cycle(call, dim, md_integer_division(MD_OP_REMAINDER, -(int64_t)shifts->numbers[i], size), 1, 1);
  }
  if (!dims->present) md_tensor_set_dense_shape(md_lua_to_tensor(call->L, -1), self->ndim, self->shape);
  return 1;
}

static int tile(const md_call *call) {
  const md_argument *times = &call->given[0];
  check_room(call, times->count);
  md_tensor *start = md_call_push_copy(call, call->self);
  while (start->ndim < times->count) md_insert_dimension(start, 0);
  for (int ndim = start->ndim, back = 1; back <= times->count; back++)
    if (times->numbers[times->count - back] != 1)
      cycle(call, ndim - back, 0, 1, (int64_t)times->numbers[times->count - back]);
  return 1;
}

static int repeat_interleave(const md_call *call) {
  bool has_dim = call->given[1].present;
  if (has_dim) md_call_push_view(call, call->self);
  else push_reshaped(call, 1, (int64_t[]){md_tensor_count(call->self)});
  cycle(call, has_dim ? dim_at(call, 1) : 0, 0, call->given[0].integer, call->given[0].integer);
  return 1;
}

// ---- Cutting up and joining

static int make_room_for(const md_call *call, int64_t count) {
  if (count > MOST_RESULTS || !lua_checkstack(call->L, (int)count + LUA_MINSTACK))
    md_lua_error(call->L, "%s: %" PRId64 " results are too many for one call. Walk the tensor with ipairs",
                 call->who, count);
  return (int)count;
}

static int unbind(const md_call *call) {
  int dim = dim_at(call, 0), count = make_room_for(call, call->self->shape[dim]);
  for (int i = 0; i < count; i++) {
    md_tensor part = *call->self;
    md_narrow(&part, dim, i, 1, 1);
    md_drop_dimension(&part, dim);
    md_call_push_part(call, &part);
  }
  return count;
}

// split, or chunk if `variant` is set.
static int split(const md_call *call) {
  const md_argument *sizes = &call->given[0];
  int dim = dim_at(call, 1);
  int64_t total = call->self->shape[dim], each = sizes->integer, listed = 0;
  if (call->variant) each = MD_MAX((total + each - 1) / each, 1);
  for (int i = 0; i < sizes->count; i++) listed += (int64_t)sizes->numbers[i];
  if (sizes->is_list ? listed != total : each == 0)
    md_lua_error(call->L, "%s: the sizes add up to %" PRId64 ", and dimension %d has %" PRId64, call->who,
                 listed, dim + 1, total);
  int count = make_room_for(call, sizes->is_list ? sizes->count : MD_MAX((total + each - 1) / each, 1));
  for (int64_t i = 0, first = 0; i < count; i++) {
    md_tensor part = *call->self;
    md_narrow(&part, dim, first, sizes->is_list ? (int64_t)sizes->numbers[i] : MD_MIN(each, total - first),
              1);
    first += md_call_push_view(call, &part)->shape[dim];
  }
  return count;
}

// cat, or stack if `variant` is set.
static int join(const md_call *call) {
  lua_State *L = call->L;
  int list = call->given[0].integer, ndim = 0;
  size_t count = lua_istable(L, list) ? lua_rawlen(L, list) : 0;
  if (count == 0 || count > INT32_MAX)
    md_lua_error(L, "%s: expected a list of one or more tensors, got %s", call->who,
                 md_lua_describe(L, list).text);
  const md_tensor **tensors = (const md_tensor **)lua_newuserdatauv(L, count * sizeof(md_tensor *), 0);
  lua_newtable(L); // keeps them alive, whatever a finalizer does to the list
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, list, (lua_Integer)i + 1);
    tensors[i] = md_lua_to_tensor(L, -1);
    if (!tensors[i]) { // such as the numbers that indexing gives
      tensors[i] = md_call_tensor(call, lua_gettop(L), MD_DTYPE_COUNT);
      lua_remove(L, -2);
    }
    ndim = MD_MAX(ndim, tensors[i]->ndim);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  int dim = md_call_dim(call, call->given[1].number, ndim + call->variant);
  md_tensor *out = md_lua_new_tensor(L);
  MD_CALL_TRY(call, (call->variant ? md_stack : md_cat)(call->context, tensors, count, dim, out));
  return 1;
}

static int size(const md_call *call) {
  if (call->given[0].present) lua_pushinteger(call->L, call->self->shape[dim_at(call, 0)]);
  else lua_getfield(call->L, 1, "shape");
  return 1;
}

// The number of dimensions, or of elements if `variant` is set.
static int count_of(const md_call *call) {
  lua_pushinteger(call->L, call->variant ? md_tensor_count(call->self) : call->self->ndim);
  return 1;
}

static const md_parameter new_shape[] = {MD_SHAPE_PARAMETER("shape", "the sizes; -1 stands for what is left"),
                                         {0}};
static const md_parameter like_other[] = {{"other", MD_ARG_TENSOR, "gives the shape"}, {0}};
static const md_parameter joined[] = {
    {"tensors", MD_ARG_VALUE, "a list of tensors"}, MD_DIM_PARAMETER(MD_DEFAULTED, 1), {0}};

#define SEVERAL .returns = "moondog.Tensor ..."

// clang-format off
static const md_method methods[] = {
    {"size", size, 0, MD_PARAMETERS(MD_DIM_PARAMETER(MD_OPTIONAL, 0)), "The size of a dimension, or the list of all.",
     "image:size(-1)", .returns = "integer|integer[]"},
    {"dim", count_of, false, NULL, "The number of dimensions.", .returns = "integer"},
    {"numel", count_of, true, NULL, "The number of elements.", .returns = "integer"},
    {"reshape", reshape, RESHAPE, new_shape, "The same elements in another shape: on the same data, unless their order in memory forbids it.", "image:reshape(3, -1)", MD_METHOD_SPREAD},
    {"view", reshape, VIEW, new_shape, "The same data in another shape. Where `reshape` would copy, the result cannot be written to.", "image:view(3, -1)", MD_METHOD_SPREAD},
    {"reshape_as", reshape_as, RESHAPE, like_other, "Reshapes to the shape of `other`.", "image:flatten():reshape_as(image)"},
    {"expand", reshape, EXPAND, MD_PARAMETERS(MD_SHAPE_PARAMETER("shape", "the sizes; -1 keeps one")),
     "Repeats the dimensions of size 1, and may add leading ones, on the same data.", "image[1]:expand(3, -1, -1)", MD_METHOD_SPREAD},
    {"expand_as", reshape_as, EXPAND, like_other, "Expands to the shape of `other`.", "image[1]:expand_as(image)"},
    {"flatten", flatten, 0,
     MD_PARAMETERS({"start_dim", MD_ARG_INTEGER, "the first", MD_DEFAULTED, 1}, {"end_dim", MD_ARG_INTEGER, "the last", MD_DEFAULTED, -1}),
     "Merges adjacent dimensions, as `reshape` does.", "image:flatten(2)"},
    {"squeeze", squeeze, 0, MD_PARAMETERS({"dim", MD_ARG_INTEGERS, "only these", MD_OPTIONAL}),
     "Removes dimensions of size 1, on the same data.", NULL, MD_METHOD_SPREAD},
    {"unsqueeze", unsqueeze, 0, MD_PARAMETERS(MD_DIM_PARAMETER(MD_REQUIRED, 0)), "Adds a dimension of size 1, on the same data.", "image:unsqueeze(1)"},
    {"contiguous", contiguous, 0, NULL, "The same elements, adjacent in memory: on the same data if they already are."},
    {"permute", permute, 0, MD_PARAMETERS(MD_SHAPE_PARAMETER("dims", "the dimensions in their new order")),
     "Reorders the dimensions, on the same data.", "image:permute(2, 3, 1)", MD_METHOD_SPREAD},
    {"movedim", movedim, 0, MD_PARAMETERS({"source", MD_ARG_INTEGER, "the dimension"}, {"destination", MD_ARG_INTEGER, "its new place"}),
     "Moves one dimension, on the same data.", "image:movedim(1, -1)"},
    {"transpose", transpose, false, MD_PARAMETERS({"dim0", MD_ARG_INTEGER, "one dimension"}, {"dim1", MD_ARG_INTEGER, "the other"}),
     "Swaps two dimensions, on the same data.", "image:transpose(2, 3)"},
    {"t", transpose, true, NULL, "Transposes a matrix, on the same data.", "boxes:t()"},
    {"flip", flip, 0, MD_PARAMETERS({"dims", MD_ARG_INTEGERS, "the dimensions"}), "Reverses dimensions.", "image:flip(1)", MD_METHOD_SPREAD},
    {"roll", roll, 0,
     MD_PARAMETERS({"shifts", MD_ARG_INTEGERS, "how far"}, {"dims", MD_ARG_INTEGERS, "the dimensions; without them, as if flattened", MD_OPTIONAL}),
     "Shifts the elements round.", "image:roll({ 8, 16 }, { 2, 3 })"},
    {"tile", tile, 0, MD_PARAMETERS({"dims", MD_ARG_INTEGERS, "how often to repeat each of the last dimensions", .highest = INFINITY}),
     "Repeats the whole tensor. It stands in for PyTorch's `repeat`, which is a keyword in Lua.", "image:tile(2, 2)", MD_METHOD_SPREAD},
    {"repeat_interleave", repeat_interleave, 0,
     MD_PARAMETERS({"repeats", MD_ARG_INTEGER, "how often", .highest = INFINITY}, MD_DIM_PARAMETER(MD_OPTIONAL, 0)),
     "Repeats each slice of a dimension, or each element.", "image:repeat_interleave(2, -1)"},
    {"unbind", unbind, 0, MD_PARAMETERS(MD_DIM_PARAMETER(MD_DEFAULTED, 1)),
     "Every slice of a dimension, on the same data. Those of a vector are Lua values.", "boxes:unbind(2)", SEVERAL},
    {"split", split, false,
     MD_PARAMETERS({"split_size", MD_ARG_INTEGERS, "the size of every piece, or a list of each one's", .highest = INFINITY}, MD_DIM_PARAMETER(MD_DEFAULTED, 1)),
     "Cuts a dimension into pieces, on the same data.", "boxes:split(2, 2)", SEVERAL},
    {"chunk", split, true, MD_PARAMETERS({"chunks", MD_ARG_INTEGER, "at most how many", .positive = true}, MD_DIM_PARAMETER(MD_DEFAULTED, 1)),
     "Cuts a dimension into pieces of one size, but for the last, on the same data.", "image:chunk(2, 3)", SEVERAL},
    {"cat", join, false, joined, "Joins tensors along one of their dimensions.", "md.cat({ image, image }, 3)", MD_METHOD_FUNCTION},
    {"stack", join, true, joined, "Joins tensors of one shape along a new dimension.", "md.stack { image, image }", MD_METHOD_FUNCTION},
    {0},
};
// clang-format on

void md_lua_open_tensor_shape(lua_State *L) { md_lua_add_methods(L, methods); }
