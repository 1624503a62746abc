// Runs a geometric operation on optical flow. Its pixels move as a picture's do, and its vectors turn, mirror
// and scale by the operation's mapping, so no operation has code of its own for them.
#ifndef MD_OPS_VECTORS_H
#define MD_OPS_VECTORS_H

#include "runtime/ops/operation.h"

// `size` is that of `flow`.
md_status md_apply_to_vectors(md_context *context, const md_operation *operation, const md_tensor *flow,
                              md_size size, const md_argument *arguments, md_tensor *out);

#endif
