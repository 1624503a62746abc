// Giving a tensor a type. Each function changes only the handle, and nothing when it fails.
#ifndef MD_CORE_TYPED_H
#define MD_CORE_TYPED_H

#include "runtime/core/tensor.h"

// Checks that the shape and dtype suit the type. An H x W image becomes 1 x H x W, one bare box or point
// becomes a row, and no values at all become no rows.
md_status md_tensor_set_type(md_context *context, md_tensor *tensor, const md_meta *meta);
// Under md.set_return_type("typed"), or after a cast, a tensor can have a type that it does not suit.
md_status md_tensor_check_type(md_context *context, const md_tensor *tensor);
md_status md_tensor_set_custom_type(md_context *context, md_tensor *tensor, const char *name);
// `joints` holds `count` pairs, and counts from 1 as Lua does.
md_status md_tensor_set_flip_pairs(md_context *context, md_tensor *points, const double *joints, int count);

#endif
