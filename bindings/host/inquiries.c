#include "bindings/host/inquiries.h"

#include "bindings/host/runtime.h"

// An instance that was dropped has forgotten its inquiry, and need not be loaded again to forget it.
static mdog_status set_inquiry(mdog_runtime *runtime, const char *inquiry, mdog_error *error) {
  mdog_status status = md_runtime_lock(runtime, error);
  if (status != MDOG_OK) return status;
  if (inquiry) status = md_runtime_ready(runtime, error);
  if (runtime->instance) md_recipe_inquire(&runtime->instance->recipe, inquiry);
  md_runtime_unlock(runtime);
  return status;
}

mdog_status mdog_inquire(mdog_runtime *runtime, const char *inquiry, mdog_sample *sample,
                         const mdog_call_options *options, mdog_error *error) {
  mdog_status status = set_inquiry(runtime, inquiry, error);
  if (status != MDOG_OK) return status;
  status = mdog_call(runtime, sample, options, error);
  set_inquiry(runtime, NULL, NULL);
  return status;
}
