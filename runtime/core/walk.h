// Visits the elements of several strided tensors together, a run at a time:
//
//   MD_TRY(md_walk_begin(context, &walk, 2, tensors));
//   while (md_walk_next(&walk)) use(walk.at[0], walk.step[0], walk.at[1], walk.step[1], walk.length);
//   return walk.status;
#ifndef MD_CORE_WALK_H
#define MD_CORE_WALK_H

#include "runtime/core/tensor.h"

#define MD_WALK_TENSORS 4

typedef struct md_walk {
  char *at[MD_WALK_TENSORS];       // each tensor's first element of the run
  ptrdiff_t step[MD_WALK_TENSORS]; // bytes between the run's elements
  int64_t length;
  md_status status; // not MD_OK if md_poll ended the walk

  md_context *context;
  int count;
  int ndim; // after merging; dimension 0 is the innermost
  bool finished;
  int64_t since_poll;
  char *first[MD_WALK_TENSORS];
  int64_t shape[MD_MAX_DIMS];
  int64_t position[MD_MAX_DIMS];
  int64_t strides[MD_WALK_TENSORS][MD_MAX_DIMS];
} md_walk;

// The tensors are settled. Elements come in the order of the first one's shape, to which the others are
// broadcast; it is an error if they cannot be.
md_status md_walk_begin(md_context *context, md_walk *walk, int count, const md_tensor *const *tensors);
bool md_walk_next(md_walk *walk);

#endif
