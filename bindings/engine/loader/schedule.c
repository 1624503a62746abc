#include "bindings/engine/loader/schedule.h"

#include "bindings/engine/loader/pool.h"
#include "runtime/core/numbers.h"

#include <inttypes.h>
#include <string.h>

static md_status check_range(md_context *context, const char *name, int64_t value, int64_t low,
                             int64_t high) {
  if (value >= low && value <= high) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT, "%s must be from %" PRId64 " to %" PRId64 ", got %" PRId64, name,
                 low, high, value);
}

static int64_t divide_up(int64_t count, int64_t size) { return (count + size - 1) / size; }

// Training needs as many steps on every rank, and evaluation needs every sample.
static bool has_equal_shares(const md_loader_options *o) {
  return o->shuffle || o->drop_last || o->endless || o->has_sampler;
}

static int64_t share_of(const md_loader_options *o, int64_t samples, int64_t rank) {
  return samples / o->world_size + (!has_equal_shares(o) && rank < samples % o->world_size);
}

static int64_t batches_of(const md_loader_options *o, int64_t share) {
  return o->drop_last ? share / o->batch_size : divide_up(share, o->batch_size);
}

static md_status check_shares(md_context *context, const md_loader_options *o, int64_t samples) {
  if (has_equal_shares(o)) MD_TRY(check_range(context, "world_size", o->world_size, 1, samples));
  MD_TRY(check_range(context, "rank", o->rank, 0, o->world_size - 1));
  if (!o->drop_last || o->batch_size <= samples / o->world_size) return MD_OK;
  return md_fail(context, MD_ERROR_ARGUMENT,
                 "drop_last would leave no batch: batch_size is %" PRId64 ", and an epoch has %" PRId64
                 " samples",
                 o->batch_size, samples / o->world_size);
}

static bool is_on_cpu(const md_loader_options *o) { return !o->device || strcmp(o->device, "cpu") == 0; }

static md_status settle_order(md_context *context, md_loader_options *o) {
  bool draws = o->weights || o->balanced || o->repeats > 1;
  if (o->has_sampler && (draws || o->shuffle))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "a sampler decides the order alone, so leave out shuffle, weights, balanced and repeats");
  o->shuffle |= draws;
  return MD_OK;
}

static md_status settle_prefetch(md_context *context, md_schedule *s) {
  md_loader_options *o = &s->options;
  if (!o->prefetch) {
    // Two rows for each worker, besides the batch that is being finished and one that a batch recipe has.
    int64_t rows = 2 * o->job.workers;
    o->prefetch = o->batch_recipe.name ? 2 : 1;
    if (is_on_cpu(o) && rows <= s->rows / 2) s->lead = (int)rows;
    else o->prefetch += divide_up(rows, s->rows);
  }
  if (o->prefetch * s->rows <= MD_MAX_ROWS_AHEAD) return MD_OK;
  return md_fail(context, MD_ERROR_LIMIT,
                 "a prefetch of %" PRId64 " batches of %d is past the limit of %d samples made ahead",
                 o->prefetch, s->rows, MD_MAX_ROWS_AHEAD);
}

md_status md_schedule_make(md_context *context, const md_loader_options *options, md_schedule *out) {
  *out = (md_schedule){*options};
  md_loader_options *o = &out->options;
  MD_TRY(md_loader_options_settle(context, o));
  MD_TRY(md_job_check(context, &o->job));
  MD_TRY(md_choose_split(context, o->job.dataset, o->split, &out->split));
  int64_t samples = out->split.length;
  if (samples == 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "the %s has no samples",
                   *out->split.name ? "split" : "data set");
  const md_value *batch_parameters = o->batch_recipe.parameters;
  if (!o->batch_recipe.name && batch_parameters && batch_parameters->length > 0)
    return md_fail(context, MD_ERROR_ARGUMENT, "batch_parameters are given without a batch recipe");
  MD_TRY(settle_order(context, o));
  if (o->has_sampler) MD_TRY(check_range(context, "rank", o->rank, 0, o->world_size - 1));
  else MD_TRY(check_shares(context, o, samples));
  if (o->channels_last && !is_on_cpu(o))
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "channels_last is for batches on the CPU. On a GPU, change the layout after the loader");
  MD_TRY(md_weights_make(context, o, &out->split, &out->weights));
  MD_TRY(check_range(context, "the collation", o->collation, MD_COLLATE_STACK, MD_COLLATE_LIST));

  o->job.split = md_dataset_item_at(o->job.dataset, out->split.first).split;
  if (o->job.split->length < samples) o->job.split = NULL; // it serves them all
  o->job.workers = md_pool_size(&o->job);
  o->job.recipe.output = o->batch_recipe.output = MD_OUTPUT_TENSORS;
  o->job.recipe.keeps_bytes = o->batch_recipe.keeps_bytes = o->bytes;
  o->batch_recipe.seed = o->job.recipe.seed;
  out->share = o->has_sampler ? 0 : share_of(o, samples, o->rank);
  out->length = batches_of(o, out->share);
  out->rows =
      (int)(o->endless || o->has_sampler ? o->batch_size : MD_MIN(o->batch_size, share_of(o, samples, 0)));
  return settle_prefetch(context, out);
}

void md_schedule_release(md_schedule *s) {
  md_weights_release(&s->weights);
  md_order_release(&s->order);
}

void md_schedule_follow(md_schedule *s, md_order order) {
  md_order_release(&s->order);
  s->order = order;
  s->share = order.count;
  s->length = batches_of(&s->options, order.count);
}

int64_t md_schedule_length_for(const md_schedule *s, int64_t count, bool is_share) {
  return batches_of(&s->options, is_share ? count : count / s->options.world_size);
}

const md_served *md_schedule_served(const md_schedule *s) {
  return s->options.has_sampler ? &s->order.served : &s->weights.served;
}

int64_t md_schedule_copies(const md_schedule *s) {
  const md_loader_options *o = &s->options;
  return o->has_sampler ? s->share * o->world_size : s->weights.sums ? s->split.length : o->repeats;
}

uint64_t md_schedule_key(const md_schedule *s, md_loader_stream stream) {
  return md_random_at(md_random_mix(s->options.job.recipe.seed), stream);
}

int md_schedule_size(const md_schedule *s, int64_t batch) {
  return s->options.endless ? s->rows : (int)MD_MIN(s->rows, s->share - batch % s->length * s->rows);
}

// The element at `position` of the permutation `key` of 0 to `length` - 1. There is no table, so any worker
// can find any sample of any epoch. A Feistel network permutes a power of four, and is applied again until
// its result falls within the length (Black and Rogaway's cycle walking).
static int64_t shuffled(uint64_t key, int64_t length, int64_t position) {
  enum { ROUNDS = 8, FEWEST_HALF_BITS = 4 }; // a narrower network favours some orders
  int half_bits = FEWEST_HALF_BITS;
  while (half_bits < 32 && (uint64_t)length > UINT64_C(1) << 2 * half_bits) half_bits++;
  uint64_t mask = (UINT64_C(1) << half_bits) - 1, value = (uint64_t)position;
  do {
    uint64_t left = value >> half_bits, right = value & mask;
    for (uint64_t round = 0; round < ROUNDS; round++) {
      uint64_t mixed = left ^ (md_random_at(key, right * ROUNDS + round) & mask);
      left = right;
      right = mixed;
    }
    value = left << half_bits | right;
  } while (value >= (uint64_t)length);
  return (int64_t)value;
}

md_sample_place md_schedule_place(const md_schedule *s, int64_t epoch, int64_t batch, int row) {
  const md_loader_options *o = &s->options;
  int64_t position = batch * s->rows + row, epoch_rows = o->endless ? s->share : s->length * s->rows;
  epoch += position / epoch_rows;
  if (o->has_sampler) {
    md_pick pick = s->order.picks[position];
    return (md_sample_place){o->job.recipe.seed, epoch, s->split.first + pick.index, pick.copy};
  }
  // The ranks take an epoch's places in turns, so the repeats of a sample go to different ones.
  int64_t place = position % epoch_rows * o->world_size + o->rank;
  md_pick pick = {place / o->repeats, place % o->repeats};
  uint64_t key = md_random_at(md_schedule_key(s, MD_ORDER_STREAM), (uint64_t)epoch);
  if (s->weights.sums) // any sample may come again, so each place is a copy of its own
    pick = (md_pick){md_weights_draw(&s->weights, md_random_at(key, (uint64_t)pick.index)), place};
  else if (o->shuffle) pick.index = shuffled(key, s->split.length, pick.index);
  return (md_sample_place){o->job.recipe.seed, epoch, s->split.first + pick.index, pick.copy};
}

// The state at the end of an epoch on rank 0, which has the most batches. In version 1 all shares were equal.
static md_loader_state end_of_epoch(const md_schedule *s, int64_t version) {
  const md_loader_options *o = &s->options;
  int64_t samples = s->split.length;
  int64_t length = batches_of(o, version == 1 ? samples / o->world_size : share_of(o, samples, 0));
  const int64_t facts[] = {samples,       length,     o->batch_size,
                           o->world_size, o->shuffle, (int64_t)o->job.recipe.seed};
  uint64_t key = md_dataset_describe(o->job.dataset)->fingerprint;
  for (size_t i = 0; i < MD_COUNT(facts); i++) key = md_random_at(key, (uint64_t)facts[i]);
  // These are 0 for the loaders that there were before them, whose states keep their fingerprints.
  const uint64_t orders[] = {o->has_sampler, (uint64_t)o->repeats - 1, s->weights.digest};
  for (size_t i = 0; i < MD_COUNT(orders); i++)
    if (orders[i]) key = md_random_at(key + i, orders[i]);
  if (o->has_sampler) length = INT64_C(1) << 31; // it is not known before the epoch's order is
  return (md_loader_state){.batch = length, .fingerprint = key + (uint64_t)s->split.first};
}

md_loader_state md_schedule_state(const md_schedule *s, int64_t epoch, int64_t batch) {
  uint64_t fingerprint = end_of_epoch(s, MD_LOADER_STATE_VERSION).fingerprint;
  return (md_loader_state){epoch, batch, fingerprint, MD_LOADER_STATE_VERSION};
}

md_status md_schedule_adopt(md_context *context, const md_schedule *s, md_loader_state *state) {
  if (state->version < 1 || state->version > MD_LOADER_STATE_VERSION)
    return md_fail(context, MD_ERROR_FORMAT,
                   "the state is of version %" PRId64 ", and this moondog reads versions 1 to %d",
                   state->version, MD_LOADER_STATE_VERSION);
  md_loader_state end = end_of_epoch(s, state->version);
  bool may_be_mixed = state->version == 1 && *s->split.name;
  if (state->fingerprint != end.fingerprint)
    return md_fail(context, MD_ERROR_ARGUMENT,
                   "the state is that of a loader with another data set, seed, batch_size, shuffle, "
                   "drop_last, world_size, split or way of sampling%s",
                   may_be_mixed ? ". If it was saved without a split, set split to \"all\"" : "");
  MD_TRY(check_range(context, "the epoch", state->epoch, 0, INT64_C(1) << 53));
  MD_TRY(check_range(context, "the batch", state->batch, 0, end.batch));
  if (state->batch == end.batch && !s->options.has_sampler) state->batch = s->length;
  return MD_OK;
}
