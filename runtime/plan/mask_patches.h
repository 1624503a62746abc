// Reads instance masks object by object, without storing their blank pixels where they are pending.
#ifndef MD_PLAN_MASK_PATCHES_H
#define MD_PLAN_MASK_PATCHES_H

#include "runtime/plan/steps/values/patches.h"

// The objects of N x H x W masks of any dtype, as 0 and 1. `out` must be released also after a failure.
md_status md_patches_of(md_context *context, const md_tensor *masks, md_patches *out);

#endif
