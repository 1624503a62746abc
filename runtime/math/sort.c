#include "runtime/math/sort.h"

#include "runtime/core/numbers.h"
#include "runtime/kernels/tone/tone.h"
#include "runtime/math/elementwise.h"
#include "runtime/math/select.h"
#include "runtime/math/shape.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_INSERTION = 48, LINES_BETWEEN_POLLS = 4096 };

static const uint64_t sign_bit = (uint64_t)1 << 63;

typedef struct entry {
  uint64_t key;
  int64_t index;
} entry;

// Keys compare as the values do.
static uint64_t key_of(md_wide value, bool real) {
  if (!real) return (uint64_t)value.integer ^ sign_bit;
  if (isnan(value.real)) return UINT64_MAX;
  uint64_t bits = value.real == 0 ? 0 : (uint64_t)value.integer;
  return bits & sign_bit ? ~bits : bits | sign_bit;
}

static void insertion_sort(entry *entries, int64_t count) {
  for (int64_t i = 1; i < count; i++) {
    entry moved = entries[i];
    int64_t place = i;
    for (; place > 0 && entries[place - 1].key > moved.key; place--) entries[place] = entries[place - 1];
    entries[place] = moved;
  }
}

// A radix sort, with a pass for each byte in which keys differ, so a uint8 picture takes one. `spare` is as
// long as `entries`.
static md_status radix_sort(md_context *context, entry *entries, entry *spare, int64_t count) {
  uint64_t differing = 0;
  for (int64_t i = 1; i < count; i++) differing |= entries[i].key ^ entries[0].key;
  for (int shift = 0; shift < 64; shift += 8) {
    if (!(differing >> shift & 0xff)) continue;
    int64_t starts[257] = {0};
    for (int64_t i = 0; i < count; i++) starts[(entries[i].key >> shift & 0xff) + 1]++;
    for (int digit = 1; digit < 256; digit++) starts[digit] += starts[digit - 1];
    for (int64_t i = 0; i < count; i++) spare[starts[entries[i].key >> shift & 0xff]++] = entries[i];
    memcpy(entries, spare, (size_t)count * sizeof *entries);
    MD_TRY(md_poll(context));
  }
  return MD_OK;
}

// Replaces each line of wide values along the last dimension by the indices that sort it.
static md_status sort_lines(md_context *context, const md_tensor *lines, bool descending, entry *entries) {
  MD_TRY(md_tensor_own(context, lines));
  int64_t length = lines->shape[lines->ndim - 1], total = md_tensor_count(lines);
  for (int64_t line = 0; line * length < total; line++) {
    md_wide *values = (md_wide *)md_tensor_bytes(lines) + line * length;
    for (int64_t i = 0; i < length; i++) {
      uint64_t key = key_of(values[i], lines->dtype == MD_FLOAT64);
      entries[i] = (entry){descending ? ~key : key, i + 1};
    }
    if (length <= LONGEST_INSERTION) insertion_sort(entries, length);
    else MD_TRY(radix_sort(context, entries, entries + length, length));
    for (int64_t i = 0; i < length; i++) values[i].integer = entries[i].index;
    if (line % LINES_BETWEEN_POLLS == 0) MD_TRY(md_poll(context));
  }
  return MD_OK;
}

md_status md_argsort(md_context *context, const md_tensor *tensor, int dim, bool descending, md_tensor *out) {
  if (md_tensor_count(tensor) == 0) return md_tensor_new(context, MD_INT64, tensor->ndim, tensor->shape, out);
  md_tensor view = *tensor, lines = {0};
  md_move_dimension(&view, dim, view.ndim - 1);
  MD_TRY(md_tensor_dense(context, &view, md_wide_dtype(view.dtype), &lines));
  entry *entries = md_alloc(context, 2 * (size_t)tensor->shape[dim] * sizeof *entries);
  md_status status = entries ? sort_lines(context, &lines, descending, entries) : MD_ERROR_MEMORY;
  md_free(entries);
  lines.dtype = MD_INT64;
  md_move_dimension(&lines, view.ndim - 1, dim);
  if (status == MD_OK) status = md_plain_copy(context, &lines, out);
  md_tensor_release(&lines);
  return status;
}

// Fills the inverse and the counts, and leaves in `order` one index for each distinct value.
static md_status group(md_context *context, const md_tensor *wide, md_tensor *order, md_distinct out) {
  const md_wide *values = md_tensor_bytes(wide);
  int64_t *indices = md_tensor_bytes(order), *inverse = md_tensor_bytes(out.inverse);
  int64_t total = order->shape[0], distinct = 0;
  for (int64_t i = 0; i < total; i++) {
    md_wide value = values[indices[i] - 1], last = values[indices[MD_MAX(distinct, 1) - 1] - 1];
    bool same = wide->dtype == MD_FLOAT64 ? value.real == last.real : value.integer == last.integer;
    if (i == 0 || !same) indices[distinct++] = indices[i];
    inverse[indices[i] - 1] = distinct;
  }
  order->shape[0] = distinct;
  MD_TRY(md_tensor_zeros(context, MD_INT64, 1, &distinct, out.counts));
  int64_t *counts = md_tensor_bytes(out.counts);
  for (int64_t i = 0; i < total; i++) counts[inverse[i] - 1]++;
  return MD_OK;
}

md_status md_unique(md_context *context, const md_tensor *tensor, md_distinct out) {
  md_tensor flat = {0}, wide = {0}, order = {0};
  md_status status = md_reshape(context, tensor, 1, (int64_t[]){md_tensor_count(tensor)}, &flat);
  if (status == MD_OK) status = md_argsort(context, &flat, 0, false, &order);
  if (status == MD_OK) status = md_tensor_dense(context, &flat, md_wide_dtype(flat.dtype), &wide);
  if (status == MD_OK) status = md_tensor_new(context, MD_INT64, tensor->ndim, tensor->shape, out.inverse);
  if (status == MD_OK) status = group(context, &wide, &order, out);
  if (status == MD_OK) status = md_index_select(context, &flat, 0, &order, out.values);
  md_tensor_release(&flat);
  md_tensor_release(&wide);
  md_tensor_release(&order);
  return md_release_on_failure(md_release_on_failure(status, out.inverse), out.counts);
}

static md_status count_bins(md_context *context, const int64_t *values, int64_t count, int64_t bins,
                            md_tensor *out) {
  for (int64_t i = 0; i < count; i++) {
    if (values[i] < 0 || values[i] == INT64_MAX)
      return md_fail(context, MD_ERROR_ARGUMENT, "%" PRId64 " has no bin: they start at 0", values[i]);
    bins = MD_MAX(bins, values[i] + 1);
  }
  MD_TRY(md_tensor_zeros(context, MD_INT64, 1, &bins, out));
  int64_t *counts = md_tensor_bytes(out);
  for (int64_t i = 0; i < count; i++) counts[values[i]]++;
  return MD_OK;
}

// Histograms of pictures are common enough to be spared a copy that is eight times as large.
static md_status count_levels(md_context *context, const uint8_t *levels, int64_t count, int64_t bins,
                              md_tensor *out) {
  enum { LEVELS = 256, PIECE = 1 << 20 };
  int64_t counts[LEVELS] = {0}, used = LEVELS;
  for (int64_t start = 0; start < count; start += PIECE)
    md_count_levels(counts, levels + start, 0, (int)MD_MIN(count - start, PIECE), 1);
  while (used > 0 && counts[used - 1] == 0) used--;
  bins = MD_MAX(bins, used);
  MD_TRY(md_tensor_zeros(context, MD_INT64, 1, &bins, out));
  if (used > 0) memcpy(md_tensor_bytes(out), counts, (size_t)used * sizeof *counts);
  return MD_OK;
}

md_status md_bincount(md_context *context, const md_tensor *tensor, int64_t least, md_tensor *out) {
  if (md_dtype_is_float(tensor->dtype))
    return md_fail(context, MD_ERROR_ARGUMENT, "takes integers, got %s", md_tensor_text(tensor).text);
  bool has_levels = tensor->dtype == MD_UINT8;
  int64_t count = md_tensor_count(tensor);
  md_tensor dense = {0};
  MD_TRY(md_tensor_dense(context, tensor, has_levels ? MD_UINT8 : MD_INT64, &dense));
  md_status status = has_levels ? count_levels(context, md_tensor_bytes(&dense), count, least, out)
                                : count_bins(context, md_tensor_bytes(&dense), count, least, out);
  md_tensor_release(&dense);
  return status;
}
