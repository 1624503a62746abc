// An operation is what `F.name(input, ...)` runs: it checks what its parameters cannot, and gives one tensor.
// On pixels it only adds steps to a plan.
#ifndef MD_OPS_OPERATION_H
#define MD_OPS_OPERATION_H

#include "runtime/geometry/mapping.h"
#include "runtime/ops/parameter.h"

// Sets of md_type.
#define MD_TYPE_BIT(type) (1U << (type))
#define MD_PICTURES (MD_TYPE_BIT(MD_TENSOR) | MD_TYPE_BIT(MD_IMAGE) | MD_TYPE_BIT(MD_VIDEO))
#define MD_RASTERS (MD_PICTURES | MD_TYPE_BIT(MD_MASK))
#define MD_COORDINATES (MD_TYPE_BIT(MD_BOXES) | MD_TYPE_BIT(MD_KEYPOINTS) | MD_TYPE_BIT(MD_POLYGONS))
#define MD_SPATIAL (MD_RASTERS | MD_COORDINATES)

// `arguments` has one element for each parameter, in their order. Messages do not repeat the operation's
// name.
typedef struct md_operation {
  const char *name;
  const char *summary; // a sentence
  const char *example; // a Lua expression over `image`, `mask`, `video`, `boxes`, `points` or `polygons`
  unsigned types;      // of the input
  // Ends with a nameless one, and may be NULL. A boolean named "inplace" is md_apply's business.
  const md_parameter *parameters;
  md_status (*apply)(md_context *context, const md_tensor *input, const md_argument *arguments,
                     md_tensor *out);
  // Geometric operations only: what it does to a picture of the size `canvas`. Boxes, key points and polygons
  // then go through this and never reach `apply`.
  md_status (*map)(md_context *context, md_size canvas, const md_argument *arguments, md_mapping *out);
  bool internal; // a helper of the Lua layer, and no part of `F`
} md_operation;

// Each family is an array that ends with a nameless operation. The list of them ends with NULL.
extern const md_operation *const md_operation_families[];

md_status md_apply(md_context *context, const md_operation *operation, const md_tensor *input,
                   const md_argument *arguments, md_tensor *out);

// The size of a raster, or the canvas of coordinates.
md_status md_spatial_size(md_context *context, const md_tensor *tensor, md_size *size);

#endif
