#include "bindings/lua/tensor/methods.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/geometry/follow.h"
#include "runtime/math/bounds.h"
#include "runtime/math/deferred.h"
#include "runtime/math/shape.h"

#include <string.h>

// ---- Arguments and results

// A result that is made of the receiver's elements keeps their range.
static md_range range_of_part(const md_call *call, const md_tensor *part) {
  return call->self && call->self->storage == part->storage ? md_range_of_view(call->self, part)
                                                            : (md_range){0};
}

md_tensor *md_call_push_view(const md_call *call, const md_tensor *tensor) {
  md_tensor *view = md_lua_new_tensor(call->L);
  md_tensor plain = *tensor;
  plain.meta = (md_meta){MD_TENSOR, .range = range_of_part(call, tensor)};
  md_tensor_view(&plain, view);
  return view;
}

md_tensor *md_call_push_copy(const md_call *call, const md_tensor *tensor) {
  md_tensor *copy = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_plain_copy(call->context, tensor, copy));
  copy->meta.range = range_of_part(call, tensor);
  return copy;
}

void md_call_push_item(const md_call *call, const md_tensor *tensor) {
  MD_CALL_TRY(call, md_tensor_settle(call->context, tensor));
  md_lua_push_element(call->L, tensor->dtype, md_tensor_bytes(tensor));
}

void md_call_push_part(const md_call *call, const md_tensor *part) {
  if (part->ndim == 0) md_call_push_item(call, part);
  else md_call_push_view(call, part);
}

md_operand md_call_operand(const md_call *call, int index) {
  lua_State *L = call->L;
  if (lua_isinteger(L, index)) return md_integer_operand(lua_tointeger(L, index));
  if (lua_type(L, index) == LUA_TNUMBER) return md_real_operand(lua_tonumber(L, index));
  if (lua_isboolean(L, index)) return (md_operand){NULL, MD_BOOL, {lua_toboolean(L, index)}};
  return md_tensor_operand(md_call_tensor(call, index, MD_DTYPE_COUNT));
}

const md_tensor *md_call_tensor(const md_call *call, int index, md_dtype dtype) {
  lua_State *L = call->L;
  const md_tensor *tensor = md_lua_to_tensor(L, index);
  if (tensor) return tensor;
  if (lua_type(L, index) != LUA_TNUMBER && !lua_isboolean(L, index) && !lua_istable(L, index))
    md_lua_error(L, "%s: expected a tensor or a number, got %s", call->who, md_lua_describe(L, index).text);
  return md_lua_tensor_from_lists(L, call->who, index, dtype);
}

md_tensor *md_call_compute(const md_call *call, md_arithmetic op, int count, const md_operand *operands) {
  luaL_checkstack(call->L, 8, NULL);
  md_tensor *out = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_elementwise(call->context, op, count, operands, out));
  const md_tensor *inputs[3] = {0};
  for (int i = 0; i < count; i++) inputs[i] = operands[i].tensor;
  md_follow_elements(out, inputs, count, "arithmetic");
  md_bound_result(op, count, operands, out);
  return out;
}

int md_call_dim(const md_call *call, double dim, int ndim) {
  if (dim == 0)
    md_lua_error(call->L, "%s: 0 is no dimension: they count from 1, and from the end when negative",
                 call->who);
  if (fabs(dim) > ndim)
    md_lua_error(call->L, "%s: there is no dimension %.0f among %d", call->who, dim, ndim);
  return (int)dim + (dim < 0 ? ndim : -1);
}

unsigned md_call_dims(const md_call *call, const md_argument *list) {
  unsigned dims = list->present ? 0 : ~0U;
  for (int i = 0; i < list->count; i++) {
    int dim = md_call_dim(call, list->numbers[i], call->self->ndim);
    if (dims >> dim & 1) md_lua_error(call->L, "%s: dimension %d is named twice", call->who, dim + 1);
    dims |= 1U << dim;
  }
  return dims;
}

int md_argument_shape(const md_argument *list, int64_t *shape) {
  for (int i = 0; i < list->count; i++) shape[i] = (int64_t)list->numbers[i];
  return list->count;
}

// ---- The type of results

static const md_tensor *typed_at(lua_State *L, int index) {
  const md_tensor *tensor = md_lua_to_tensor(L, index);
  return tensor && tensor->meta.type != MD_TENSOR ? tensor : NULL;
}

static bool is_called_by_library(lua_State *L) {
  lua_Debug caller;
  return lua_getstack(L, 1, &caller) && lua_getinfo(L, "S", &caller) && md_lua_is_library_frame(&caller);
}

// The library's own Lua always gets plain results, so that the setting changes nothing in F and T.
static const md_tensor *first_typed_operand(lua_State *L) {
  if (is_called_by_library(L)) return NULL;
  for (int index = 1, top = lua_gettop(L); index <= top; index++) {
    if (typed_at(L, index)) return typed_at(L, index);
    for (lua_Integer i = 1; lua_istable(L, index) && i <= (lua_Integer)lua_rawlen(L, index); i++) {
      lua_rawgeti(L, index, i);
      const md_tensor *typed = typed_at(L, -1);
      lua_pop(L, 1);
      if (typed) return typed;
    }
  }
  return NULL;
}

md_call md_call_begin(lua_State *L, const char *who) {
  md_lua *state = md_lua_state(L);
  return (md_call){L, &state->context, who, .like = state->typed_results ? first_typed_operand(L) : NULL};
}

// A CPU scalar may be combined with tensors on any device, and so may the CPU tensors that built-in
// transforms make for themselves.
static void locate_operand(md_call *call, const md_tensor **first, const md_tensor *tensor) {
  if (!tensor || (!tensor->location && (tensor->ndim == 0 || is_called_by_library(call->L)))) return;
  if (*first) MD_CALL_TRY(call, md_check_same_location(call->context, *first, tensor));
  *first = tensor;
  call->location = tensor->location;
}

void md_call_locate(md_call *call, int first, int last) {
  lua_State *L = call->L;
  const md_tensor *found = NULL;
  for (int index = first; index <= last && md_lua_state(L)->has_used_gpu; index++) {
    locate_operand(call, &found, md_lua_to_tensor(L, index));
    if (!lua_istable(L, index)) continue;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
      locate_operand(call, &found, md_lua_to_tensor(L, -1));
  }
}

int md_call_end(const md_call *call, int count) {
  for (int i = 1; call->location && i <= count; i++)
    if (md_lua_to_tensor(call->L, -i)) md_lua_to_tensor(call->L, -i)->location = call->location;
  const md_tensor *like = call->like;
  for (int i = 1; like && i <= count; i++) {
    md_tensor *result = md_lua_to_tensor(call->L, -i);
    if (!result) continue;
    // Polygons index their rings by vertex, so only a result with the same N x 2 shape can keep that type.
    bool keeps_rings = result->ndim == 2 && result->shape[0] == like->shape[0] && result->shape[1] == 2;
    md_range range = result->meta.range;
    if (like->meta.type != MD_POLYGONS || keeps_rings) md_meta_assign(&result->meta, &like->meta);
    result->meta.range = range;
  }
  return count;
}

// ---- Calling

static void gather_bare_numbers(lua_State *L, int first) {
  int count = 0;
  while (lua_type(L, first + count) == LUA_TNUMBER) count++;
  if (count < 2) return;
  lua_createtable(L, count, 0);
  for (int i = 1; i <= count; i++) {
    lua_pushvalue(L, first);
    lua_rawseti(L, -2, i);
    lua_remove(L, first);
  }
  lua_insert(L, first);
}

static void store_in_receiver(const md_call *call) {
  const md_tensor *self = call->self, *result = md_lua_to_tensor(call->L, -1);
  if (!md_can_store(self->dtype, result->dtype))
    md_lua_error(call->L, "%s: the result is %s, which cannot be stored in %s. Convert with t:to() first",
                 call->who, md_dtype_names[result->dtype], md_tensor_text(self).text);
  if (result->ndim != self->ndim ||
      memcmp(result->shape, self->shape, (size_t)self->ndim * sizeof(int64_t)) != 0)
    md_lua_error(call->L, "%s: the result has the shape %s, which cannot be stored in %s", call->who,
                 md_shape_text(result->ndim, result->shape).text, md_tensor_text(self).text);
  md_tensor *cast = md_lua_new_tensor(call->L);
  MD_CALL_TRY(call, md_cast(call->context, result, self->dtype, cast));
  uint32_t writes = self->storage->doubts.writes;
  MD_CALL_TRY(call, md_assign(call->context, self, cast));
  md_follow_revaluing(self, result, writes);
  md_follow_write(md_lua_to_tensor(call->L, 1), self, result);
  if (md_dtype_is_float(self->dtype) || md_range_is_stated(&self->meta.range))
    md_note_new_range(self, cast->meta.range);
  // Release both now: they share the receiver's buffer or plan, so its next write would have to copy it.
  md_tensor_release(cast);
  md_tensor_release(md_lua_to_tensor(call->L, -2));
  md_call_push_view(call, self);
}

// Upvalues: the method, its name, and whether this is its in-place form.
static int call_method(lua_State *L) {
  const md_method *method = lua_touserdata(L, lua_upvalueindex(1));
  md_call call = md_call_begin(L, lua_tostring(L, lua_upvalueindex(2)));
  int first = method->flags & MD_METHOD_FUNCTION ? 1 : 2;
  if (first == 2) call.self = md_lua_to_tensor(L, 1);
  if (first == 2 && !call.self)
    md_lua_error(L, "%s: expected a tensor, got %s. A method is called with a colon: t:%s()", call.who,
                 md_lua_describe(L, 1).text, call.who);
  if (method->flags & MD_METHOD_SPREAD) gather_bare_numbers(L, first);
  if (method->flags & MD_METHOD_OWN_TYPE) call.like = NULL;
  if (!(method->flags & MD_METHOD_OWN_DEVICE)) md_call_locate(&call, 1, lua_gettop(L));
  md_lua_arguments read;
  md_lua_read_arguments(L, call.who, first, method->parameters, &read);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  call.given = read.values;
  call.variant = method->variant;
  int count = method->run(&call);
  if (lua_toboolean(L, lua_upvalueindex(3))) store_in_receiver(&call);
  return md_call_end(&call, count);
}

static void add_method(lua_State *L, int table, const md_method *method, bool in_place) {
  lua_pushfstring(L, in_place ? "%s_" : "%s", method->name);
  lua_pushlightuserdata(L, (void *)method);
  lua_pushvalue(L, -2);
  lua_pushboolean(L, in_place);
  lua_pushcclosure(L, call_method, 3);
  lua_rawset(L, table);
}

void md_lua_add_methods(lua_State *L, const md_method *methods) {
  int core = lua_gettop(L);
  lua_getfield(L, core, "tensor_methods");
  lua_getfield(L, core, "tensor_functions");
  for (; methods->name; methods++) {
    add_method(L, methods->flags & MD_METHOD_FUNCTION ? core + 2 : core + 1, methods, false);
    if (methods->flags & MD_METHOD_IN_PLACE) add_method(L, core + 1, methods, true);
  }
  lua_settop(L, core);
}

void md_lua_add_tensor_methods(lua_State *L, const luaL_Reg *methods) {
  for (; methods->name; methods++) {
    if (strncmp(methods->name, "__", 2) == 0) md_lua_push_tensor_class(L);
    else lua_getfield(L, -1, "tensor_methods");
    md_lua_set_function(L, methods->name, methods->func);
    lua_pop(L, 1);
  }
}

// ---- The catalogue

static void push_example(lua_State *L, const md_method *method, bool in_place) {
  if (method->example) {
    lua_pushstring(L, method->example);
  } else {
    bool needs_one = method->parameters && method->parameters[0].presence == MD_REQUIRED;
    lua_pushfstring(L, "image:%s(%s)", method->name, needs_one ? "2" : "");
  }
  if (!in_place) return;
  const char *example = lua_tostring(L, -1), *call = lua_pushfstring(L, ":%s(", method->name);
  bool needs_floats = method->variant >= MD_OP_DIV && method->variant < MD_OP_EQ;
  luaL_gsub(L, example, call,
            lua_pushfstring(L, needs_floats ? ":float():%s_(" : ":clone():%s_(", method->name));
}

// (function) -> its entry in the catalogue, or nothing if it was not made from an md_method.
static int declaration(lua_State *L) {
  if (lua_tocfunction(L, 1) != call_method) return 0;
  lua_settop(L, 1);
  for (int upvalue = 1; upvalue <= 3; upvalue++) lua_getupvalue(L, 1, upvalue);
  const md_method *method = lua_touserdata(L, 2);
  bool in_place = lua_toboolean(L, 4);
  lua_newtable(L);
  lua_pushfstring(L, "%s%s", method->flags & MD_METHOD_FUNCTION ? "md." : "Tensor:", lua_tostring(L, 3));
  lua_setfield(L, 5, "name");
  lua_pushfstring(L, in_place ? "Does what `%s` does, in place." : "%s",
                  in_place ? method->name : method->summary);
  lua_setfield(L, 5, "summary");
  md_lua_set_text(L, "returns", method->returns);
  md_lua_set_text(L, "in_place_of", in_place ? method->name : NULL);
  md_lua_set_flag(L, "spread", (method->flags & MD_METHOD_SPREAD) != 0);
  md_lua_push_declarations(L, method->parameters);
  lua_setfield(L, 5, "args");
  push_example(L, method, in_place);
  lua_setfield(L, 5, "example");
  lua_settop(L, 5);
  return 1;
}

// (typed) -> the previous setting.
static int set_typed_results(lua_State *L) {
  md_lua *state = md_lua_state(L);
  bool typed = lua_toboolean(L, 1);
  lua_pushboolean(L, state->typed_results);
  state->typed_results = typed;
  return 1;
}

void md_lua_open_methods(lua_State *L) {
  luaL_setfuncs(
      L,
      (const luaL_Reg[]){{"method_declaration", declaration}, {"set_typed_results", set_typed_results}, {0}},
      0);
  lua_newtable(L);
  lua_setfield(L, -2, "tensor_functions");
  lua_newtable(L);
  lua_setfield(L, -2, "tensor_methods");
}
