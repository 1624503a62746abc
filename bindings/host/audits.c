// The functions of inquiries.h that call a runtime's recipe over a data set.
#include "bindings/host/inquiries.h"
#include "bindings/host/runtime.h"

#ifdef MD_DATASETS
#include "bindings/engine/loader/split.h"
#include "bindings/engine/runs/examination.h"
#include "bindings/host/datasets.h"
#include "bindings/lua/values.h"

#include <inttypes.h>

typedef struct task {
  mdog_audit_options given;
  const char *inquiry; // NULL for an audit of the whole
  mdog_sample *answer;
  md_examination examination;
} task;

static int audit(lua_State *L) {
  task *self = lua_touserdata(L, 1);
  md_lua_require(L, "moondog.audit.report");
  lua_getfield(L, -1, "for_python");
  md_examination_push_host(L, &self->examination);
  lua_call(L, 1, 1);
  md_lua_to_call(L, -1, 1, &self->answer->values);
  return 0;
}

static md_status export_answer(md_context *context, void *slot, md_value *results) {
  MD_TRY(md_value_export(context, results));
  return md_keep_results(context, slot, results);
}

static md_status inquire(task *self) {
  md_worker *worker = &self->examination.plain;
  md_sample_place place = {self->given.seed, self->given.epoch, self->given.index, self->given.copy};
  md_recipe_inquire(&worker->recipe, self->inquiry);
  return md_worker_make(worker, &worker->recipe, place, export_answer, &self->answer->values,
                        &self->examination.failure);
}

static md_status open_dataset(md_context *context, task *self, md_job *job, md_dataset_split *split) {
  const mdog_loader_options *source = self->given.source;
  md_dataset_options choice = {source->split, source->images, source->masks,
                               source->kind,  source->mode,   source->range};
  if (source->samples) job->dataset = md_dataset_retain(source->samples->inner);
  else MD_TRY(md_open_split(context, source->dataset, choice, &job->dataset));
  MD_TRY(md_choose_split(context, job->dataset, MD_ALL_SPLITS, split));
  if (split->length == 0) return md_fail(context, MD_ERROR_ARGUMENT, "the data set has no samples");
  if (self->given.index >= 0 && self->given.index < split->length) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "index must be from 0 to %" PRId64 ", got %" PRId64,
                 split->length - 1, self->given.index);
}

static md_status work(mdog_runtime *runtime, task *self) {
  md_context *context = &self->answer->context;
  md_examination *examination = &self->examination;
  md_dataset_split split;
  md_job job = {
      .recipe = {runtime->name, runtime->text, runtime->length, &runtime->parameters, self->given.seed},
      .interpreter = runtime->options};
  job.interpreter.heap = NULL; // each worker has a budget of its own
  job.interpreter.unwatched = false;
  md_status status =
      md_failure_from(&examination->failure, open_dataset(context, self, &job, &split), context);
  if (status == MD_OK) {
    *examination = (md_examination){job, &split, self->given.samples, self->given.seeds, self->given.epoch};
    status = md_examination_open(context, examination);
    if (status == MD_OK && self->inquiry) status = inquire(self);
    else if (status == MD_OK)
      status =
          md_failure_from(&examination->failure, md_interpreter_run_apart(context, audit, self), context);
    examination->split = NULL;
    md_examination_close(examination);
  }
  md_dataset_release(job.dataset);
  return status;
}

static mdog_status conduct(mdog_runtime *runtime, const char *inquiry, const mdog_audit_options *options,
                           mdog_sample *answer, mdog_error *error) {
  task self = {.inquiry = inquiry, .answer = answer};
  mdog_status status = md_read_struct(options, &self.given, sizeof self.given, "mdog_audit_options", error);
  if (status == MDOG_OK) status = mdog_sample_check(answer, error);
  if (status == MDOG_OK) status = md_runtime_lock(runtime, error);
  if (status != MDOG_OK) return status;
  const md_failure *failure = &self.examination.failure;
  status = md_runtime_ready(runtime, error);
  if (status == MDOG_OK)
    status = md_report(error, work(runtime, &self), failure->message, failure->traceback);
  md_runtime_unlock(runtime);
  return status;
}

#else

static mdog_status conduct(mdog_runtime *runtime, const char *inquiry, const mdog_audit_options *options,
                           mdog_sample *answer, mdog_error *error) {
  (void)runtime, (void)inquiry, (void)options, (void)answer;
  return md_report(error, MD_ERROR_ARGUMENT, "this moondog was built without data sets", NULL);
}

#endif

mdog_status mdog_audit_dataset(mdog_runtime *runtime, const mdog_audit_options *options, mdog_sample *answer,
                               mdog_error *error) {
  return conduct(runtime, NULL, options, answer, error);
}

mdog_status mdog_inquire_in_dataset(mdog_runtime *runtime, const char *inquiry,
                                    const mdog_audit_options *options, mdog_sample *answer,
                                    mdog_error *error) {
  return conduct(runtime, inquiry, options, answer, error);
}
