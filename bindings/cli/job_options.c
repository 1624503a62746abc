#include "bindings/cli/job_options.h"

#include "bindings/engine/loader/scripts.h"
#include "bindings/engine/module.h"
#include "runtime/text/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_KINDS = 64 };

const char *const md_output_names[] = {
    [MD_OUTPUT_TENSORS] = "tensors", [MD_OUTPUT_PICTURES] = "pictures", NULL};

// One line for each kind of warning. Errors come up by themselves: they end the job or skip their sample.
static void print_problems(const md_job *job) {
  struct {
    const md_problem *first;
    int64_t count;
  } kinds[MOST_KINDS];
  int kind_count = 0;
  int64_t printed = 0;
  const md_dataset_facts *facts = md_dataset_describe(job->dataset);
  for (int64_t i = 0; i < facts->problem_count; i++) {
    const md_problem *problem = &facts->problems[i];
    if (problem->severity == MD_ERROR && (problem->sample >= 0 || problem->is_of_layout || !job->skip))
      continue;
    int at = 0;
    while (at < kind_count && strcmp(kinds[at].first->kind, problem->kind) != 0) at++;
    if (at == kind_count && at < MOST_KINDS) kinds[kind_count++] = (__typeof__(*kinds)){problem};
    if (at < MOST_KINDS) kinds[at].count++;
    printed++;
  }
  for (int i = 0; i < kind_count; i++) {
    md_print_message("warning: ", kinds[i].first->message);
    if (kinds[i].count > 1)
      fprintf(stderr, "  and %" PRId64 " more like it (%s)\n", kinds[i].count - 1, kinds[i].first->kind);
  }
  if (printed > kind_count) fputs("`moondog check` lists them all.\n", stderr);
}

int md_job_options_open(md_job_options *options) {
  md_context *context = &options->context;
  md_job *job = &options->job;
  if (options->debug && options->job.interpreter.sandbox)
    return md_usage_error(options->command, "--debug cannot look into the sandbox");
  if (md_context_init(context, NULL) != MD_OK) return md_complain(options->command, "not enough memory");
  job->recipe = (md_recipe_source){options->recipe, .parameters = &options->parameters,
                                   .seed = (uint64_t)options->seed};
  job->interpreter.memory.budget = (size_t)(options->memory * (1 << 20));
  job->interpreter.open_module = md_open_module;
  for (int i = 0; i < options->settings.count; i++)
    if (md_parse_setting(context, options->settings.words[i], &options->parameters) != MD_OK)
      return md_usage_error(options->command, "--set: %s", context->message);
  if (options->recipe &&
      md_recipe_read(context, options->recipe, &options->recipe_text, &job->recipe.length) != MD_OK)
    return md_complain(options->command, context->message);
  job->recipe.text = options->recipe_text;
  return options->input ? md_job_options_reread_input(options) : MD_EXIT_OK;
}

int md_job_options_reread_input(md_job_options *options) {
  md_job *job = &options->job;
  md_dataset *dataset;
  if (md_open_input(&options->context, options->input, &options->choice, &dataset) != MD_OK)
    return md_complain(options->command, options->context.message);
  md_dataset_release(job->dataset);
  job->dataset = dataset;
  job->recipe.data = md_recipe_data_of(dataset);
  print_problems(job);
  return MD_EXIT_OK;
}

const md_dataset_split *md_announce_split(const md_job_options *options) {
  const md_dataset_split *split = md_main_split(options->job.dataset);
  int64_t total = md_dataset_describe(options->job.dataset)->length;
  if (split->length < total)
    fprintf(stderr, "Using the split \"%s\", %" PRId64 " of %" PRId64 " samples. --split chooses another.\n",
            md_make_printable(split->name).text, split->length, total);
  return split;
}

void md_job_options_close(md_job_options *options) {
  md_dataset_release(options->job.dataset);
  md_value_release(&options->parameters);
  md_free(options->recipe_text);
  if (options->context.heap) md_context_release(&options->context);
}
