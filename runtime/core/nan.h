// Looking for NaN among values that are computed.
#ifndef MD_CORE_NAN_H
#define MD_CORE_NAN_H

#include "runtime/core/dtype.h"

// `values` are adjacent.
bool md_holds_nan(md_dtype dtype, const void *values, int64_t count);

#endif
