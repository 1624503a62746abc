// How the pixels of a semantic mask are shared among its classes, and whether those can be swapped.
#include "runtime/core/numbers.h"
#include "runtime/ops/operation.h"

#include <stdlib.h>
#include <string.h>

// Masks are made of long runs of one id. Sorting the runs needs no table as large as the range of the ids.
typedef struct run {
  int64_t id;
  int64_t length;
} run;

typedef struct census {
  run *runs;
  size_t count;
} census;

// Each element of a run equals the one before it, so the bytes are compared with themselves, shifted by one.
static int64_t run_length(const char *first, int64_t most, int64_t size) {
  int64_t same = 0, end = (most - 1) * size;
  while (same + 8 <= end && memcmp(first + same, first + same + size, 8) == 0) same += 8;
  while (same < end && first[same] == first[same + size]) same++;
  return same / size + 1;
}

static md_status collect(md_context *context, const md_tensor *dense, const md_argument *ignored,
                         census *out) {
  int64_t size = md_dtype_size(dense->dtype), count = md_tensor_count(dense);
  for (int64_t at = 0; at < count;) {
    const char *first = (const char *)md_tensor_bytes(dense) + at * size;
    run found = {.length = run_length(first, count - at, size)};
    md_cast_row(MD_INT64, &found.id, dense->dtype, first, 1);
    at += found.length;
    if (ignored->present && found.id == ignored->integer) continue;
    run *grown = md_grow(context, out->runs, out->count + 1, sizeof *grown);
    if (!grown) return MD_ERROR_MEMORY;
    out->runs = grown;
    grown[out->count++] = found;
    if (out->count % 4096 == 0) MD_TRY(md_poll(context));
  }
  return MD_OK;
}

static int compare_runs(const void *first, const void *second) {
  const run *a = first, *b = second;
  return (a->id > b->id) - (a->id < b->id);
}

static double largest_share(const census *all) {
  if (all->count == 0) return 1;
  qsort(all->runs, all->count, sizeof *all->runs, compare_runs);
  int64_t total = 0, own = 0, most = 0;
  for (size_t i = 0; i < all->count; i++) {
    own = all->runs[i].length + (i > 0 && all->runs[i].id == all->runs[i - 1].id ? own : 0);
    total += all->runs[i].length;
    most = MD_MAX(most, own);
  }
  return (double)most / (double)total;
}

// The share of the labelled pixels that the largest class has; 1 if there are none.
static md_status dominant_share(md_context *context, const md_tensor *input, const md_argument *arguments,
                                md_tensor *out) {
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, input, input->dtype, &dense));
  census all = {0};
  md_status status = collect(context, &dense, arguments, &all);
  if (status == MD_OK) status = md_tensor_new(context, MD_FLOAT64, 0, input->shape, out);
  if (status == MD_OK) *(double *)md_tensor_bytes(out) = largest_share(&all);
  md_free(all.runs);
  md_tensor_release(&dense);
  return status;
}

static md_status mark_partly_mirrored(md_context *context, const md_tensor *input,
                                      const md_argument *arguments, md_tensor *out) {
  (void)arguments;
  MD_TRY(md_tensor_clone(context, input, out));
  out->meta.partly_mirrored = true;
  return MD_OK;
}

static const md_parameter parameters[] = {
    {"ignore_index", MD_ARG_INTEGER, "the id of pixels without a label; `false` for none", MD_NULLABLE, 255},
    {0},
};

const md_operation md_class_operations[] = {
    {"dominant_share", .types = MD_TYPE_BIT(MD_MASK), parameters, dominant_share, .internal = true},
    {"mark_partly_mirrored", .types = MD_TYPE_BIT(MD_MASK), .apply = mark_partly_mirrored, .internal = true},
    {0},
};
