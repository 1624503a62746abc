#include "runtime/math/deferred.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/plan/steps/expression/builder.h"

enum {
  // For tensors smaller than these sizes, a plan costs more than it saves.
  LEAST_WIDTH = 16,
  LEAST_PIXELS = 1024,
};

static int64_t size_from_end(int ndim, const int64_t *shape, int back) {
  return back <= ndim ? shape[ndim - back] : 1;
}

static md_raster raster_of(md_dtype dtype, int ndim, const int64_t *shape) {
  md_raster raster = {dtype, 1, (int)size_from_end(ndim, shape, 3), (int)size_from_end(ndim, shape, 2),
                      (int)size_from_end(ndim, shape, 1)};
  for (int dim = 0; dim < ndim - 3; dim++) raster.frames *= shape[dim];
  return raster;
}

// The frames of a step's operand can only repeat as a whole, so it may lack only the outermost dimensions.
static bool has_repeating_frames(const md_tensor *tensor, int ndim, const int64_t *shape) {
  bool repeats = false;
  for (int back = 4; back <= ndim; back++) {
    int64_t size = size_from_end(tensor->ndim, tensor->shape, back);
    if (size > 1 && repeats) return false;
    repeats |= size != shape[ndim - back];
  }
  return true;
}

bool md_can_defer(int ndim, const int64_t *shape, const md_tensor *const *tensors, int count) {
  if (ndim < 2) return false;
  bool is_worth =
      shape[ndim - 1] >= LEAST_WIDTH && (double)shape[ndim - 1] * (double)shape[ndim - 2] >= LEAST_PIXELS;
  for (int i = 0; i < count; i++)
    is_worth |= tensors[i] && tensors[i]->storage->deferred && md_tensor_is_whole(tensors[i]);
  for (int dim = 0; dim < ndim && is_worth; dim++) is_worth = shape[dim] > 0 && shape[dim] <= MD_MAX_SIDE;
  for (int i = 0; i < count && is_worth; i++)
    is_worth = !tensors[i] || has_repeating_frames(tensors[i], ndim, shape);
  return is_worth;
}

// ---- Sources

// How an expression reads a tensor.
typedef struct source {
  md_plan *plan; // NULL where it is one number for each channel
  bool is_inlined;
  int channels;
  int first_channel, channel_step; // in the plan
  md_term numbers;                 // their step is that between channels
} source;

typedef struct deferral {
  md_context *context;
  md_tensor like; // the shape and location of the result
  md_raster raster;
  int count;
  source sources[MD_MAX_RESULTS];
  // Gives the value of one of the result's channels.
  int (*build)(const struct deferral *d, md_builder *builder, int channel);
  const void *detail; // for `build`
} deferral;

// A borrowed handle of three or more dimensions, in which each that `expand` repeats has a size of 1 again.
static md_tensor without_repeats(const md_tensor *tensor) {
  md_tensor view = *tensor;
  view.ndim = MD_MAX(tensor->ndim, 3);
  for (int dim = 0, added = view.ndim - tensor->ndim; dim < view.ndim; dim++) {
    view.strides[dim] = dim < added ? 0 : tensor->strides[dim - added];
    bool repeats = dim < added || (view.strides[dim] == 0 && dim >= view.ndim - 3);
    view.shape[dim] = repeats ? 1 : tensor->shape[dim - added];
  }
  return view;
}

static bool has_stride(const md_tensor *view, int dim, int64_t stride) {
  return view->shape[dim] == 1 || view->strides[dim] == stride;
}

// Whether the view is some channels of a plan, in all of its frames, and if so which.
static bool find_channels(const md_tensor *view, const md_plan *plan, source *s) {
  md_raster seen = raster_of(view->dtype, view->ndim, view->shape);
  const md_raster *whole = &plan->raster;
  int64_t size = md_dtype_size(view->dtype), plane = size * whole->width * whole->height;
  int last = view->ndim - 1;
  if (seen.width != whole->width || seen.height != whole->height || seen.frames != whole->frames ||
      !has_stride(view, last, size) || !has_stride(view, last - 1, size * whole->width))
    return false;
  int64_t frame_stride = plane * whole->channels;
  for (int dim = last - 3; dim >= 0; frame_stride *= view->shape[dim--])
    if (!has_stride(view, dim, frame_stride)) return false;
  int64_t stride = seen.channels > 1 ? view->strides[last - 2] : plane;
  int64_t first = view->offset / plane, end = first + (seen.channels - 1) * (stride / plane);
  if (view->offset % plane != 0 || stride % plane != 0 || MD_MAX(first, end) >= whole->channels) return false;
  if (seen.channels > MD_MAX_RESULTS && (seen.channels != whole->channels || first != 0)) return false;
  s->first_channel = (int)first;
  s->channel_step = (int)(stride / plane);
  return true;
}

static md_status open_source(deferral *d, const md_tensor *tensor, source *s) {
  md_tensor view = without_repeats(tensor);
  md_raster seen = raster_of(view.dtype, view.ndim, view.shape);
  md_plan *pending = md_pending_plan(tensor);
  *s = (source){.channels = seen.channels, .channel_step = 1};
  bool is_numbers = md_tensor_count(&view) == seen.channels && seen.channels <= MD_MAX_RESULTS;
  if (pending && tensor->ndim > 0 && find_channels(&view, pending, s)) {
    s->plan = md_plan_retain(pending);
    // A position among the frames holds only where there are as many.
    s->is_inlined = md_inline_size(pending) > 0 &&
                    (!pending->location || pending->location == d->like.location) &&
                    (seen.frames == 1 || seen.frames == d->raster.frames);
    return MD_OK;
  }
  if (!is_numbers) return md_plan_of(d->context, &view, &s->plan);
  MD_TRY(md_tensor_settle(d->context, tensor));
  s->numbers = (md_term){md_tensor_bytes(&view), view.strides[view.ndim - 3], view.dtype};
  return MD_OK;
}

static md_term number_of(const source *s, int channel) {
  md_term number = s->numbers;
  if (s->channels > 1) number.at = (const char *)number.at + channel * number.step;
  return number;
}

static int read_source(md_builder *builder, const source *s, int channel) {
  if (!s->plan) return md_build_constant(builder, s->numbers.dtype, number_of(s, channel).at);
  if (s->channels == 1) channel = 0;
  if (channel != MD_OWN_CHANNEL) channel = s->first_channel + channel * s->channel_step;
  return s->is_inlined ? md_build_inline(builder, s->plan, channel)
                       : md_build_load(builder, s->plan, channel);
}

// ---- Building

// Makes the longest source that is inlined an input instead. With none left, any program fits. Where there
// are many inputs, that source is computed at once, so that a sum over a long loop holds on to few pictures.
static md_status split(deferral *d, bool has_many_inputs) {
  md_plan *longest = NULL;
  for (const source *s = d->sources; s < d->sources + d->count; s++)
    if (s->is_inlined && (!longest || md_inline_size(s->plan) > md_inline_size(longest))) longest = s->plan;
  for (source *s = d->sources; s < d->sources + d->count; s++) s->is_inlined &= s->plan != longest;
  return longest && has_many_inputs && !longest->location ? md_plan_settle(d->context, longest) : MD_OK;
}

// Makes inputs of the sources that are faster as lookup tables, such as a gamma curve. Gives whether there
// are any.
static bool keep_tables(deferral *d) {
  bool has_any = false;
  for (source *s = d->sources; s < d->sources + d->count; s++)
    if (s->is_inlined && md_is_better_looked_up(s->plan)) s->is_inlined = false, has_any = true;
  return has_any;
}

static md_status add_step(deferral *d, md_tensor *out) {
  md_builder builder;
  for (;;) {
    // Opening one source, or a split, may have settled another.
    for (source *s = d->sources; s < d->sources + d->count; s++)
      s->is_inlined = s->is_inlined && s->plan->step;
    md_builder_begin(&builder, d->raster);
    for (int result = 0; result < builder.expression.result_count; result++)
      builder.expression.results[result] = d->build(d, &builder, md_result_channel(&builder, result));
    if (!md_builder_fits(&builder)) MD_TRY(split(d, builder.input_count > MD_MAX_OPERANDS / 2));
    else if (md_maps_values(&builder) || !keep_tables(d)) break;
  }
  for (const source *s = d->sources; s < d->sources + d->count; s++)
    if (s->is_inlined) md_plan_absorb(s->plan);
  md_chain chain = md_chain_empty(d->context);
  chain.like = &d->like;
  md_add_expression(&chain, &builder);
  return md_chain_end(&chain, out);
}

static deferral deferral_of(md_context *context, md_dtype dtype, int ndim, const int64_t *shape) {
  deferral d = {context, {.dtype = dtype, .ndim = ndim}};
  for (int dim = 0; dim < ndim; dim++) d.like.shape[dim] = shape[dim];
  return d;
}

// Sources whose tensor is NULL are set already.
static md_status defer(deferral *d, const md_tensor *const *tensors, int count, md_tensor *out) {
  size_t size;
  MD_TRY(md_dense_size(d->context, d->like.dtype, d->like.ndim, d->like.shape, &size));
  d->raster = raster_of(d->like.dtype, d->like.ndim, d->like.shape);
  d->count = count;
  for (int i = 0; i < count; i++)
    if (tensors[i] && tensors[i]->location) d->like.location = tensors[i]->location;
  md_status status = MD_OK;
  for (int i = 0; i < count && status == MD_OK; i++)
    if (tensors[i]) status = open_source(d, tensors[i], &d->sources[i]);
  if (status == MD_OK) status = add_step(d, out);
  for (int i = 0; i < count; i++) md_plan_release(d->sources[i].plan);
  return status;
}

// ---- What can be deferred

// A constant of the formula's own dtype where that holds it, which the kernels need.
static int build_term(md_builder *builder, const md_formula *formula, int term, md_term number) {
  md_dtype wide = md_wide_dtype(formula->common), wanted = md_term_dtype(formula, term);
  md_wide value, narrow, back;
  md_load_term(formula, number, 1, &value);
  md_cast_row(wanted, &narrow, wide, &value, 1);
  md_cast_row(wide, &back, wanted, &narrow, 1);
  if (wanted == MD_FLOAT32 || back.integer == value.integer)
    return md_build_constant(builder, wanted, &narrow);
  return md_build_constant(builder, wide, &value);
}

static int build_formula(const deferral *d, md_builder *builder, int channel) {
  const md_formula *formula = d->detail;
  int operands[MD_MAX_TERMS];
  for (int i = 0; i < d->count; i++) {
    const source *s = &d->sources[i];
    operands[i] = s->plan
                      ? md_build_cast(builder, read_source(builder, s, channel), md_term_dtype(formula, i))
                      : build_term(builder, formula, i, number_of(s, channel));
  }
  return md_build_arithmetic(builder, formula, operands);
}

md_status md_defer_formula(md_context *context, const md_formula *formula, const md_tensor *const *tensors,
                           const md_term *numbers, int ndim, const int64_t *shape, md_tensor *out) {
  deferral d = deferral_of(context, formula->result, ndim, shape);
  d.build = build_formula;
  d.detail = formula;
  for (int i = 0; i < formula->count; i++) d.sources[i] = (source){.channels = 1, .numbers = numbers[i]};
  return defer(&d, tensors, formula->count, out);
}

// `detail` has the parts, whose channels may be more than their sources'.
static int build_channels(const deferral *d, md_builder *builder, int channel) {
  const md_tensor *const *parts = d->detail;
  int part = 0;
  for (; part + 1 < d->count; part++) {
    int channels = (int)size_from_end(parts[part]->ndim, parts[part]->shape, 3);
    if (channel < channels) break;
    channel -= channels;
  }
  return md_build_cast(builder, read_source(builder, &d->sources[part], channel), d->raster.dtype);
}

md_status md_defer_channels(md_context *context, const md_tensor *const *parts, int count, md_dtype dtype,
                            int ndim, const int64_t *shape, md_tensor *out) {
  deferral d = deferral_of(context, dtype, ndim, shape);
  d.build = build_channels;
  d.detail = parts;
  return defer(&d, parts, count, out);
}

md_status md_defer_cast(md_context *context, const md_tensor *tensor, md_dtype dtype, md_tensor *out) {
  return md_defer_channels(context, &tensor, 1, dtype, tensor->ndim, tensor->shape, out);
}

static int build_pair(md_builder *builder, md_arithmetic op, md_dtype common, int a, int b) {
  return md_build_arithmetic(builder, &(md_formula){op, 2, common, op >= MD_OP_EQ ? MD_BOOL : common},
                             (int[]){a, b});
}

static int build_number(md_builder *builder, md_dtype dtype, int64_t number) {
  md_wide element;
  md_cast_row(dtype, &element, MD_INT64, &number, 1);
  return md_build_constant(builder, dtype, &element);
}

// An extreme keeps its place against an equal value, and a NaN against any.
static int build_position(md_builder *builder, const md_channel_fold *fold, int extreme, int position,
                          int value, int channel) {
  md_dtype dtype = fold->total_dtype;
  int stays = build_pair(builder, fold->op == MD_OP_MAXIMUM ? MD_OP_GE : MD_OP_LE, dtype, extreme, value);
  if (md_dtype_is_float(dtype))
    stays =
        build_pair(builder, MD_OP_OR, MD_BOOL, stays, build_pair(builder, MD_OP_NE, dtype, extreme, extreme));
  return md_build_arithmetic(builder, &(md_formula){MD_OP_WHERE, 3, MD_UINT8, MD_UINT8},
                             (int[]){stays, position, build_number(builder, MD_UINT8, channel + 1)});
}

typedef struct folding {
  md_channel_fold fold;
  int channels;
} folding;

static int build_fold(const deferral *d, md_builder *builder, int only_channel) {
  (void)only_channel;
  const folding *f = d->detail;
  const md_channel_fold *fold = &f->fold;
  md_dtype dtype = fold->total_dtype;
  int total = md_build_cast(builder, read_source(builder, d->sources, 0), dtype);
  if (fold->op == MD_OP_ADD && md_dtype_is_float(dtype)) // a sum starts at 0, and so is never -0
    total = build_pair(builder, MD_OP_ADD, dtype, total, build_number(builder, dtype, 0));
  int position = fold->gives_position ? build_number(builder, MD_UINT8, 1) : 0;
  for (int channel = 1; channel < f->channels; channel++) {
    int value = md_build_cast(builder, read_source(builder, d->sources, channel), dtype);
    if (fold->gives_position) position = build_position(builder, fold, total, position, value, channel);
    // Of equal extremes the second operand is taken. The last one has no bearing on the position.
    if (!fold->gives_position || channel + 1 < f->channels)
      total = build_pair(builder, fold->op, dtype, value, total);
  }
  if (fold->averages)
    total = build_pair(builder, MD_OP_DIV, dtype, total, build_number(builder, dtype, f->channels));
  return md_build_cast(builder, fold->gives_position ? position : total, d->raster.dtype);
}

md_status md_defer_fold(md_context *context, const md_tensor *tensor, md_channel_fold fold, md_dtype dtype,
                        md_tensor *out) {
  deferral d = deferral_of(context, dtype, tensor->ndim, tensor->shape);
  d.like.shape[tensor->ndim - 3] = 1;
  d.build = build_fold;
  d.detail = &(folding){fold, (int)md_channel_count(tensor)};
  return defer(&d, &tensor, 1, out);
}

// `detail` says which channels of the first source are replaced by the second.
static int build_assignment(const deferral *d, md_builder *builder, int channel) {
  const source *written = d->detail;
  for (int i = 0; i < written->channels; i++)
    if (written->first_channel + i * written->channel_step == channel)
      return md_build_cast(builder, read_source(builder, &d->sources[1], i), d->raster.dtype);
  return read_source(builder, &d->sources[0], channel);
}

bool md_fits_into(const md_tensor *values, const md_tensor *target) {
  bool fits = values->ndim <= target->ndim && (!values->location || values->location == target->location);
  for (int back = 1; back <= values->ndim && fits; back++) {
    int64_t size = values->shape[values->ndim - back];
    fits = size == 1 || size == target->shape[target->ndim - back];
  }
  return fits;
}

md_status md_assign(md_context *context, const md_tensor *target, const md_tensor *values) {
  const md_plan *plan = md_pending_plan(target);
  md_tensor view = without_repeats(target), whole = *target, result = {0};
  source written = {.channels = (int)view.shape[view.ndim - 3]};
  if (!plan || plan->raster.frames > 1 || plan->raster.channels > MD_MAX_RESULTS ||
      md_tensor_is_whole(target) || md_tensor_count(target) == 0 ||
      md_tensor_count(&view) != md_tensor_count(target) || !find_channels(&view, plan, &written) ||
      !md_fits_into(values, target))
    return md_tensor_assign(context, target, values);
  whole.offset = 0;
  md_tensor_set_dense_shape(&whole, 3,
                            (int64_t[]){plan->raster.channels, plan->raster.height, plan->raster.width});
  deferral d = deferral_of(context, whole.dtype, whole.ndim, whole.shape);
  d.build = build_assignment;
  d.detail = &written;
  MD_TRY(defer(&d, (const md_tensor *[]){&whole, values}, 2, &result));
  md_status status = md_tensor_assign(context, &whole, &result);
  md_tensor_release(&result);
  return status;
}

typedef struct random_field {
  md_random stream;
  int draws; // for each element
} random_field;

static int build_random(const deferral *d, md_builder *builder, int channel) {
  const random_field *field = d->detail;
  const md_raster *raster = &d->raster;
  // The column comes last, so that only one sum is left for each pixel.
  static const md_instruction_kind axes[] = {MD_DO_FRAME, MD_DO_CHANNEL, MD_DO_ROW, MD_DO_COLUMN};
  int64_t row = (int64_t)field->draws * raster->width, plane = row * raster->height;
  int64_t strides[] = {plane * raster->channels, plane, row, field->draws};
  int position = md_build_constant(builder, MD_INT64, &field->stream.counter);
  for (size_t axis = 0; axis < MD_COUNT(axes); axis++) {
    int index = md_build_cast(builder, md_build_position(builder, axes[axis], channel), MD_INT64);
    int offset =
        build_pair(builder, MD_OP_MUL, MD_INT64, index, build_number(builder, MD_INT64, strides[axis]));
    position = build_pair(builder, MD_OP_ADD, MD_INT64, position, offset);
  }
  return md_build(builder,
                  (md_instruction){field->draws == 2 ? MD_DO_NORMAL : MD_DO_UNIFORM, MD_FLOAT32, .count = 1,
                                   .operands = {(uint16_t)position}, .number = (int64_t)field->stream.key});
}

md_status md_defer_random(md_context *context, bool is_normal, const md_tensor *like, md_tensor *out) {
  random_field field = {context->random, is_normal ? 2 : 1};
  deferral d = deferral_of(context, MD_FLOAT32, like->ndim, like->shape);
  d.like.location = like->location;
  d.build = build_random;
  d.detail = &field;
  MD_TRY(defer(&d, NULL, 0, out));
  // A plan is not probed, so these are the bounds that a probe of the values would be expected to find.
  out->meta.range = is_normal ? md_range_between(MD_RANGE_BOUNDED, -2.8, 2.8)
                              : md_range_between(MD_RANGE_BOUNDED, 0.004, 0.996);
  context->random.counter += (uint64_t)field.draws * (uint64_t)md_tensor_count(out);
  return MD_OK;
}

static int build_coordinate(const deferral *d, md_builder *builder, int channel) {
  return md_build_cast(builder, md_build_position(builder, *(const md_instruction_kind *)d->detail, channel),
                       MD_FLOAT32);
}

md_status md_coordinate(md_context *context, bool is_row, int height, int width, const md_location *location,
                        md_tensor *out) {
  md_instruction_kind axis = is_row ? MD_DO_ROW : MD_DO_COLUMN;
  deferral d = deferral_of(context, MD_FLOAT32, 2, (int64_t[]){height, width});
  d.like.location = location;
  d.build = build_coordinate;
  d.detail = &axis;
  MD_TRY(defer(&d, NULL, 0, out));
  out->meta.range = md_range_between(MD_RANGE_BOUNDED, 0, (is_row ? height : width) - 1);
  return MD_OK;
}
