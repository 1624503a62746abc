#include "runtime/plan/plan.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/plan/execute.h"
#include "runtime/plan/sparse.h"

#include <string.h>

// A uint8 tensor with more planes than this is likely to hold instance masks.
#define MOST_PICTURE_CHANNELS 4

static void stop_counting_as_reader(const md_plan *plan) {
  if (plan->is_absorbed) return;
  if (plan->input) atomic_fetch_sub(&plan->input->readers, 1);
  for (int i = 0; i < plan->operand_count; i++) atomic_fetch_sub(&plan->operands[i]->readers, 1);
}

void md_plan_absorb(md_plan *plan) {
  stop_counting_as_reader(plan);
  plan->is_absorbed = true;
}

static void drop_step(md_plan *plan) {
  if (plan->step && plan->step->release) plan->step->release(plan->params);
  plan->step = NULL;
  plan->location = NULL;
  plan->depth = 0;
  stop_counting_as_reader(plan);
  md_plan_release(plan->input);
  plan->input = NULL;
  while (plan->operand_count > 0) md_plan_release(plan->operands[--plan->operand_count]);
}

static void destroy(md_deferred *deferred) {
  md_plan *plan = (md_plan *)deferred;
  drop_step(plan);
  md_buffer_release(plan->pixels.buffer);
  md_free(plan);
}

static md_status raster_size(md_context *context, const md_raster *raster, size_t *size) {
  int64_t shape[] = {raster->frames, raster->channels, raster->height, raster->width};
  int skipped = raster->frames == 1;
  return md_dense_size(context, raster->dtype, 4 - skipped, shape + skipped, size);
}

static bool is_empty(const md_raster *raster) {
  return raster->frames == 0 || raster->channels == 0 || raster->height == 0 || raster->width == 0;
}

static md_status store(md_context *context, md_deferred *deferred, void *target) {
  md_plan *plan = (md_plan *)deferred;
  if (is_empty(&plan->raster)) return MD_OK;
  if (plan->location) return plan->location->store(context, deferred, target);
  if ((plan->raster.channels > MOST_PICTURE_CHANNELS || deferred->is_compact) && md_is_sparse(plan))
    return md_sparse_store(context, plan, target);
  return md_execute_region(context, plan, md_whole_rect(&plan->raster), target);
}

md_status md_plan_settle(md_context *context, md_plan *plan) {
  if (!plan->step) return MD_OK;
  size_t size;
  MD_TRY(raster_size(context, &plan->raster, &size));
  md_buffer *buffer = md_buffer_new(context, size);
  if (!buffer) return MD_ERROR_MEMORY;
  md_status status = store(context, &plan->deferred, buffer->data);
  if (status != MD_OK) { // the steps stay, so the next read gives the same error
    md_buffer_release(buffer);
    return status;
  }
  drop_step(plan);
  plan->pixels = md_dense_pixels(&plan->raster);
  plan->pixels.buffer = buffer;
  return MD_OK;
}

static md_status settle(md_context *context, md_deferred *deferred, md_buffer **out) {
  md_plan *plan = (md_plan *)deferred;
  MD_TRY(md_plan_settle(context, plan));
  *out = md_buffer_retain(plan->pixels.buffer);
  return MD_OK;
}

static const md_deferred_class plan_class = {settle, store, destroy};

md_plan *md_pending_plan(const md_tensor *tensor) {
  md_deferred *deferred = tensor->storage->deferred;
  return deferred && deferred->class == &plan_class ? (md_plan *)deferred : NULL;
}

static md_plan *new_plan(md_context *context, md_raster raster, size_t params_size) {
  size_t header = md_round_up(sizeof(md_plan), sizeof(max_align_t));
  md_plan *plan = md_alloc(context, header + params_size);
  if (!plan) return NULL;
  *plan = (md_plan){.deferred = {&plan_class, 1}, .raster = raster};
  if (params_size) plan->params = (char *)plan + header;
  return plan;
}

size_t md_plan_params_size(const md_plan *plan) {
  return plan->params ? md_block_size(plan) - (size_t)((const char *)plan->params - (const char *)plan) : 0;
}

md_status md_raster_of(md_context *context, const md_tensor *tensor, md_raster *raster) {
  int ndim = tensor->ndim;
  if (ndim < 2)
    return md_fail(context, MD_ERROR_ARGUMENT, "expected a tensor with a height and a width, got %s",
                   md_tensor_text(tensor).text);
  int64_t channels = ndim > 2 ? tensor->shape[ndim - 3] : 1;
  if (MD_MAX(channels, MD_MAX(tensor->shape[ndim - 2], tensor->shape[ndim - 1])) > MD_MAX_SIDE)
    return md_fail(context, MD_ERROR_LIMIT, "%s has a side longer than %d", md_tensor_text(tensor).text,
                   MD_MAX_SIDE);
  *raster = (md_raster){tensor->dtype, 1, (int)channels, (int)tensor->shape[ndim - 2],
                        (int)tensor->shape[ndim - 1]};
  for (int i = 0; i < ndim - 3; i++) raster->frames *= tensor->shape[i];
  return MD_OK;
}

static bool has_one_frame_stride(const md_tensor *tensor) {
  for (int i = 0; i < tensor->ndim - 4; i++)
    if (tensor->strides[i] != tensor->strides[i + 1] * tensor->shape[i + 1]) return false;
  return true;
}

// A settled plan over the tensor's buffer as it is now.
static md_status snapshot(md_context *context, const md_tensor *tensor, md_raster raster, md_plan **out) {
  MD_TRY(md_tensor_settle(context, tensor));
  md_tensor copy = {0};
  if (tensor->storage->buffer->exposed || !has_one_frame_stride(tensor)) {
    MD_TRY(md_tensor_dense(context, tensor, tensor->dtype, &copy));
    tensor = &copy;
  }
  *out = new_plan(context, raster, 0);
  if (*out) {
    const int64_t *end = tensor->strides + tensor->ndim;
    (*out)->pixels = (md_pixels){
        .buffer = md_buffer_retain(tensor->storage->buffer),
        .offset = tensor->offset,
        .frame_stride = tensor->ndim > 3 ? end[-4] : 0,
        .plane_stride = tensor->ndim > 2 ? end[-3] : 0,
        .row_stride = end[-2],
        .column_stride = end[-1],
    };
  }
  md_tensor_release(&copy);
  return *out ? MD_OK : MD_ERROR_MEMORY;
}

md_status md_plan_of(md_context *context, const md_tensor *tensor, md_plan **out) {
  md_raster raster;
  MD_TRY(md_raster_of(context, tensor, &raster));
  md_plan *pending = md_pending_plan(tensor);
  if (!pending || !md_tensor_is_whole(tensor) || pending->raster.channels != raster.channels ||
      pending->raster.height != raster.height || pending->raster.width != raster.width)
    return snapshot(context, tensor, raster, out);
  *out = (md_plan *)md_deferred_retain(&pending->deferred);
  return MD_OK;
}

md_chain md_chain_empty(md_context *context) { return (md_chain){.context = context}; }

md_chain md_chain_begin(md_context *context, const md_tensor *tensor) {
  md_chain chain = {.context = context, .like = tensor};
  chain.status = md_plan_of(context, tensor, &chain.plan);
  if (chain.status == MD_OK) chain.raster = chain.plan->raster;
  return chain;
}

void md_chain_fail(md_chain *chain, md_status status) {
  if (chain->status == MD_OK) chain->status = status;
}

void md_chain_operand(md_chain *chain, const md_tensor *tensor) {
  md_plan *plan = NULL;
  if (chain->status == MD_OK) chain->status = md_plan_of(chain->context, tensor, &plan);
  md_chain_operand_plan(chain, plan);
  md_plan_release(plan);
}

void md_chain_operand_plan(md_chain *chain, md_plan *plan) {
  if (chain->status == MD_OK && chain->operand_count == MD_MAX_OPERANDS)
    chain->status =
        md_fail(chain->context, MD_ERROR_LIMIT, "a step has at most %d operands", MD_MAX_OPERANDS);
  if (chain->status == MD_OK && plan->depth >= MD_MAX_CHAIN)
    chain->status = md_plan_settle(chain->context, plan);
  if (chain->status == MD_OK) chain->operands[chain->operand_count++] = md_plan_retain(plan);
}

static bool stays_compact(const md_chain *chain, const md_step_class *step, const void *params) {
  if (step->reach == MD_REACH_SOURCE) return step->role == MD_ROLE_PATCHES;
  return chain->plan->step && chain->plan->deferred.is_compact && chain->operand_count == 0 &&
         (step->role == MD_ROLE_PLANES || (step->keeps_blank && step->keeps_blank(params)));
}

static md_status check_step(const md_chain *chain, const md_step_class *step, const md_raster *output,
                            bool is_compact) {
  md_context *context = chain->context;
  size_t size;
  int64_t planes[] = {output->channels, output->height, output->width};
  MD_TRY(is_compact ? md_compact_size(context, output->dtype, 3, planes, &size)
                    : raster_size(context, output, &size));
  if (MD_MAX(output->height, output->width) > MD_MAX_SIDE)
    return md_fail(context, MD_ERROR_LIMIT, "the result would have a side longer than %d", MD_MAX_SIDE);
  if (step->reach == MD_REACH_SOURCE) return MD_OK;
  if (size > 0 && is_empty(&chain->raster))
    return md_fail(context, MD_ERROR_ARGUMENT, "the input has no pixels");
  return chain->plan->depth >= MD_MAX_CHAIN ? md_plan_settle(context, chain->plan) : MD_OK;
}

// Moves the reference `*source` into `plan`.
static md_plan *take_source(md_plan *plan, md_plan **source) {
  md_plan *taken = *source;
  *source = NULL;
  if (taken) {
    atomic_fetch_add(&taken->readers, 1);
    plan->depth = MD_MAX(plan->depth, taken->depth + 1);
  }
  return taken;
}

void md_chain_add(md_chain *chain, const md_step_class *step, md_raster output, void *params, size_t size) {
  md_chain_add_with_tail(chain, step, output, params, size, NULL, 0);
}

void md_chain_add_with_tail(md_chain *chain, const md_step_class *step, md_raster output, void *params,
                            size_t size, const void *tail, size_t tail_size) {
  md_plan *plan = chain->status == MD_OK ? new_plan(chain->context, output, size + tail_size) : NULL;
  if (plan) {
    if (size) memcpy(plan->params, params, size);
    if (tail_size) memcpy((char *)plan->params + size, tail, tail_size);
    plan->deferred.is_compact = stays_compact(chain, step, plan->params);
    chain->status = check_step(chain, step, &output, plan->deferred.is_compact);
  }
  if (!plan || chain->status != MD_OK) {
    md_free(plan);
    md_chain_fail(chain, MD_ERROR_MEMORY);
    if (step->release) step->release(params);
    return;
  }
  plan->step = step;
  plan->depth = 1;
  plan->location = chain->like ? chain->like->location : NULL;
  if (step->reach == MD_REACH_SOURCE) md_plan_release(chain->plan);
  else plan->input = take_source(plan, &chain->plan);
  for (int i = 0; i < chain->operand_count; i++) plan->operands[i] = take_source(plan, &chain->operands[i]);
  plan->operand_count = chain->operand_count;
  chain->operand_count = 0;
  chain->plan = plan;
  chain->raster = output;
  chain->changed = true;
  if (chain->context->eager || is_empty(&output)) chain->status = md_plan_settle(chain->context, plan);
}

static md_status make_result(const md_chain *chain, md_tensor *out) {
  const md_raster *raster = &chain->raster;
  const md_tensor *like = chain->like;
  if (like && !chain->changed) return md_tensor_clone(chain->context, like, out);

  int64_t shape[MD_MAX_DIMS];
  int ndim = 0;
  for (; like && ndim < like->ndim - 3; ndim++) shape[ndim] = like->shape[ndim];
  if (!like || like->ndim > 2 || raster->channels != 1) shape[ndim++] = raster->channels;
  shape[ndim++] = raster->height;
  shape[ndim++] = raster->width;
  if (chain->plan->step)
    MD_TRY(md_tensor_deferred(chain->context, &chain->plan->deferred, raster->dtype, ndim, shape, out));
  else MD_TRY(md_tensor_over(chain->context, chain->plan->pixels.buffer, raster->dtype, ndim, shape, out));
  out->storage->from_plan = true;
  if (like) md_meta_assign(&out->meta, &like->meta);
  if (like && like->storage && md_type_has_range(like->meta.type))
    out->meta.range = md_range_with_bounds(like);
  out->location = like ? like->location : NULL;
  return MD_OK;
}

md_status md_chain_end(md_chain *chain, md_tensor *out) {
  if (chain->status == MD_OK) chain->status = make_result(chain, out);
  md_plan_release(chain->plan);
  for (int i = 0; i < chain->operand_count; i++) md_plan_release(chain->operands[i]);
  *chain = (md_chain){.context = chain->context, .status = chain->status};
  return chain->status;
}
