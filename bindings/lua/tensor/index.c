// Indexing, assignment, and the methods that pick or write elements.
#include "bindings/lua/tensor/families.h"
#include "runtime/core/range.h"
#include "runtime/device/location.h"
#include "runtime/geometry/follow.h"
#include "runtime/geometry/polygons.h"
#include "runtime/math/deferred.h"
#include "runtime/math/select.h"
#include "runtime/math/shape.h"

#include <inttypes.h>
#include <string.h>

// A key applied to a tensor. Integers and ranges narrow `view`; index tensors and masks are collected in
// `picks`, to be applied to that view.
typedef struct target {
  md_tensor view; // holds no reference
  md_picks picks;
  bool has_picks;
  int dim;     // the view's dimension that the key's next entry applies to
  int dropped; // how many dimensions integer indices have removed
} target;

static int64_t integer_at(const md_call *call, int index) {
  int is_integer = 0;
  lua_Integer value =
      lua_type(call->L, index) == LUA_TNUMBER ? lua_tointegerx(call->L, index, &is_integer) : 0;
  if (!is_integer)
    md_lua_error(call->L, "%s: expected an integer, a range such as {1, 3}, {} or a tensor, got %s",
                 call->who, md_lua_describe(call->L, index).text);
  return value;
}

static int64_t resolve(const md_call *call, int64_t index, int dim, int64_t size) {
  int64_t position;
  MD_CALL_TRY(call, md_resolve_index(call->context, index, dim, size, &position));
  return position;
}

// Raises on string keys and nil holes, which would otherwise select everything silently.
static int list_length(const md_call *call, int index) {
  lua_State *L = call->L;
  lua_Unsigned count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) count++;
  if (count != lua_rawlen(L, index) || count > MD_MAX_DIMS)
    md_lua_error(L, "%s: expected a list with one entry for each dimension, got %s", call->who,
                 md_lua_describe(L, index).text);
  return (int)count;
}

static void apply_range(const md_call *call, int index, target *t) {
  int length = list_length(call, index);
  if (length > 3)
    md_lua_error(call->L,
                 "%s: a range is {first, last} or {first, last, step}, got %s. To pick several, use a tensor",
                 call->who, md_lua_describe(call->L, index).text);
  int64_t range[] = {0, 0, 1}, size = t->view.shape[t->dim];
  for (int i = 0; i < length; i++) {
    lua_rawgeti(call->L, index, i + 1);
    range[i] = integer_at(call, -1);
    lua_pop(call->L, 1);
  }
  if (length > 0) {
    // A range is empty if it ends just before it starts, even at the far end.
    bool starts_past_end = length > 1 && range[0] == size + 1;
    int64_t first = starts_past_end ? size : resolve(call, range[0], t->dim + t->dropped, size);
    int64_t last = length == 1                   ? first
                   : size == 0 && range[1] == -1 ? -1
                                                 : resolve(call, range[1], t->dim + t->dropped, size);
    if (last < first - 1 || range[2] < 1)
      md_lua_error(call->L, "%s: the range %s does not run forwards. To reverse, use t:flip(dim)", call->who,
                   md_lua_describe(call->L, index).text);
    md_narrow(&t->view, t->dim, first, last < first ? 0 : (last - first) / range[2] + 1, range[2]);
  }
  t->dim++;
}

// PyTorch takes a uint8 index for flags, and a lookup such as `table[image]` takes it for positions. Where it
// can be flags, either reading could be silently wrong.
static void refuse_flags(const md_call *call, const md_tensor *picker, const target *t) {
  if (picker->dtype != MD_UINT8 || picker->ndim == 0 || t->dim + picker->ndim > t->view.ndim ||
      memcmp(picker->shape, t->view.shape + t->dim, (size_t)picker->ndim * sizeof *picker->shape) != 0)
    return;
  md_tensor *dense = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_tensor_dense(call->context, picker, MD_UINT8, dense));
  const uint8_t *values = md_tensor_bytes(dense);
  int64_t count = md_tensor_count(dense), ones = 0;
  while (ones < count && values[ones] == 1) ones++;
  // One element of one is the same either way.
  if (count > 0 && (memchr(values, 0, (size_t)count) || (ones == count && (count > 1 || picker->ndim > 1))))
    md_lua_error(call->L,
                 "%s: %s could hold flags or positions. Give index:bool() for flags, or index:long() for "
                 "positions, which count from 1",
                 call->who, md_tensor_text(picker).text);
  lua_pop(call->L, 1);
}

static void apply_entry(const md_call *call, int index, target *t) {
  if (t->dim >= t->view.ndim)
    md_lua_error(call->L, "%s: too many indices for %s", call->who, md_tensor_text(call->self).text);
  const md_tensor *picker = md_lua_to_tensor(call->L, index);
  if (picker) {
    refuse_flags(call, picker, t);
    t->picks.indices[t->dim] = picker;
    t->has_picks = true;
    t->dim += picker->dtype == MD_BOOL ? picker->ndim : 1;
  } else if (lua_istable(call->L, index)) {
    apply_range(call, index, t);
  } else {
    md_narrow(&t->view, t->dim,
              resolve(call, integer_at(call, index), t->dim + t->dropped, t->view.shape[t->dim]), 1, 1);
    md_drop_dimension(&t->view, t->dim);
    t->dropped++;
  }
}

// The key is at index 2. Its entries stay on the stack, which keeps the tensors among them alive.
static void apply_key(const md_call *call, target *t) {
  lua_State *L = call->L;
  *t = (target){.view = *call->self};
  if (call->self->meta.type == MD_POLYGONS)
    md_lua_error(
        L,
        "%s: Polygons give one object's rings as polygons[i]. Choose objects with md.select_instances, "
        "or index the vertices through polygons:as_tensor()",
        call->who);
  if (!lua_istable(L, 2)) {
    apply_entry(call, 2, t);
    return;
  }
  luaL_checkstack(L, MD_MAX_DIMS + LUA_MINSTACK, NULL);
  for (int i = 1, length = list_length(call, 2); i <= length; i++) {
    lua_rawgeti(L, 2, i);
    apply_entry(call, lua_gettop(L), t);
  }
}

static int64_t length_of(const md_tensor *tensor) {
  return tensor->meta.type == MD_POLYGONS ? md_polygons_count(tensor) : tensor->shape[0];
}

// ipairs reads one past the end and expects nil, so a C caller gets that. From Lua code it is an error.
static bool ends_ipairs(lua_State *L, const md_tensor *tensor) {
  lua_Debug caller;
  return lua_isinteger(L, 2) && tensor->ndim > 0 && lua_tointeger(L, 2) == length_of(tensor) + 1 &&
         lua_getstack(L, 1, &caller) && lua_getinfo(L, "S", &caller) && caller.what[0] == 'C';
}

// Pushes one object's rings, as a list of K x 2 views.
static int push_rings(const md_call *call, int64_t index) {
  int object = (int)resolve(call, index, 0, length_of(call->self));
  md_polygons polygons;
  MD_CALL_TRY(call, md_polygons_open(call->context, call->self, &polygons));
  const int32_t *first_ring = polygons.first_ring, *first_vertex = polygons.first_vertex; // outlive the close
  md_polygons_close(&polygons);
  lua_newtable(call->L);
  for (int ring = first_ring[object]; ring < first_ring[object + 1]; ring++) {
    md_narrow(md_call_push_view(call, call->self), 0, first_vertex[ring],
              first_vertex[ring + 1] - first_vertex[ring], 1);
    lua_rawseti(call->L, -2, ring - first_ring[object] + 1);
  }
  return 1;
}

// Whether only whole rows of a GPU tensor are picked, as in reordering a batch. That needs no copy to the
// CPU.
static bool picks_rows_on_gpu(const md_tensor *tensor, const md_picks *picks) {
  for (int dim = 1; dim < MD_MAX_DIMS; dim++)
    if (picks->indices[dim]) return false;
  return tensor->location && tensor->storage->deferred && md_tensor_is_whole(tensor) && tensor->ndim >= 3 &&
         !picks->one_by_one && picks->indices[0] && picks->indices[0]->ndim == 1;
}

static md_status pick(md_context *context, const md_tensor *tensor, const md_picks *picks, md_tensor *out) {
  if (!picks_rows_on_gpu(tensor, picks)) return md_pick(context, tensor, picks, out);
  md_tensor all = {0}, rows = {0};
  MD_TRY(md_tensor_new(context, MD_INT64, 1, tensor->shape, &all));
  for (int64_t row = 0; row < all.shape[0]; row++) ((int64_t *)md_tensor_bytes(&all))[row] = row;
  md_status status = md_pick(context, &all, picks, &rows);
  if (status == MD_OK)
    status = md_device_pick_rows(context, tensor, md_tensor_bytes(&rows), rows.shape[0], out);
  if (status == MD_OK) out->meta.range = tensor->meta.range;
  if (tensor->ndim == 3) md_range_mix_channels(&out->meta.range);
  md_tensor_release(&rows);
  md_tensor_release(&all);
  return status;
}

static int push_picked(const md_call *call, const md_tensor *tensor, const md_picks *picks) {
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, pick(call->context, tensor, picks, out));
  MD_CALL_TRY(call, md_follow_picks(call->context, out, tensor, picks->indices, picks->one_by_one));
  if (out->ndim == 0) md_call_push_item(call, out);
  return 1;
}

int md_lua_index_tensor(lua_State *L) {
  md_call call = md_call_begin(L, "indexing");
  md_call_locate(&call, 1, 1);
  call.self = md_lua_check_any_tensor(L, 1, call.who);
  if (ends_ipairs(L, call.self)) return 0;
  if (call.self->meta.type == MD_POLYGONS && lua_type(L, 2) == LUA_TNUMBER)
    return push_rings(&call, integer_at(&call, 2));
  target t;
  apply_key(&call, &t);
  if (t.has_picks) push_picked(&call, &t.view, &t.picks);
  else md_call_push_part(&call, &t.view);
  return md_call_end(&call, 1);
}

// Numbers, and pixels of the same range, leave the range as it is. Others may be the first step of a
// rescaling, as in `image[1] = image[1] / 255`.
static void note_assigned(const md_tensor *written, const md_tensor *values, bool is_all) {
  if (values->ndim < 2 || !md_dtype_is_float(written->dtype) ||
      md_tensor_count(values) == md_channel_count(values))
    return;
  md_range range = md_range_after_cast(values, written->dtype);
  if (range.count > 0 && range.kind == written->meta.range.kind &&
      md_ranges_agree(&range, &written->meta.range))
    return;
  md_note_new_range(written, is_all ? range : (md_range){0});
}

static int assign(lua_State *L) {
  md_call call = md_call_begin(L, "assignment");
  call.self = md_lua_check_any_tensor(L, 1, call.who);
  if (lua_type(L, 2) == LUA_TSTRING)
    md_lua_error(
        L, "a tensor's fields cannot be set (%s). A type's constructor gives the same data other metadata",
        md_lua_describe(L, 2).text);
  const md_tensor *values = md_call_tensor(&call, 3, call.self->dtype);
  target t;
  apply_key(&call, &t);
  uint32_t writes = call.self->storage->doubts.writes;
  MD_CALL_TRY(&call, t.has_picks ? md_put(call.context, &t.view, &t.picks, values)
                                 : md_assign(call.context, &t.view, values));
  const md_tensor *flags = t.has_picks ? t.picks.indices[0] : NULL;
  if (flags && flags->dtype == MD_BOOL && md_tensor_count(values) == 1)
    md_follow_revaluing(call.self, flags, writes);
  md_follow_write(md_lua_to_tensor(L, 1), t.has_picks ? NULL : &t.view, values);
  note_assigned(&t.view, values, !t.has_picks);
  return 0;
}

static int length(lua_State *L) {
  const md_tensor *tensor = md_lua_check_any_tensor(L, 1, "#");
  if (tensor->ndim == 0) md_lua_error(L, "%s has no length", md_tensor_text(tensor).text);
  lua_pushinteger(L, length_of(tensor));
  return 1;
}

// ---- Methods

static int first_dim(const md_call *call) {
  return md_call_dim(call, call->given[0].number, call->self->ndim);
}

static int select_slice(const md_call *call) {
  int dim = first_dim(call);
  md_tensor part = *call->self;
  md_narrow(&part, dim, resolve(call, call->given[1].integer, dim, part.shape[dim]), 1, 1);
  md_drop_dimension(&part, dim);
  md_call_push_part(call, &part);
  return 1;
}

static int narrow(const md_call *call) {
  int dim = first_dim(call);
  int64_t size = call->self->shape[dim], start = call->given[1].integer, count = call->given[2].integer;
  int64_t first = start == size + 1 ? size : resolve(call, start, dim, size);
  if (count > size - first)
    md_lua_error(call->L,
                 "narrow: %" PRId64 " from %" PRId64 " on run past dimension %d, whose size is %" PRId64,
                 count, start, dim + 1, size);
  md_tensor part = *call->self;
  md_narrow(&part, dim, first, count, 1);
  md_call_push_view(call, &part);
  return 1;
}

// Reads the arguments (dim, index). `variant` is set for gather and scatter, which index single elements.
static md_picks picks_along(const md_call *call) {
  md_picks picks = {.one_by_one = call->variant};
  picks.indices[first_dim(call)] = md_call_tensor(call, call->given[1].integer, MD_DTYPE_COUNT);
  return picks;
}

static int pick_along(const md_call *call) {
  md_picks picks = picks_along(call);
  return push_picked(call, call->self, &picks);
}

static int put_along(const md_call *call) {
  md_picks picks = picks_along(call);
  const md_tensor *values = md_call_tensor(call, call->given[2].integer, call->self->dtype);
  md_tensor *out = md_call_push_copy(call, call->self);
  MD_CALL_TRY(call, md_put(call->context, out, &picks, values));
  md_follow_write(out, NULL, values);
  return 1;
}

static int masked_select(const md_call *call) {
  const md_tensor *self = call->self, *given = md_call_tensor(call, call->given[0].integer, MD_BOOL);
  if (given->dtype != MD_BOOL)
    md_lua_error(call->L, "masked_select: the mask must be bool, got %s", md_tensor_text(given).text);
  md_tensor mask = *given;
  MD_CALL_TRY(call, md_expand(call->context, &mask, self->ndim, self->shape));
  if (self->ndim == 0)
    md_lua_error(call->L, "masked_select: %s has no dimensions", md_tensor_text(self).text);
  return push_picked(call, self, &(md_picks){{&mask}});
}

static int nonzero(const md_call *call) {
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_nonzero(call->context, call->self, out));
  if (!call->given[0].integer) return 1;
  for (int dim = 0; dim < call->self->ndim; dim++) {
    md_tensor column = *out;
    md_narrow(&column, 1, dim, 1, 1);
    md_drop_dimension(&column, 1);
    md_call_push_copy(call, &column);
  }
  return call->self->ndim;
}

// copy_ and fill_, or zero_ if `variant` is set.
static int overwrite(const md_call *call) {
  lua_pushinteger(call->L, 0);
  const md_tensor *values =
      md_call_tensor(call, call->variant ? -1 : call->given[0].integer, call->self->dtype);
  MD_CALL_TRY(call, md_assign(call->context, call->self, values));
  md_follow_write(md_lua_to_tensor(call->L, 1), call->self, values);
  note_assigned(call->self, values, true);
  md_call_push_view(call, call->self);
  return 1;
}

#define DIM MD_DIM_PARAMETER(MD_REQUIRED, 0)
#define INDEX                                                                                                \
  { "index", MD_ARG_VALUE, "a tensor or list of indices, from 1" }

// clang-format off
static const md_method methods[] = {
    {"select", select_slice, 0, MD_PARAMETERS(DIM, {"index", MD_ARG_INTEGER, "the slice"}),
     "One slice of a dimension, on the same data.", "boxes:select(2, 1)", .returns = "moondog.Tensor|number|boolean"},
    {"narrow", narrow, 0,
     MD_PARAMETERS(DIM, {"start", MD_ARG_INTEGER, "the first slice"}, {"length", MD_ARG_INTEGER, "how many", .highest = INFINITY}),
     "Adjacent slices of a dimension, on the same data.", "image:narrow(3, 9, 32)"},
    {"index_select", pick_along, false, MD_PARAMETERS(DIM, INDEX),
     "The slices of a dimension at the given indices.", "image:index_select(1, { 3, 2, 1 })"},
    {"gather", pick_along, true, MD_PARAMETERS(DIM, INDEX),
     "For each element of `index`, the element at that index along `dim`.", "image:gather(1, image:argmax(1, true))"},
    {"index_fill", put_along, false, MD_PARAMETERS(DIM, INDEX, {"value", MD_ARG_VALUE, "a number"}),
     "Fills the slices of a dimension at the given indices.", "image:index_fill(1, { 1, 3 }, 0)", MD_METHOD_IN_PLACE},
    {"scatter", put_along, true, MD_PARAMETERS(DIM, INDEX, {"src", MD_ARG_VALUE, "a number, or a tensor that broadcasts to `index`"}),
     "Writes to the elements that `gather` would read.", "image:scatter(1, image:argmax(1, true), 255)", MD_METHOD_IN_PLACE},
    {"masked_select", masked_select, 0, MD_PARAMETERS({"mask", MD_ARG_VALUE, "bools that broadcast to the tensor"}),
     "A vector of the elements where `mask` holds.", "image:masked_select(image:gt(200))"},
    {"nonzero", nonzero, 0, MD_PARAMETERS({"as_tuple", MD_ARG_BOOLEAN, "gives a vector for each dimension", MD_DEFAULTED}),
     "The indices, from 1, of the elements other than 0: a row for each.", "mask:nonzero()", .returns = "moondog.Tensor ..."},
    {"copy_", overwrite, false, MD_PARAMETERS({"src", MD_ARG_VALUE, "what to broadcast and cast"}),
     "Overwrites the elements with those of `src`.", "image:clone():copy_(image[1])"},
    {"fill_", overwrite, false, MD_PARAMETERS({"value", MD_ARG_VALUE, "a number that fits the dtype"}),
     "Sets every element.", "image:clone():fill_(114)"},
    {"zero_", overwrite, true, NULL, "Sets every element to 0.", "image:clone():zero_()"},
    {0},
};
// clang-format on

void md_lua_open_tensor_index(lua_State *L) {
  md_lua_add_methods(L, methods);
  md_lua_add_tensor_methods(L, (const luaL_Reg[]){{"__newindex", assign}, {"__len", length}, {0}});
}
