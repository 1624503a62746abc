#include "runtime/math/reduce.h"

#include "runtime/core/numbers.h"
#include "runtime/core/range.h"
#include "runtime/kernels/arithmetic/program.h"
#include "runtime/kernels/reduce/reduce.h"
#include "runtime/math/deferred.h"
#include "runtime/math/elementwise.h"
#include "runtime/math/shape.h"

#include <string.h>

enum { VALUES_BETWEEN_POLLS = 1 << 20 };

// Neighbouring dimensions that are walked as one.
typedef struct axis {
  int64_t count;
  ptrdiff_t stride; // in bytes
} axis;

// A tensor as groups of lanes, each of which is reduced to one result. The results are in that order. Either
// the lanes of a group are adjacent in memory, or the values of a lane.
typedef struct layout {
  md_tensor held;
  axis groups, lanes, values;
} layout;

// Some lanes of one group, which are computed side by side.
typedef struct batch {
  md_context *context;
  const layout *layout;
  md_reduce_kernels kernels;
  const char *first;
  int count;
  int64_t unpolled; // values
  md_dtype total_dtype;
  md_wide totals[MD_MOST_LANES]; // packed, if that dtype is narrower
  md_wide notes[MD_MOST_LANES];  // the position of an extreme, or the mean
} batch;

static bool is_extreme(md_reducer reducer) { return reducer >= MD_REDUCE_MIN; }
static bool is_statistic(md_reducer reducer) { return reducer >= MD_REDUCE_MEAN && reducer <= MD_REDUCE_STD; }

// ---- Laying out

// Adds the next dimension to an axis, and tells whether one stride still serves.
static bool extend(axis *a, int64_t count, ptrdiff_t stride) {
  bool is_even = a->count == 1 || count == 1 || a->stride == count * stride;
  *a = (axis){a->count * count, count == 1 ? a->stride : stride};
  return is_even;
}

// The dimensions `dims` are neighbours. Gives false if the kernels cannot walk the tensor as it lies. Sums of
// floats must be taken in the order that a dense tensor gives them, whatever the strides are.
static bool find_axes(const md_tensor *tensor, unsigned dims, bool keeps_order, layout *out) {
  ptrdiff_t size = md_dtype_size(tensor->dtype);
  axis before = {1, size}, values = before, after = before;
  bool is_even = true;
  for (int dim = 0; dim < tensor->ndim; dim++)
    is_even &= extend(dims >> dim & 1 ? &values
                      : dims >> dim   ? &before
                                      : &after,
                      tensor->shape[dim], tensor->strides[dim]);
  out->values = values;
  out->groups = after.count == 1 ? after : before;
  out->lanes = after.count == 1 ? before : after;
  if (!keeps_order) return is_even && (out->lanes.stride == size || values.stride == size);
  return is_even &&
         (after.count == 1 ? values.stride == size : after.stride == size && values.stride != size);
}

// Dimensions that are not neighbours are moved to the end, which takes a copy.
static md_status lay_out(md_context *context, const md_tensor *tensor, unsigned dims, md_dtype dtype,
                         bool keeps_order, layout *out) {
  MD_TRY(md_tensor_settle(context, tensor));
  md_tensor view = *tensor;
  dims &= (1U << view.ndim) - 1;
  if ((dims + (dims & -dims)) & dims) {
    int moved = 0;
    for (int dim = 0; dim < view.ndim; dim++)
      if (dims >> dim & 1) md_move_dimension(&view, dim - moved++, view.ndim - 1);
    dims = ((1U << moved) - 1) << (view.ndim - moved);
  }
  if (dtype == view.dtype && find_axes(&view, dims, keeps_order, out)) {
    md_tensor_view(&view, &out->held);
    return MD_OK;
  }
  MD_TRY(md_tensor_dense(context, &view, dtype, &out->held));
  find_axes(&out->held, dims, keeps_order, out);
  return MD_OK;
}

// ---- One batch

static md_status count_work(batch *b, int values) {
  b->unpolled += (int64_t)values * b->count;
  if (b->unpolled < VALUES_BETWEEN_POLLS) return MD_OK;
  b->unpolled = 0;
  return md_poll(b->context);
}

static md_status fold_part(batch *b, md_fold fold, int64_t start) {
  const layout *l = b->layout;
  bool is_along = l->values.stride == md_dtype_size(l->held.dtype);
  md_fold_part part = {b->first + start * l->values.stride, is_along ? l->lanes.stride : l->values.stride,
                       b->count, (int)MD_MIN(l->values.count - start, MD_LONGEST_FOLD), start};
  (is_along ? fold.along : fold.across)(b->totals, b->notes, part);
  return count_work(b, part.count);
}

static md_status fold_all(batch *b, md_fold fold) {
  for (int64_t start = 0; start < b->layout->values.count; start += MD_LONGEST_FOLD)
    MD_TRY(fold_part(b, fold, start));
  return MD_OK;
}

static void start_totals(batch *b, md_dtype dtype, bool at_one) {
  b->total_dtype = dtype;
  if (at_one) md_cast_run(dtype, b->totals, md_dtype_size(dtype), MD_BOOL, &at_one, 0, b->count);
  else memset(b->totals, 0, (size_t)(b->count * md_dtype_size(dtype)));
}

static md_status add_up(batch *b, md_fold fold, md_dtype dtype) {
  start_totals(b, dtype, false);
  return fold_all(b, fold);
}

static md_status take_statistic(batch *b, md_reduction reduction) {
  double count = (double)b->layout->values.count;
  bool is_real = md_dtype_is_float(b->layout->held.dtype);
  MD_TRY(add_up(b, b->kernels.sum, is_real ? MD_FLOAT64 : MD_INT64));
  b->total_dtype = MD_FLOAT64;
  for (int i = 0; i < b->count && !is_real; i++) b->totals[i].real = (double)b->totals[i].integer;
  for (int i = 0; i < b->count; i++) b->totals[i].real /= count;
  if (reduction.reducer == MD_REDUCE_MEAN) return MD_OK;
  memcpy(b->notes, b->totals, (size_t)b->count * sizeof *b->notes);
  MD_TRY(add_up(b, b->kernels.squares, MD_FLOAT64));
  for (int i = 0; i < b->count; i++) {
    double variance = b->totals[i].real / MD_MAX(count - reduction.correction, 0.0);
    b->totals[i].real = reduction.reducer == MD_REDUCE_STD ? sqrt(variance) : variance;
  }
  return MD_OK;
}

// For `any` and `all`, which stop at the part that settles every lane. Of bytes they are the greatest and the
// least, for which a register holds more lanes than for counts.
static md_status test_values(batch *b, bool wants_all) {
  bool is_bytes = md_dtype_size(b->layout->held.dtype) == 1;
  md_fold fold =
      !is_bytes ? b->kernels.nonzeros : (wants_all ? &b->kernels.least : &b->kernels.greatest)->value;
  start_totals(b, is_bytes ? MD_UINT8 : MD_INT64, is_bytes && wants_all);
  int64_t count = b->layout->values.count, done = 0;
  for (bool is_open = true; is_open && done < count;) {
    MD_TRY(fold_part(b, fold, done));
    done = MD_MIN(done + MD_LONGEST_FOLD, count);
    is_open = false;
    for (int i = 0; i < b->count && !is_open; i++)
      is_open = is_bytes ? (((const uint8_t *)b->totals)[i] != 0) == wants_all
                         : b->totals[i].integer == (wants_all ? done : 0);
  }
  for (int i = 0; i < b->count && wants_all && !is_bytes; i++)
    b->totals[i].integer = b->totals[i].integer == done;
  return MD_OK;
}

static md_status find_extreme(batch *b, bool is_least, bool wants_position) {
  md_dtype dtype = b->total_dtype = b->layout->held.dtype;
  md_cast_run(dtype, b->totals, md_dtype_size(dtype), dtype, b->first, b->layout->lanes.stride, b->count);
  for (int i = 0; i < b->count && wants_position; i++) b->notes[i].integer = 1;
  const md_extreme_kernels *kernels = is_least ? &b->kernels.least : &b->kernels.greatest;
  return fold_all(b, wants_position ? kernels->position : kernels->value);
}

static md_wide combine(md_arithmetic op, md_dtype wide, md_wide total, md_wide value) {
  if (wide == MD_INT64) return (md_wide){md_integer_result(op, total.integer, value.integer, 0)};
  return (md_wide){.real = op == MD_OP_MUL ? total.real * value.real : total.real + value.real};
}

// Where the totals after each value go. Strides are in bytes.
typedef struct running_totals {
  char *first;
  md_dtype dtype;
  ptrdiff_t stride, lane_stride;
} running_totals;

// One value after another, for products and running totals. `out` may be NULL. The values go a short run of
// each lane at a time, so that the next lane finds its own in the cache.
static md_status fold_in_order(batch *b, md_arithmetic op, const running_totals *out) {
  enum { RUN = 64 };
  const layout *l = b->layout;
  md_dtype wide = md_wide_dtype(l->held.dtype);
  start_totals(b, wide, op == MD_OP_MUL);
  for (int64_t start = 0; start < l->values.count; start += RUN) {
    int count = (int)MD_MIN(l->values.count - start, RUN);
    for (int i = 0; i < b->count; i++) {
      md_wide run[RUN], total = b->totals[i];
      md_cast_run(wide, run, sizeof *run, l->held.dtype,
                  b->first + start * l->values.stride + i * l->lanes.stride, l->values.stride, count);
      for (int k = 0; k < count; k++) run[k] = total = combine(op, wide, total, run[k]);
      b->totals[i] = total;
      if (out)
        md_cast_run(out->dtype, out->first + start * out->stride + i * out->lane_stride, out->stride, wide,
                    run, sizeof *run, count);
    }
    MD_TRY(count_work(b, count));
  }
  return MD_OK;
}

static md_status reduce_batch(batch *b, md_reduction reduction, bool wants_position) {
  switch (reduction.reducer) {
  case MD_REDUCE_SUM: return add_up(b, b->kernels.sum, md_wide_dtype(b->layout->held.dtype));
  case MD_REDUCE_PROD: return fold_in_order(b, MD_OP_MUL, NULL);
  case MD_REDUCE_ANY: return test_values(b, false);
  case MD_REDUCE_ALL: return test_values(b, true);
  case MD_REDUCE_COUNT_NONZERO: return add_up(b, b->kernels.nonzeros, MD_INT64);
  case MD_REDUCE_MIN:
  case MD_REDUCE_ARGMIN: return find_extreme(b, true, wants_position);
  case MD_REDUCE_MAX:
  case MD_REDUCE_ARGMAX: return find_extreme(b, false, wants_position);
  default: return take_statistic(b, reduction);
  }
}

// ---- All batches

// What is wanted of a reduction. Those that are not NULL are dense.
typedef struct results {
  md_tensor *totals;
  md_tensor *positions;
  md_tensor *running; // of the input's shape
} results;

static char *element(const md_tensor *dense, int64_t index) {
  return (char *)md_tensor_bytes(dense) + index * md_dtype_size(dense->dtype);
}

// `index` is that of the batch's first result.
static md_status run_batch(batch *b, md_reduction reduction, results out, int64_t index) {
  if (out.running) {
    // The results after one position are adjacent, up to the end of the dimensions that follow it.
    int64_t after = 1, count = b->layout->values.count;
    for (int dim = out.running->ndim - 1; dim >= 0 && !(reduction.dims >> dim & 1); dim--)
      after *= out.running->shape[dim];
    ptrdiff_t size = md_dtype_size(out.running->dtype);
    running_totals running = {element(out.running, index / after * after * count + index % after),
                              out.running->dtype, after * size, after == 1 ? count * size : size};
    return fold_in_order(b, reduction.reducer == MD_REDUCE_PROD ? MD_OP_MUL : MD_OP_ADD, &running);
  }
  MD_TRY(reduce_batch(b, reduction, out.positions));
  if (out.totals)
    md_cast_row(out.totals->dtype, element(out.totals, index), b->total_dtype, b->totals, b->count);
  if (out.positions) md_cast_row(MD_INT64, element(out.positions, index), MD_INT64, b->notes, b->count);
  return MD_OK;
}

static md_status run_batches(md_context *context, const layout *l, md_reduction reduction, results out) {
  batch b; // its arrays are filled as they are needed
  b.context = context;
  b.layout = l;
  b.kernels = md_reduce_kernels_for(context->cpu, l->held.dtype);
  b.unpolled = 0;
  for (int64_t group = 0; group < l->groups.count && l->lanes.count > 0; group++) {
    for (int64_t lane = 0; lane < l->lanes.count; lane += MD_MOST_LANES) {
      b.first = md_tensor_bytes(&l->held);
      if (l->values.count > 0) b.first += group * l->groups.stride + lane * l->lanes.stride;
      b.count = (int)MD_MIN(l->lanes.count - lane, MD_MOST_LANES);
      MD_TRY(run_batch(&b, reduction, out, group * l->lanes.count + lane));
    }
  }
  return MD_OK;
}

static md_dtype result_dtype(md_reducer reducer, md_dtype dtype) {
  if (reducer == MD_REDUCE_ANY || reducer == MD_REDUCE_ALL) return MD_BOOL;
  if (reducer == MD_REDUCE_COUNT_NONZERO) return MD_INT64;
  if (md_dtype_is_float(dtype) || is_extreme(reducer)) return dtype;
  return is_statistic(reducer) ? MD_FLOAT32 : MD_INT64;
}

static md_status make_results(md_context *context, const md_tensor *tensor, md_reduction reduction,
                              results out) {
  int ndim = 0;
  int64_t shape[MD_MAX_DIMS];
  for (int dim = 0; dim < tensor->ndim; dim++) {
    bool reduced = reduction.dims >> dim & 1 && !out.running;
    if (reduced && tensor->shape[dim] == 0 && is_extreme(reduction.reducer))
      return md_fail(context, MD_ERROR_ARGUMENT, "%s has no elements to choose from",
                     md_tensor_text(tensor).text);
    if (!reduced || reduction.keepdim) shape[ndim++] = reduced ? 1 : tensor->shape[dim];
  }
  md_tensor *values = out.running ? out.running : out.totals;
  if (values)
    MD_TRY(md_tensor_new(context, result_dtype(reduction.reducer, tensor->dtype), ndim, shape, values));
  return out.positions ? md_tensor_new(context, MD_INT64, ndim, shape, out.positions) : MD_OK;
}

static md_status run_now(md_context *context, const md_tensor *tensor, md_reduction reduction, results out) {
  md_reducer reducer = reduction.reducer;
  // The sum for a mean of int64 must not wrap.
  md_dtype dtype =
      tensor->dtype == MD_INT64 && is_statistic(reducer) ? MD_FLOAT64 : md_reduced_dtype(tensor->dtype);
  bool keeps_order = is_statistic(reducer) || (reducer == MD_REDUCE_SUM && md_dtype_is_float(dtype));
  layout l = {0};
  md_status status = make_results(context, tensor, reduction, out);
  if (status == MD_OK) status = lay_out(context, tensor, reduction.dims, dtype, keeps_order, &l);
  if (status == MD_OK && (!out.running || l.values.count > 0))
    status = run_batches(context, &l, reduction, out);
  md_tensor_release(&l.held);
  return status;
}

// ---- Over the channels of a picture

// Gives false if there is no formula with the values of the kernels.
static bool find_fold(md_reducer reducer, md_dtype dtype, md_channel_fold *out) {
  // float32 holds the sum of a few levels, and a quotient that is rounded to double first comes out the same.
  md_dtype for_mean = dtype <= MD_UINT16 ? MD_FLOAT32 : MD_FLOAT64;
  switch (reducer) {
  case MD_REDUCE_SUM: *out = (md_channel_fold){MD_OP_ADD, md_wide_dtype(dtype)}; return true;
  case MD_REDUCE_MEAN: *out = (md_channel_fold){MD_OP_ADD, for_mean, .averages = true}; return true;
  case MD_REDUCE_ANY: *out = (md_channel_fold){MD_OP_OR, MD_BOOL}; return true;
  case MD_REDUCE_ALL: *out = (md_channel_fold){MD_OP_AND, MD_BOOL}; return true;
  case MD_REDUCE_MIN:
  case MD_REDUCE_ARGMIN: *out = (md_channel_fold){MD_OP_MINIMUM, dtype}; return true;
  case MD_REDUCE_MAX:
  case MD_REDUCE_ARGMAX: *out = (md_channel_fold){MD_OP_MAXIMUM, dtype}; return true;
  default: return false;
  }
}

static md_status defer(md_context *context, const md_tensor *tensor, md_reduction reduction,
                       md_channel_fold fold, results out) {
  if (out.totals)
    MD_TRY(md_defer_fold(context, tensor, fold, result_dtype(reduction.reducer, tensor->dtype), out.totals));
  fold.gives_position = true;
  if (out.positions) MD_TRY(md_defer_fold(context, tensor, fold, MD_INT64, out.positions));
  if (!reduction.keepdim && out.totals) md_drop_dimension(out.totals, tensor->ndim - 3);
  if (!reduction.keepdim && out.positions) md_drop_dimension(out.positions, tensor->ndim - 3);
  return MD_OK;
}

static md_status run_over_channels(md_context *context, const md_tensor *tensor, md_reduction reduction,
                                   results out) {
  md_channel_fold fold;
  bool is_formula = md_channel_count(tensor) <= MD_MAX_RESULTS &&
                    md_can_defer(tensor->ndim, tensor->shape, &tensor, 1) &&
                    find_fold(reduction.reducer, tensor->dtype, &fold);
  MD_TRY(is_formula ? defer(context, tensor, reduction, fold, out)
                    : run_now(context, tensor, reduction, out));
  bool stays_in_range = reduction.reducer == MD_REDUCE_MEAN || is_extreme(reduction.reducer);
  if (out.totals && stays_in_range && !tensor->meta.range.alpha) {
    out.totals->meta.range = md_range_after_cast(tensor, out.totals->dtype);
    md_range_mix_channels(&out.totals->meta.range);
  }
  return MD_OK;
}

// ---- Either way

static md_status run(md_context *context, const md_tensor *tensor, md_reduction reduction, results out) {
  bool is_over_channels = !out.running && tensor->ndim >= 3 && reduction.dims == 1U << (tensor->ndim - 3);
  md_status status = (is_over_channels ? run_over_channels : run_now)(context, tensor, reduction, out);
  md_tensor *made[] = {out.totals, out.positions, out.running};
  for (size_t i = 0; i < MD_COUNT(made); i++)
    if (made[i]) md_release_on_failure(status, made[i]);
  return status;
}

md_status md_reduce(md_context *context, const md_tensor *tensor, md_reduction reduction, md_tensor *out) {
  return run(context, tensor, reduction,
             reduction.reducer >= MD_REDUCE_ARGMIN ? (results){.positions = out} : (results){out});
}

md_status md_find_extremes(md_context *context, const md_tensor *tensor, md_reduction reduction,
                           md_tensor *values, md_tensor *positions) {
  return run(context, tensor, reduction, (results){values, positions});
}

md_status md_accumulate(md_context *context, const md_tensor *tensor, md_reducer reducer, int dim,
                        md_tensor *out) {
  return run(context, tensor, (md_reduction){reducer, 1U << dim}, (results){.running = out});
}

md_status md_all_nonzero(md_context *context, const md_tensor *tensor, bool *out) {
  md_tensor all = {0};
  MD_TRY(md_reduce(context, tensor, (md_reduction){MD_REDUCE_ALL, MD_ALL_DIMS}, &all));
  *out = *(const uint8_t *)md_tensor_bytes(&all);
  md_tensor_release(&all);
  return MD_OK;
}
