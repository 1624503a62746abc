// What the Python package asks about recipes, for its traces, audits and pictures. The answers follow that
// package from one release to the next, so these functions are no part of moondog.h.
#ifndef MD_HOST_INQUIRIES_H
#define MD_HOST_INQUIRIES_H

#include "bindings/host/moondog.h"

// As mdog_call, but the sample is replaced by the answer of the function `inquiry` of
// lua/moondog/inspect/inquiries.lua. No other thread may use the runtime meanwhile.
MDOG_API mdog_status mdog_inquire(mdog_runtime *runtime, const char *inquiry, mdog_sample *sample,
                                  const mdog_call_options *options, mdog_error *error);

// Which calls of the runtime's recipe to make over a data set. They have the runtime's parameters and limits,
// and mdog_cancel stops them.
typedef struct mdog_audit_options {
  size_t struct_size;
  const mdog_loader_options *source; // only its data set, and how that is read
  uint64_t seed;
  int64_t epoch;          // -1 for each at which the recipe switches
  int64_t samples, seeds; // 0 for the default
  int64_t index, copy;    // of the one call that is traced
} mdog_audit_options;

// Fills `answer`, which is empty, with what `for_python` of lua/moondog/audit/report.lua gives.
MDOG_API mdog_status mdog_audit_dataset(mdog_runtime *runtime, const mdog_audit_options *options,
                                        mdog_sample *answer, mdog_error *error);
// Fills it with the answer to `inquiry` about one sample, for which the recipe can draw others.
MDOG_API mdog_status mdog_inquire_in_dataset(mdog_runtime *runtime, const char *inquiry,
                                             const mdog_audit_options *options, mdog_sample *answer,
                                             mdog_error *error);

#endif
