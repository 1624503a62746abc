#include "runtime/math/reduce.h"

#include "runtime/core/numbers.h"
#include "runtime/math/elementwise.h"
#include "runtime/math/shape.h"

enum { CHUNK = 256, CHUNKS_BETWEEN_POLLS = 1024 };

// A dense tensor seen as outer x length x inner, of which the length is reduced.
typedef struct layout {
  md_tensor dense;
  int64_t outer;
  int64_t length;
  int64_t inner;
} layout;

// Up to CHUNK results that are computed side by side.
typedef struct lanes {
  md_context *context;
  const layout *layout;
  const char *first;
  int count;
  bool real;
  int chunks; // since the last poll
  md_wide totals[CHUNK];
  md_wide notes[CHUNK]; // the position of an extreme, or the mean
} lanes;

static bool is_extreme(md_reducer reducer) { return reducer >= MD_REDUCE_MIN; }
static bool is_statistic(md_reducer reducer) { return reducer >= MD_REDUCE_MEAN && reducer <= MD_REDUCE_STD; }
static bool is_count(md_reducer reducer) {
  return reducer >= MD_REDUCE_ANY && reducer <= MD_REDUCE_COUNT_NONZERO;
}

// Dimensions that are not adjacent are moved to the end, which takes a copy.
static md_status lay_out(md_context *context, const md_tensor *tensor, unsigned dims, layout *out) {
  *out = (layout){.outer = 1, .length = 1, .inner = 1};
  dims &= (1U << tensor->ndim) - 1;
  bool adjacent = ((dims + (dims & -dims)) & dims) == 0;
  md_tensor view = *tensor;
  for (int dim = 0, moved = 0; dim < tensor->ndim; dim++) {
    bool reduced = dims >> dim & 1;
    *(reduced                        ? &out->length
      : adjacent && dims >> dim == 0 ? &out->inner
                                     : &out->outer) *= tensor->shape[dim];
    if (reduced && !adjacent) md_move_dimension(&view, dim - moved++, view.ndim - 1);
  }
  return md_tensor_dense(context, &view, view.dtype, &out->dense);
}

// Takes in `count` values: one for each lane at `position`, or, for a lone lane, those from `position` on.
#define FOLD(statement)                                                                                      \
  if (l->count == 1) {                                                                                       \
    md_wide total = l->totals[0], note = l->notes[0];                                                        \
    for (int i = 0; i < count; i++, position++) {                                                            \
      statement;                                                                                             \
    }                                                                                                        \
    l->totals[0] = total, l->notes[0] = note;                                                                \
  } else {                                                                                                   \
    for (int i = 0; i < count; i++) {                                                                        \
      md_wide total = l->totals[i], note = l->notes[i];                                                      \
      statement;                                                                                             \
      l->totals[i] = total, l->notes[i] = note;                                                              \
    }                                                                                                        \
  }                                                                                                          \
  break

#define KEEP_IF(better)                                                                                      \
  if (position == 0 || (better)) total = values[i], note.integer = position + 1

static void fold_reals(lanes *l, md_reducer reducer, const md_wide *values, int count, int64_t position) {
  switch (reducer) {
  case MD_REDUCE_SUM: FOLD(total.real += values[i].real);
  case MD_REDUCE_PROD: FOLD(total.real *= values[i].real);
  case MD_REDUCE_VAR: FOLD(total.real += (values[i].real - note.real) * (values[i].real - note.real));
  case MD_REDUCE_COUNT_NONZERO: FOLD(total.integer += values[i].real != 0);
  case MD_REDUCE_MIN: FOLD(KEEP_IF(!(values[i].real >= total.real) && !isnan(total.real)));
  default: FOLD(KEEP_IF(!(values[i].real <= total.real) && !isnan(total.real)));
  }
}

static void fold_integers(lanes *l, md_reducer reducer, const md_wide *values, int count, int64_t position) {
  switch (reducer) {
  case MD_REDUCE_SUM: FOLD(total.integer = md_integer_result(MD_OP_ADD, total.integer, values[i].integer, 0));
  case MD_REDUCE_PROD:
    FOLD(total.integer = md_integer_result(MD_OP_MUL, total.integer, values[i].integer, 0));
  case MD_REDUCE_COUNT_NONZERO: FOLD(total.integer += values[i].integer != 0);
  case MD_REDUCE_MIN: FOLD(KEEP_IF(values[i].integer < total.integer));
  default: FOLD(KEEP_IF(values[i].integer > total.integer));
  }
}

static void start_totals(lanes *l, md_reducer reducer) {
  md_wide one = l->real ? (md_wide){.real = 1} : (md_wide){1};
  for (int i = 0; i < l->count; i++) l->totals[i] = reducer == MD_REDUCE_PROD ? one : (md_wide){0};
}

static md_status fold_chunk(lanes *l, md_reducer reducer, int64_t position, int count) {
  md_dtype dtype = l->layout->dense.dtype;
  ptrdiff_t size = md_dtype_size(dtype), row = size * l->layout->inner;
  md_wide values[CHUNK];
  md_cast_run(l->real ? MD_FLOAT64 : MD_INT64, values, sizeof *values, dtype, l->first + position * row,
              l->count == 1 ? row : size, count);
  (l->real ? fold_reals : fold_integers)(l, reducer, values, count, position);
  if (++l->chunks < CHUNKS_BETWEEN_POLLS) return MD_OK;
  l->chunks = 0;
  return md_poll(l->context);
}

static md_status fold_all(lanes *l, md_reducer reducer) {
  start_totals(l, reducer);
  int64_t length = l->layout->length;
  for (int64_t position = 0; position < length; position += l->count == 1 ? CHUNK : 1)
    MD_TRY(
        fold_chunk(l, reducer, position, l->count == 1 ? (int)MD_MIN(length - position, CHUNK) : l->count));
  return MD_OK;
}

static md_status take_statistic(lanes *l, md_reduction reduction) {
  double length = (double)l->layout->length;
  MD_TRY(fold_all(l, MD_REDUCE_SUM));
  for (int i = 0; i < l->count; i++) l->notes[i].real = l->totals[i].real /= length;
  if (reduction.reducer == MD_REDUCE_MEAN) return MD_OK;
  MD_TRY(fold_all(l, MD_REDUCE_VAR));
  for (int i = 0; i < l->count; i++) {
    double variance = l->totals[i].real / MD_MAX(length - reduction.correction, 0.0);
    l->totals[i].real = reduction.reducer == MD_REDUCE_STD ? sqrt(variance) : variance;
  }
  return MD_OK;
}

static md_status reduce_lanes(lanes *l, md_reduction reduction, md_dtype dtype, void *target) {
  md_reducer reducer = reduction.reducer;
  bool wants_position = reducer >= MD_REDUCE_ARGMIN;
  if (is_statistic(reducer)) MD_TRY(take_statistic(l, reduction));
  else if (is_count(reducer)) MD_TRY(fold_all(l, MD_REDUCE_COUNT_NONZERO));
  else MD_TRY(fold_all(l, reducer == MD_REDUCE_ARGMIN ? MD_REDUCE_MIN : reducer));
  for (int i = 0; i < l->count && reducer == MD_REDUCE_ALL; i++)
    l->totals[i].integer = l->totals[i].integer == l->layout->length;
  bool is_real = l->real && !wants_position && !is_count(reducer);
  md_cast_row(dtype, target, is_real ? MD_FLOAT64 : MD_INT64, wants_position ? l->notes : l->totals,
              l->count);
  return MD_OK;
}

// Stores the totals after each position, where `target` is the place of the first.
static md_status accumulate_lanes(lanes *l, md_reduction reduction, md_dtype dtype, void *target) {
  start_totals(l, reduction.reducer);
  for (int64_t position = 0; position < l->layout->length; position++) {
    MD_TRY(fold_chunk(l, reduction.reducer, position, l->count));
    md_cast_row(dtype, (char *)target + position * l->layout->inner * md_dtype_size(dtype),
                md_wide_dtype(dtype), l->totals, l->count);
  }
  return MD_OK;
}

static md_status run_lanes(md_context *context, const layout *laid, md_reduction reduction, bool accumulates,
                           const md_tensor *out) {
  md_dtype dtype = laid->dense.dtype;
  lanes l = {context, laid, .real = md_dtype_is_float(dtype) || is_statistic(reduction.reducer)};
  for (int64_t outer = 0; outer < laid->outer && md_tensor_count(out) > 0; outer++) {
    for (int64_t lane = 0; lane < laid->inner; lane += CHUNK) {
      int64_t read = outer * laid->length * laid->inner + lane;
      int64_t written = accumulates ? read : outer * laid->inner + lane;
      l.first =
          (const char *)md_tensor_bytes(&laid->dense) + (laid->length ? read * md_dtype_size(dtype) : 0);
      l.count = (int)MD_MIN(laid->inner - lane, CHUNK);
      char *target = (char *)md_tensor_bytes(out) + written * md_dtype_size(out->dtype);
      MD_TRY((accumulates ? accumulate_lanes : reduce_lanes)(&l, reduction, out->dtype, target));
    }
  }
  return MD_OK;
}

static md_dtype result_dtype(md_reducer reducer, md_dtype dtype) {
  if (reducer == MD_REDUCE_ANY || reducer == MD_REDUCE_ALL) return MD_BOOL;
  if (reducer == MD_REDUCE_COUNT_NONZERO || reducer >= MD_REDUCE_ARGMIN) return MD_INT64;
  if (md_dtype_is_float(dtype) || is_extreme(reducer)) return dtype;
  return is_statistic(reducer) ? MD_FLOAT32 : MD_INT64;
}

static md_status run(md_context *context, const md_tensor *tensor, md_reduction reduction, bool accumulates,
                     md_tensor *out) {
  int ndim = 0;
  int64_t shape[MD_MAX_DIMS];
  for (int dim = 0; dim < tensor->ndim; dim++) {
    bool reduced = reduction.dims >> dim & 1 && !accumulates;
    if (reduced && tensor->shape[dim] == 0 && is_extreme(reduction.reducer))
      return md_fail(context, MD_ERROR_ARGUMENT, "%s has no elements to choose from",
                     md_tensor_text(tensor).text);
    if (!reduced || reduction.keepdim) shape[ndim++] = reduced ? 1 : tensor->shape[dim];
  }
  layout laid;
  MD_TRY(lay_out(context, tensor, reduction.dims, &laid));
  md_status status = md_tensor_new(context, result_dtype(reduction.reducer, tensor->dtype), ndim, shape, out);
  if (status == MD_OK) status = run_lanes(context, &laid, reduction, accumulates, out);
  md_tensor_release(&laid.dense);
  return md_release_on_failure(status, out);
}

md_status md_reduce(md_context *context, const md_tensor *tensor, md_reduction reduction, md_tensor *out) {
  return run(context, tensor, reduction, false, out);
}

md_status md_accumulate(md_context *context, const md_tensor *tensor, md_reducer reducer, int dim,
                        md_tensor *out) {
  return run(context, tensor, (md_reduction){reducer, 1U << dim}, true, out);
}

md_status md_all_nonzero(md_context *context, const md_tensor *tensor, bool *out) {
  md_tensor all = {0};
  MD_TRY(md_reduce(context, tensor, (md_reduction){MD_REDUCE_ALL, MD_ALL_DIMS}, &all));
  *out = *(const uint8_t *)md_tensor_bytes(&all);
  md_tensor_release(&all);
  return MD_OK;
}
