#include "bindings/host/handles.h"

#include "bindings/engine/module.h"
#include "runtime/core/numbers.h"

#include <stdarg.h>
#include <stdio.h>

#define SAME(public, internal) _Static_assert((int)(public) == (int)(internal), #public " is " #internal)
SAME(MDOG_ERROR_DEVICE, MD_ERROR_DEVICE);
SAME(MDOG_ERROR_INTERRUPTED, MD_ERROR_INTERRUPTED);
SAME(MDOG_FLOAT64, MD_DTYPE_COUNT - 1);
SAME(MDOG_PER_INSTANCE, MD_PER_INSTANCE);
SAME(MDOG_PER_IMAGE, MD_PER_IMAGE + 1);
SAME(MDOG_FLOW, MD_FLOW + 1);
SAME(MDOG_XYXYXYXY, MD_XYXYXYXY);
SAME(MDOG_CLAMP_NONE, MD_CLAMP_NONE);
SAME(MDOG_TABLE, MD_VALUE_TABLE);
SAME(MDOG_MAX_DIMS, MD_MAX_DIMS);

// No struct of ours will grow past this, so a larger size was never set.
enum { LARGEST_STRUCT = 4096 };

const char *mdog_version(void) { return MD_VERSION; }

mdog_status md_report(mdog_error *error, md_status status, const char *message, const char *traceback) {
  if (error && status != MD_OK) {
    error->status = (mdog_status)status;
    snprintf(error->message, sizeof error->message, "%s", message);
    snprintf(error->traceback, sizeof error->traceback, "%s", traceback ? traceback : "");
  }
  return (mdog_status)status;
}

mdog_status md_report_that(mdog_error *error, md_status status, const char *format, ...) {
  char message[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  return md_report(error, status, message, NULL);
}

mdog_status md_read_struct(const void *given, void *known, size_t size, const char *name, mdog_error *error) {
  memset(known, 0, size);
  if (!given) return MDOG_OK;
  size_t given_size = *(const size_t *)given;
  if (given_size < sizeof given_size || given_size > LARGEST_STRUCT)
    return md_report_that(error, MD_ERROR_ARGUMENT, "set struct_size to sizeof(%s), got %zu", name,
                          given_size);
  for (size_t i = size; i < given_size; i++)
    if (((const char *)given)[i])
      return md_report_that(error, MD_ERROR_ARGUMENT, "%s sets a field that moondog %s does not have", name,
                            MD_VERSION);
  memcpy(known, given, MD_MIN(size, given_size));
  return MDOG_OK;
}

static void drop_line(void *user, const char *line) { (void)user, (void)line; }

mdog_status md_read_options(const mdog_options *given, md_interpreter_options *options, mdog_error *error) {
  mdog_options known;
  mdog_status status = md_read_struct(given, &known, sizeof known, "mdog_options", error);
  if (status != MDOG_OK) return status;
  if (!(known.time_limit >= 0))
    return md_report_that(error, MD_ERROR_ARGUMENT, "time_limit must be 0 or more, got %g", known.time_limit);
  if ((known.max_image_pixels | known.max_tensor_bytes | known.max_jpeg_scans | known.max_annotation_bytes |
       known.max_sample_depth) < 0)
    return md_report_that(error, MD_ERROR_ARGUMENT, "a max_ field of mdog_options is negative");
  if (known.max_sample_depth > MD_DEEPEST_SAMPLE)
    return md_report_that(error, MD_ERROR_ARGUMENT, "max_sample_depth is at most %d", MD_DEEPEST_SAMPLE);
  *options = (md_interpreter_options){
      .memory = {known.allocator, known.allocator_user, known.memory_budget},
      .sandbox = known.sandbox,
      .guest = true,
      .open_module = md_open_module,
      .time_limit = known.time_limit,
      .unwatched = known.unwatched,
      .log = known.log ? known.log : drop_line,
      .log_user = known.log_user,
      .limits = {known.max_image_pixels, known.max_tensor_bytes, known.max_jpeg_scans,
                 known.max_annotation_bytes, known.max_sample_depth},
  };
  return MDOG_OK;
}
