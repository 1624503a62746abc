// How a result inherits the placement (core/placement.h) of what it was made from. Where that cannot be told,
// the result has none, and nothing is then held against it: a false alarm is worse than a missed one.
//
// Dimensions count from 0 here. Arithmetic on coordinates is the user's own way of moving them, so it ends
// their record, while on pixels it moves nothing.
#ifndef MD_GEOMETRY_FOLLOW_H
#define MD_GEOMETRY_FOLLOW_H

#include "runtime/geometry/mapping.h"

// The tensor's record, with the writes through all views of its storage. The origin is 0 if it has none.
md_placement md_placement_of(const md_tensor *tensor);
void md_set_placement(md_tensor *tensor, const md_placement *placement);
// Makes the tensor a source, unless it has neither a canvas nor two dimensions. `origin` is not 0.
void md_start_placement(md_tensor *tensor, uint64_t origin);

// These edit a record.
void md_placement_map(md_placement *placement, const md_mapping *mapping);
void md_placement_bend(md_placement *placement, uint64_t digest, const char *name);
void md_placement_lose(md_placement *placement, const char *name, const char *because);

// These edit a handle's record, just before its shape is changed in the same way.
void md_follow_narrow(md_tensor *tensor, int dim, int64_t first, int64_t count, int64_t step);
// Dimension i becomes what `order[i]` was, or a new one where that is -1. Those left out are dropped.
void md_follow_dimensions(md_tensor *tensor, int ndim, const int *order);

// These set the record of a result.
// Each element of `out` stands where those of the inputs stand, which are broadcast. An input may be NULL.
void md_follow_elements(md_tensor *out, const md_tensor *const *inputs, int count, const char *name);
// `out` has the elements of `input`, and its shape.
void md_follow_copy(md_tensor *out, const md_tensor *input);
void md_follow_reshape(md_tensor *out, const md_tensor *input);
// `dims` has a bit for each dimension that was reduced.
void md_follow_reduction(md_tensor *out, const md_tensor *input, unsigned dims);
void md_follow_product(md_tensor *out, const md_tensor *left, const md_tensor *right);
// As md_cycle has it.
void md_follow_cycle(md_tensor *out, const md_tensor *input, int dim, int64_t first, int64_t repeats);
// `dim` is a dimension of `out`, and a new one if it `stacks`.
void md_follow_join(md_tensor *out, const md_tensor *const *parts, size_t count, int dim, bool stacks);
// `out` is `under`, with `patch` laid over it at (top, left).
void md_follow_paste(md_tensor *out, const md_tensor *under, const md_tensor *patch, int top, int left);
// `indices` and `one_by_one` are as in md_picks.
md_status md_follow_picks(md_context *context, md_tensor *out, const md_tensor *input,
                          const md_tensor *const *indices, bool one_by_one);
// `values` were written to `part`, which is a view of `tensor`, or NULL for elements that indices pick.
void md_follow_write(md_tensor *tensor, const md_tensor *part, const md_tensor *values);
// Each pixel of `tensor` was changed by what `guide` has in its place, as in `mask[mask:eq(2)] = 255`. If the
// two stand in one place, that has moved nothing, and the storage's count of writes goes back to `writes`.
void md_follow_revaluing(const md_tensor *tensor, const md_tensor *guide, uint32_t writes);

#endif
