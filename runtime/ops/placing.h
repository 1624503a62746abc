// Where the result of an operation stands (core/placement.h).
#ifndef MD_OPS_PLACING_H
#define MD_OPS_PLACING_H

#include "runtime/ops/operation.h"

// Sets the record of `out`, which the operation has just made from `input`.
void md_place_result(md_context *context, const md_operation *operation, const md_tensor *input,
                     const md_argument *arguments, md_tensor *out);

// The operation's mapping under a constant border. Labels refuse any other, but the picture itself lies in
// the same place in all.
md_status md_map_without_border(md_context *context, const md_operation *operation, md_size size,
                                const md_argument *arguments, md_mapping *out);

#endif
