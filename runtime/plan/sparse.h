// Instance masks are many planes that are nearly all 0. A plan that only moves them needs to run, for each
// plane, only where its object lands.
#ifndef MD_PLAN_SPARSE_H
#define MD_PLAN_SPARSE_H

#include "runtime/plan/steps/values/patches.h"

// Whether the functions below can run `plan`: steps that keep blank areas blank, over settled bytes or
// patches.
bool md_is_sparse(const md_plan *plan);

// Gives a rectangle, which may be empty, outside which the plane is 0, and writes what is inside densely to
// `target`. That has room for a whole plane.
md_status md_sparse_plane(md_context *context, const md_plan *plan, int plane, md_rect *rect,
                          uint8_t *target);
// Writes all of `plan` densely to `target`.
md_status md_sparse_store(md_context *context, const md_plan *plan, uint8_t *target);

#endif
