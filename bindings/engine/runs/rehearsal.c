#include "bindings/engine/runs/rehearsal.h"

#include "bindings/engine/runs/maker.h"

// ---- What is done to each split

enum { MOST_TRAINING_RESULTS_TRIED = 1000 };

// A sample that fails is the run's to report.
static md_status look_for_draws(md_order *order, int64_t position, md_made *made) {
  (void)position;
  order->is_enough = made->is_random;
  return MD_OK;
}

// A recipe may draw for some samples or copies only. So it is tried on every sample that it must not augment,
// and on training results from all over their split. Pixels stay plans, which makes that cheap.
static md_status try_splits(md_maker *maker, const md_treatment *treatments, bool *is_random) {
  const md_dataset_facts *facts = md_dataset_describe(maker->options->job.dataset);
  md_numbering numbering = {facts, treatments, maker->options->copies};
  *is_random = maker->loading.is_random;
  for (int i = 0; i < facts->split_count && !*is_random; i++) {
    const md_dataset_split *split = &facts->splits[i];
    int64_t first = md_first_result_of(&numbering, split->first),
            end = md_first_result_of(&numbering, split->first + split->length);
    md_order order = {&numbering, NULL, NULL, first, end, look_for_draws};
    int64_t spread[MOST_TRAINING_RESULTS_TRIED], count = MOST_TRAINING_RESULTS_TRIED;
    if (split->role == MD_SPLIT_TRAINING && end - first > count) {
      for (int64_t j = 0; j < count; j++) {
        int64_t index = split->first + j * (split->length - 1) / (count - 1);
        spread[j] = md_first_result_of(&numbering, index) + j % numbering.copies;
      }
      order = (md_order){&numbering, NULL, spread, 0, count, look_for_draws};
    }
    MD_TRY(md_maker_fill(maker, &order));
    *is_random = order.is_enough;
  }
  return MD_OK;
}

static md_status choose_by_role(md_context *context, const md_run_options *options, md_treatment *treatments,
                                md_failure *failure) {
  const md_dataset_facts *facts = md_dataset_describe(options->job.dataset);
  int64_t training = 0;
  for (int i = 0; i < facts->split_count; i++)
    if (facts->splits[i].role == MD_SPLIT_TRAINING) training += facts->splits[i].length;
  if (training == 0 || training == facts->length) return MD_OK;
  for (int i = 0; i < facts->split_count; i++)
    if (facts->splits[i].role != MD_SPLIT_TRAINING) treatments[i] = MD_TRANSFORMED;
  md_maker maker;
  bool is_random = false;
  md_status status = md_maker_open(context, options, true, &maker, failure);
  if (status == MD_OK) status = try_splits(&maker, treatments, &is_random);
  md_maker_close(&maker);
  for (int i = 0; is_random && i < facts->split_count; i++)
    if (treatments[i] == MD_TRANSFORMED) treatments[i] = MD_COPIED;
  return status;
}

static md_status refuse_split(md_context *context, const md_dataset_facts *facts, md_span name) {
  md_string known = {context};
  for (int i = 0; i < facts->split_count; i++)
    if (*facts->splits[i].name)
      md_string_format(&known, "%s%s", known.length ? ", " : "", facts->splits[i].name);
  md_status status = known.status;
  if (status == MD_OK)
    status = md_fail(context, MD_ERROR_ARGUMENT,
                     "--augment takes \"all\" or names of splits, got \"%.*s\". What is read has %s",
                     (int)name.length, name.text, known.length ? known.data : "no splits");
  md_string_release(&known);
  return status;
}

static md_status choose_by_name(md_context *context, const md_dataset_facts *facts, const char *names,
                                md_treatment *treatments) {
  for (int i = 0; i < facts->split_count; i++) treatments[i] = MD_COPIED;
  do {
    size_t length = strcspn(names, ",");
    md_span name = md_span_trim((md_span){names, length});
    bool found = false;
    for (int i = 0; i < facts->split_count; i++) {
      const char *own = facts->splits[i].name;
      if (!*own || strlen(own) != name.length || memcmp(own, name.text, name.length) != 0) continue;
      treatments[i] = MD_AUGMENTED;
      found = true;
    }
    if (!found) return refuse_split(context, facts, name);
    names += length;
  } while (*names++);
  return MD_OK;
}

md_status md_choose_treatments(md_arena *memory, const md_run_options *options, const md_treatment **out,
                               md_failure *failure) {
  const md_dataset_facts *facts = md_dataset_describe(options->job.dataset);
  md_treatment *treatments = md_arena_alloc(memory, (size_t)facts->split_count * sizeof *treatments);
  MD_TRY(*memory->status);
  *out = treatments;
  for (int i = 0; i < facts->split_count; i++) treatments[i] = MD_AUGMENTED;
  if (!options->augment) return choose_by_role(memory->context, options, treatments, failure);
  if (md_is_one_of(options->augment, "all")) return MD_OK;
  return choose_by_name(memory->context, facts, options->augment, treatments);
}

// ---- Whether labels are written

static md_status look_at_first_result(md_order *order, int64_t position, md_made *made) {
  (void)position;
  order->is_enough = made->failure.status == MD_OK;
  *(bool *)order->user = order->is_enough && made->is_bare;
  return MD_OK;
}

md_status md_choose_pictures_alone(md_context *context, const md_run_options *options,
                                   const md_treatment *treatments, bool *out, md_failure *failure) {
  const md_dataset_facts *facts = md_dataset_describe(options->job.dataset);
  *out = false;
  if (options->format || !facts->has_outside_labels) return MD_OK;
  const md_dataset_split *split = facts->splits, *end = split + facts->split_count;
  while (split < end && (split->length == 0 || treatments[split - facts->splits] == MD_COPIED)) split++;
  if (split == end) return MD_OK;
  md_numbering numbering = {facts, treatments, options->copies};
  md_order order = {&numbering, .first = md_first_result_of(&numbering, split->first),
                    .end = md_first_result_of(&numbering, split->first + split->length),
                    .take = look_at_first_result, .user = out};
  md_maker maker;
  md_status status = md_maker_open(context, options, true, &maker, failure);
  if (status == MD_OK) status = md_maker_fill(&maker, &order);
  md_maker_close(&maker);
  return status;
}

// ---- Showing that a result can be written

typedef struct trial {
  bool skips;
  md_failure failure; // the last
} trial;

static md_status take_trial(md_order *order, int64_t position, md_made *made) {
  (void)position;
  trial *t = order->user;
  order->is_enough = made->failure.status == MD_OK;
  if (order->is_enough) return MD_OK;
  t->failure = made->failure;
  return t->skips && md_failure_is_skippable(&made->failure) ? MD_OK : made->failure.status;
}

// A copied split says nothing of the recipe, so it does not make up for splits that were skipped whole.
static md_status write_one_of_each(md_maker *maker, md_run_output *scratch, trial *t) {
  const md_numbering *numbering = &scratch->numbering;
  bool tried_recipe = false, recipe_works = false, any_works = numbering->facts->length == 0;
  for (int i = 0; i < numbering->facts->split_count; i++) {
    const md_dataset_split *split = &numbering->facts->splits[i];
    int64_t first = md_first_result_of(numbering, split->first),
            end = md_first_result_of(numbering, split->first + split->length);
    if (first == end) continue;
    md_order order = {numbering, scratch, NULL, first, end, take_trial, t};
    MD_TRY(md_maker_fill(maker, &order));
    any_works |= order.is_enough;
    if (numbering->treatments[i] == MD_COPIED) continue;
    tried_recipe = true;
    recipe_works |= order.is_enough;
  }
  return (tried_recipe ? recipe_works : any_works) ? MD_OK : t->failure.status;
}

md_status md_try_writing(const md_run_output *output, const md_run_options *options, md_failure *failure) {
  md_path folder = md_run_trial_path(output->target->folder, output->header);
  md_run_target target = {folder.text};
  md_run_output scratch = {output->context, &target, output->header, output->dataset, &(md_run_tally){0}};
  md_maker maker = {0};
  // A shard tries the whole input, since its own share may be empty. Bad samples may then be other shards'.
  trial t = {options->job.skip || options->shards};
  md_status status = md_run_output_prepare(&scratch, output->numbering.treatments);
  if (status == MD_OK) status = md_maker_open(output->context, options, true, &maker, failure);
  if (status == MD_OK) status = write_one_of_each(&maker, &scratch, &t);
  if (status != MD_OK && status == t.failure.status) *failure = t.failure;
  md_maker_close(&maker);
  md_run_output_close(&scratch);
  md_os_remove_tree(folder.text);
  return status;
}
