// mdog_call: runs the recipe, computes its results, and gets the host's memory back.
#include "bindings/engine/interpreter/watch.h"
#include "bindings/host/runtime.h"

enum {
  SMALL_LOAN = 32 << 10, // cheaper to copy than to collect garbage for
  STEP_KILOBYTES = 1 << 20,
};

static md_value *first_picture(md_value *value) {
  const md_tensor *tensor = md_value_tensor(value);
  if (tensor) {
    md_type type = tensor->meta.type;
    return md_type_has(type, MD_TRAIT_PICTURE) || (type == MD_TENSOR && tensor->ndim >= 3) ? value : NULL;
  }
  md_value *found = NULL;
  for (size_t i = 0; !found && value->kind == MD_VALUE_TABLE && i < value->length; i++)
    found = first_picture(&value->entries[i].value);
  return found;
}

static bool overlaps_loan(const mdog_sample *sample, const md_buffer *output) {
  uintptr_t start = (uintptr_t)output->data;
  for (size_t i = 0; i < sample->loan_count; i++) {
    uintptr_t other = (uintptr_t)sample->loans[i]->data;
    if (sample->loans[i] != output && other < start + output->size && start < other + sample->loans[i]->size)
      return true;
  }
  return false;
}

static md_status check_output(md_context *context, const md_value *picture, const md_tensor *output) {
  if (!picture)
    return md_fail(context, MD_ERROR_ARGUMENT, "there is an output, and no picture among the results");
  const md_tensor *result = picture->tensor;
  if (result->dtype == output->dtype && result->ndim == output->ndim &&
      memcmp(result->shape, output->shape, (size_t)output->ndim * sizeof *output->shape) == 0)
    return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "the recipe gave %s, and the output is %s %s",
                 md_tensor_text(result).text, md_dtype_names[output->dtype],
                 md_shape_text(output->ndim, output->shape).text);
}

static md_status store(md_context *context, const md_tensor *picture, const md_tensor *output,
                       bool overlaps) {
  if (md_tensor_is_dense(output) && !overlaps)
    return md_tensor_store(context, picture, md_tensor_bytes(output));
  md_buffer *buffer = output->storage->buffer;
  buffer->read_only = false;
  buffer->exposed = true; // so that it is written in place
  md_status status = md_tensor_assign(context, output, picture);
  buffer->read_only = true;
  buffer->exposed = false;
  return status;
}

static bool is_held_elsewhere(const md_buffer *loan) { return atomic_load(&loan->references) > 1; }

// The first `count` loans were the call's input. Mostly it is garbage that still refers to them. What the
// recipe keeps for a later call gets a copy, and if there is no room for one, the recipe goes.
static void end_loans(mdog_runtime *runtime, mdog_sample *sample, size_t count) {
  int collections = 0;
  for (size_t i = 0; i < count && runtime->instance; i++) {
    md_interpreter *interpreter = &runtime->instance->interpreter;
    md_buffer *loan = sample->loans[i];
    while (is_held_elsewhere(loan) && loan->size > SMALL_LOAN && collections < 2)
      lua_gc(interpreter->L, collections++ ? LUA_GCCOLLECT : LUA_GCSTEP, STEP_KILOBYTES);
    if (is_held_elsewhere(loan) && md_buffer_adopt(interpreter->context, loan) != MD_OK)
      md_runtime_drop_instance(runtime);
  }
  for (size_t i = 0; i < count; i++) md_buffer_release(sample->loans[i]);
  sample->loan_count -= count;
  if (count)
    memmove((void *)sample->loans, (void *)(sample->loans + count), sample->loan_count * sizeof(void *));
}

typedef struct call {
  mdog_sample *sample;
  md_value output; // a tensor over the host's memory, or nil
  md_value results;
} call;

// Safe to repeat after a failure.
static md_status compute(md_context *context, call *self) {
  md_tensor *output = md_value_tensor(&self->output);
  if (!output) return md_value_export(context, &self->results);
  md_value *slot = first_picture(&self->results);
  MD_TRY(check_output(context, slot, output));

  // An output may be the input's own memory, so all that reads that is computed first.
  md_value picture = *slot;
  *slot = (md_value){0};
  bool overlaps = overlaps_loan(self->sample, output->storage->buffer);
  md_status status = md_value_export(context, &self->results);
  if (status == MD_OK && overlaps) status = md_value_export(context, &picture);
  for (size_t i = 0; status == MD_OK && overlaps && i < self->sample->loan_count; i++) {
    md_buffer *loan = self->sample->loans[i];
    if (loan != output->storage->buffer && loan->read_only) status = md_buffer_adopt(context, loan);
  }
  if (status == MD_OK) status = store(context, picture.tensor, output, overlaps);
  *slot = picture;
  if (status != MD_OK) return status;
  md_meta_assign(&output->meta, &picture.tensor->meta);
  *slot = self->output;
  self->output = picture;
  return MD_OK;
}

static mdog_status run(mdog_runtime *runtime, const mdog_call_options *options, call *self,
                       mdog_error *error) {
  md_interpreter *interpreter = &runtime->instance->interpreter;
  md_context *context = interpreter->context;
  md_sample_place place = {options->seed, (int64_t)options->epoch, (int64_t)options->index,
                           (int64_t)options->copy};
  context->random = runtime->random;
  md_status status = md_recipe_call(&runtime->instance->recipe, options->seeded ? &place : NULL,
                                    &self->sample->values, &self->results);
  if (!options->seeded) runtime->random = context->random;
  if (status != MD_OK) return md_report_from(error, status, interpreter);

  status = compute(context, self);
  if (status == MD_ERROR_MEMORY) {
    lua_gc(interpreter->L, LUA_GCCOLLECT);
    status = compute(context, self);
  }
  return md_report(error, status, context->message, NULL);
}

static md_status prepare(call *self, const mdog_tensor *output) {
  md_context *context = &self->sample->context;
  if (!md_value_is_list(&self->sample->values))
    return md_fail(context, MD_ERROR_ARGUMENT, "the values of a call have no keys: add them with NULL");
  if (!output) return MD_OK;
  mdog_tensor given;
  MD_TRY(md_read_tensor(context, output, &given));
  given.type = MDOG_PLAIN;
  return md_sample_borrow(self->sample, &self->output, &given, NULL, NULL);
}

static mdog_status call_locked(mdog_runtime *runtime, mdog_sample *sample, const mdog_call_options *options,
                               mdog_error *error) {
  call self = {sample};
  size_t input_loans = sample->loan_count;
  mdog_status status = md_report(error, prepare(&self, options->output), sample->context.message, NULL);
  if (status == MDOG_OK) status = md_runtime_ready(runtime, error);
  if (status == MDOG_OK) {
    md_watch_enter(runtime->instance->interpreter.L);
    status = run(runtime, options, &self, error);
    md_watch_leave(runtime->instance->interpreter.L);
  }
  md_value_release(&self.output);
  md_value_release(&sample->values);
  if (status != MDOG_OK) md_value_release(&self.results);
  sample->values = self.results;
  if (status == MDOG_ERROR_MEMORY) md_runtime_make_room(runtime);
  end_loans(runtime, sample, input_loans);
  return status;
}

mdog_status mdog_call(mdog_runtime *runtime, mdog_sample *sample, const mdog_call_options *options,
                      mdog_error *error) {
  mdog_call_options known;
  mdog_status status = mdog_sample_check(sample, error);
  if (status == MDOG_OK) status = md_read_struct(options, &known, sizeof known, "mdog_call_options", error);
  if (status == MDOG_OK) status = md_runtime_lock(runtime, error);
  if (status == MDOG_OK) {
    status = call_locked(runtime, sample, &known, error);
    md_runtime_unlock(runtime);
  }
  if (status != MDOG_OK) mdog_sample_clear(sample);
  return status;
}
