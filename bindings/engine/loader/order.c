#include "bindings/engine/loader/order.h"

#include "runtime/core/numbers.h"
#include "runtime/data/balance.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static md_status accumulate(md_context *context, md_weights *weights) {
  double sum = 0;
  for (int64_t i = 0; i < weights->count; i++) {
    double weight = weights->sums[i];
    if (!(weight >= 0 && isfinite(sum + weight)))
      return md_fail(context, MD_ERROR_ARGUMENT,
                     "weights must be finite and not negative, and that of sample %" PRId64 " is %g", i + 1,
                     weight);
    uint64_t bits;
    memcpy(&bits, &weight, sizeof bits);
    weights->digest = md_random_at(weights->digest, bits);
    weights->sums[i] = sum += weight;
  }
  return sum > 0 ? MD_OK : md_fail(context, MD_ERROR_ARGUMENT, "the weights are all 0");
}

// Is called while `sums` still holds the weights themselves.
static md_status note_weighted(md_context *context, const md_dataset_split *split, md_weights *weights) {
  bool *is_served = md_alloc(context, (size_t)split->length);
  if (!is_served) return MD_ERROR_MEMORY;
  for (int64_t i = 0; i < split->length; i++) is_served[i] = weights->sums[i] > 0;
  md_status status = md_served_make(context, split, is_served, &weights->served);
  md_free(is_served);
  return status;
}

md_status md_weights_make(md_context *context, const md_loader_options *o, const md_dataset_split *split,
                          md_weights *out) {
  *out = (md_weights){0};
  if (!o->weights && !o->balanced) return MD_OK;
  if (o->weights && o->weight_count != split->length)
    return md_fail(context, MD_ERROR_ARGUMENT, "there are %" PRId64 " weights for %" PRId64 " samples",
                   o->weight_count, split->length);
  *out = (md_weights){md_alloc(context, (size_t)split->length * sizeof *out->sums), split->length};
  if (!out->sums) return MD_ERROR_MEMORY;
  if (o->balanced) MD_TRY(md_balance_classes(context, o->job.dataset, split, out->sums));
  for (int64_t i = 0; o->weights && i < out->count; i++)
    out->sums[i] = o->weights[i] * (o->balanced ? out->sums[i] : 1);
  MD_TRY(note_weighted(context, split, out));
  return accumulate(context, out);
}

int64_t md_weights_draw(const md_weights *weights, uint64_t bits) {
  // Above 0 and at most the sum, so that the first sum to reach it is never that of a weight of 0.
  double wanted = (double)((bits >> 11) + 1) * 0x1p-53 * weights->sums[weights->count - 1];
  int64_t low = 0, high = weights->count - 1;
  while (low < high) {
    int64_t middle = low + (high - low) / 2;
    if (weights->sums[middle] >= wanted && weights->sums[middle] > 0) high = middle;
    else low = middle + 1;
  }
  return low;
}

void md_weights_release(md_weights *weights) {
  md_free(weights->sums);
  md_served_release(&weights->served);
  *weights = (md_weights){0};
}

static md_status note_listed(md_context *context, const md_dataset_split *split, const int64_t *indices,
                             int64_t count, md_served *out) {
  bool *is_served = md_alloc_zeroed(context, (size_t)split->length);
  if (!is_served) return MD_ERROR_MEMORY;
  for (int64_t i = 0; i < count; i++) is_served[indices[i]] = true;
  md_status status = md_served_make(context, split, is_served, out);
  md_free(is_served);
  return status;
}

md_status md_order_make(md_context *context, const md_loader_options *o, const md_dataset_split *split,
                        const int64_t *indices, int64_t count, bool is_share, md_order *out) {
  int64_t samples = split->length;
  for (int64_t i = 0; i < count; i++)
    if (indices[i] < 0 || indices[i] >= samples)
      return md_fail(context, MD_ERROR_ARGUMENT,
                     "entry %" PRId64 " of the sampler's order is %s the data set's %" PRId64 " samples",
                     i + 1, indices[i] < 0 ? "before the first of" : "past the last of", samples);
  int64_t ranks = is_share ? 1 : o->world_size, share = count / ranks;
  md_pick *picks = md_alloc(context, (size_t)MD_MAX(share, 1) * sizeof *picks);
  int64_t *times = md_alloc_zeroed(context, (size_t)samples * sizeof *times);
  for (int64_t i = 0; picks && times && i < share * ranks; i++) {
    int64_t time = times[indices[i]]++;
    // A rank cannot tell which samples the others' shares have too.
    if (is_share) picks[i] = (md_pick){indices[i], time * o->world_size + o->rank};
    else if (i % ranks == o->rank) picks[i / ranks] = (md_pick){indices[i], time};
  }
  md_served served = {0};
  md_status status = picks && times ? note_listed(context, split, indices, count, &served) : MD_ERROR_MEMORY;
  md_free(times);
  if (status == MD_OK) *out = (md_order){picks, share, served};
  else md_free(picks);
  return status;
}

void md_order_release(md_order *order) {
  md_free(order->picks);
  md_served_release(&order->served);
  *order = (md_order){0};
}
