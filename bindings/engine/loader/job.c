#include "bindings/engine/loader/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *const md_error_policies[] = {"fail", "skip", NULL};

md_status md_failure_from(md_failure *failure, md_status status, const md_context *context) {
  failure->status = status;
  failure->of_sample = false;
  failure->traceback[0] = '\0';
  snprintf(failure->message, sizeof failure->message, "%s", status == MD_OK ? "" : context->message);
  return status;
}

md_failure_text md_failure_describe(const md_failure *failure) {
  const md_sample_place *place = &failure->place;
  md_failure_text out;
  if (!failure->of_sample) snprintf(out.text, sizeof out.text, "%s", failure->message);
  else if (strstr(failure->message, place->path))
    snprintf(out.text, sizeof out.text, "sample %" PRId64 ": %s", place->index + 1, failure->message);
  else
    snprintf(out.text, sizeof out.text, "sample %" PRId64 " (%s): %s", place->index + 1, place->path,
             failure->message);
  return out;
}

md_failure_text md_failure_abridge(const md_failure *failure, size_t size) {
  static const char gap[] = " ... ";
  md_failure_text out = md_failure_describe(failure);
  size_t length = strlen(out.text);
  if (length < size) return out;
  char *cut = out.text + size / 3, *end = out.text + length - (size - size / 3 - sizeof gap);
  while (cut > out.text && (*cut & 0xc0) == 0x80) cut--;
  while ((*end & 0xc0) == 0x80) end++;
  memmove(mempcpy(cut, gap, sizeof gap - 1), end, strlen(end) + 1);
  return out;
}

bool md_failure_is_skippable(const md_failure *failure) {
  return failure->of_sample && failure->status != MD_ERROR_MEMORY && failure->status != MD_ERROR_DEVICE;
}

md_status md_job_check(md_context *context, const md_job *job) {
  if (job->cache > 0 && job->fast)
    return md_fail(
        context, MD_ERROR_ARGUMENT,
        "cache and fast exclude each other: a picture's pixels would depend on whether it is cached");
  const md_dataset_facts *facts = md_dataset_describe(job->dataset);
  MD_TRY(md_check_layout(context, job->dataset, false));
  for (int64_t i = 0; i < facts->problem_count && !job->skip; i++)
    if (facts->problems[i].severity == MD_ERROR && facts->problems[i].sample < 0 &&
        !facts->problems[i].is_of_layout)
      return md_fail(
          context, MD_ERROR_FORMAT,
          "%s\n`moondog check` lists every problem, and the error policy \"skip\" passes over them",
          facts->problems[i].message);
  return MD_OK;
}
