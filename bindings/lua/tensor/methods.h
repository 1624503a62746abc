// Tensor methods, and the md.* functions that make tensors. Each is declared once, as an md_method, from
// which come its argument checks, its in-place form, the type of its results and its entry in the catalogue.
#ifndef MD_LUA_METHODS_H
#define MD_LUA_METHODS_H

#include "bindings/lua/tensor/lists.h"
#include "runtime/math/elementwise.h"

typedef struct md_call {
  lua_State *L;
  md_context *context;
  const char *who;
  int variant;                 // from the md_method
  const md_tensor *self;       // NULL for a function
  const md_argument *given;    // one for each parameter
  const md_tensor *like;       // whose type the results get under md.set_return_type("typed"), or NULL
  const md_location *location; // the device of its operands, and so of its results
} md_call;

typedef enum md_method_flags {
  MD_METHOD_IN_PLACE = 1,    // `name_` stores the result in the receiver
  MD_METHOD_SPREAD = 2,      // the first parameter is a list that may be written as bare numbers
  MD_METHOD_FUNCTION = 4,    // it is md.name, and has no receiver
  MD_METHOD_OWN_TYPE = 8,    // md.set_return_type does not apply to it
  MD_METHOD_OWN_DEVICE = 16, // it sets the device of its result itself
} md_method_flags;

typedef struct md_method {
  const char *name;
  int (*run)(const md_call *call); // pushes the results, and returns their number
  int variant;                     // tells apart the methods that share a `run`
  const md_parameter *parameters;
  const char *summary;
  const char *example; // by default a call on `image`, with 2 for each required argument
  unsigned flags;
  const char *returns; // the LuaCATS type; NULL for one tensor
} md_method;

#define MD_PARAMETERS(...) ((const md_parameter[]){__VA_ARGS__, {0}})
#define MD_DTYPE_PARAMETER(doc)                                                                              \
  { "dtype", MD_ARG_CHOICE, doc, MD_OPTIONAL, .choices = md_dtype_names }
#define MD_DIM_PARAMETER(presence, fallback)                                                                 \
  { "dim", MD_ARG_INTEGER, "the dimension", presence, fallback }
#define MD_CANVAS_SIZE_PARAMETER                                                                             \
  {                                                                                                          \
    "canvas_size", MD_ARG_INTEGERS, "the height and width of the picture",                                   \
        .lowest = 1, .highest = MD_MAX_SIDE, .lengths = MD_LENGTH(2)                                         \
  }
#define MD_SHAPE_PARAMETER(name, doc)                                                                        \
  { name, MD_ARG_INTEGERS, doc, .lengths = MD_LENGTH(MD_MAX_DIMS + 1) - 1 }

#define MD_CALL_TRY(call, attempt) MD_LUA_TRY((call)->L, (call)->who, attempt)

// These three need "moondog.core" on top of the stack.
void md_lua_open_methods(lua_State *L);
// `methods` is static, and ends with an entry whose name is NULL.
void md_lua_add_methods(lua_State *L, const md_method *methods);
// Adds plain C functions that read their own arguments, as methods or, if named "__...", as metamethods.
void md_lua_add_tensor_methods(lua_State *L, const luaL_Reg *methods);

// Starts a call of a metamethod, or of another function that reads its own arguments (the whole stack).
md_call md_call_begin(lua_State *L, const char *who);
// Sets call->location from the tensors among the arguments `first` to `last`. Raises if their devices differ.
void md_call_locate(md_call *call, int first, int last);
// Sets the type and device of the tensors among the top `count` values, and returns `count`.
int md_call_end(const md_call *call, int count);

// Pushes a plain view that shares the data of `tensor`, which may be a struct copy that holds no reference.
md_tensor *md_call_push_view(const md_call *call, const md_tensor *tensor);
// Pushes a plain copy.
md_tensor *md_call_push_copy(const md_call *call, const md_tensor *tensor);
// Pushes a view, or a number or boolean if `part` has no dimensions.
void md_call_push_part(const md_call *call, const md_tensor *part);
// Pushes the first element as a number or boolean.
void md_call_push_item(const md_call *call, const md_tensor *tensor);

// Reads a number, a boolean, a tensor, or nested lists (which are pushed as a tensor).
md_operand md_call_operand(const md_call *call, int index);
// Reads the same values, but always as a tensor. Numbers and lists must fit `dtype`.
const md_tensor *md_call_tensor(const md_call *call, int index, md_dtype dtype);
// Pushes the result of an elementwise operation.
md_tensor *md_call_compute(const md_call *call, md_arithmetic op, int count, const md_operand *operands);

// Converts a 1-based or negative dimension to a 0-based one. Raises if it is out of range.
int md_call_dim(const md_call *call, double dim, int ndim);
// A bit mask of the dimensions in a list, or all bits if it was not given.
unsigned md_call_dims(const md_call *call, const md_argument *list);
// Copies the sizes of a MD_SHAPE_PARAMETER to `shape`, and returns their number.
int md_argument_shape(const md_argument *list, int64_t *shape);

#endif
