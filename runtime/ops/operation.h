// An operation is what `F.name(input, ...)` runs. It gives one tensor, and is declared once, as an
// md_operation: the Lua binding, help() and the reference pages all read that declaration. Each file in this
// room's folders defines an array of them, and families.c lists the arrays.
//
// The binding checks the arguments against the declared parameters (parameter.h) and calls md_apply. That
// moves boxes, key points and polygons by the operation's `map`, if it has one, and otherwise calls its
// `apply`. On pixels, `apply` computes nothing: it checks what the parameters cannot, and adds steps to a
// plan.
#ifndef MD_OPS_OPERATION_H
#define MD_OPS_OPERATION_H

#include "runtime/geometry/mapping.h"
#include "runtime/ops/colours.h"
#include "runtime/ops/parameter.h"

// Sets of md_type. An operation takes a plain tensor as a picture.
#define MD_PICTURES (MD_TYPE_BIT(MD_TENSOR) | MD_TYPES_WITH(MD_TRAIT_PICTURE))
#define MD_RASTERS (MD_PICTURES | MD_TYPES_WITH(MD_TRAIT_MAP))
#define MD_COORDINATES MD_TYPES_WITH(MD_TRAIT_COORDINATES)
#define MD_SPATIAL (MD_RASTERS | MD_COORDINATES)
#define MD_ANY_TYPE (MD_TYPE_BIT(MD_CUSTOM + 1) - 1)

// `arguments` has one element for each parameter, in their order. Messages do not repeat the operation's
// name.
typedef struct md_operation {
  const char *name;
  const char *summary; // a sentence
  const char *example; // a Lua expression over `image`, `mask`, `video`, `boxes`, `points` or `polygons`
  unsigned types;      // of the input
  // Ends with a nameless one, and may be NULL. A boolean named "inplace" is handled by md_apply.
  const md_parameter *parameters;
  md_status (*apply)(md_context *context, const md_tensor *input, const md_argument *arguments,
                     md_tensor *out);
  // Geometric operations only: what it does to a picture of the size `canvas`. Boxes, key points and polygons
  // then go through this and never reach `apply`.
  md_status (*map)(md_context *context, md_size canvas, const md_argument *arguments, md_mapping *out);
  // Sets the placement of the result, where neither `map` nor the rule that pixels stay in place gives it.
  void (*place)(const md_tensor *input, const md_argument *arguments, md_tensor *out);
  bool makes_no_nan; // from floats that have none. Nor does any geometric operation, or any of integers
  bool internal;     // a helper of the Lua layer, and no part of `F`
  md_colour_use colours;
} md_operation;

// Each family is an array that ends with a nameless operation. The list of them ends with NULL.
extern const md_operation *const md_operation_families[];

md_status md_apply(md_context *context, const md_operation *operation, const md_tensor *input,
                   const md_argument *arguments, md_tensor *out);

// The size of a raster, or the canvas of coordinates.
md_status md_spatial_size(md_context *context, const md_tensor *tensor, md_size *size);

#endif
