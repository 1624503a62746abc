#include "bindings/cli/commands.h"

#ifdef MD_DATASETS
#include "bindings/cli/job_options.h"
#include "bindings/engine/module.h"
#include "runtime/text/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_KINDS = 64 };

const char *const md_error_policies[] = {"fail", "skip", NULL};

// The bytes of the character at `text`, or 0 if it is none or could act on a terminal.
static int harmless_size(const char *text) {
  uint32_t code = 0;
  int size = md_utf8_next(text, strnlen(text, 4), &code);
  return code < ' ' || (code >= 0x7f && code < 0xa0) ? 0 : size;
}

void md_print_message(const char *prefix, const char *text) {
  fputs(prefix, stderr);
  while (*text) {
    int length = 0;
    for (int size = 1; size > 0; length += size)
      size = text[length] == '\n' || text[length] == '\t' ? 1 : harmless_size(text + length);
    fprintf(stderr, "%.*s", length, text);
    text += length;
    if (*text) fprintf(stderr, "\\x%02x", (unsigned char)*text++);
  }
  fputc('\n', stderr);
}

static int complain(const md_job_options *options, const char *text) {
  fprintf(stderr, "moondog %s: ", options->command);
  md_print_message("", text);
  return MD_EXIT_FAILED;
}

// One line for each kind of warning. Errors come up by themselves: they end the job or skip their sample.
static void print_problems(const md_job *job) {
  struct {
    const md_problem *first;
    int64_t count;
  } kinds[MOST_KINDS];
  int kind_count = 0;
  int64_t count, printed = 0;
  const md_problem *problems = md_dataset_problems(job->dataset, &count);
  for (const md_problem *problem = problems; problem < problems + count; problem++) {
    if (problem->severity == MD_ERROR && (problem->sample >= 0 || !job->skip)) continue;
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
  if (options->debug && options->sandbox)
    return md_usage_error(options->command, "--debug cannot look into the sandbox");
  if (md_context_init(context, NULL) != MD_OK) return complain(options, "not enough memory");
  *job = (md_job){
      .recipe = {options->recipe, .parameters = &options->parameters, .seed = (uint64_t)options->seed},
      .interpreter = {.memory.budget = (size_t)(options->memory * (1 << 20)),
                      .sandbox = options->sandbox,
                      .open_module = md_open_module,
                      .time_limit = options->time_limit},
      .workers = (int)options->workers,
      .fast = options->fast,
      .skip = strcmp(md_error_policies[options->on_error], "skip") == 0,
  };
  for (int i = 0; i < options->settings.count; i++)
    if (md_parse_setting(context, options->settings.words[i], &options->parameters) != MD_OK)
      return md_usage_error(options->command, "--set: %s", context->message);
  if (options->recipe &&
      md_recipe_read(context, options->recipe, &options->recipe_text, &job->recipe.length) != MD_OK)
    return complain(options, context->message);
  job->recipe.text = options->recipe_text;
  if (!options->input) return MD_EXIT_OK;
  if (md_dataset_open(context, options->input, &options->choice, &job->dataset) != MD_OK)
    return complain(options, context->message);
  job->recipe.data = md_recipe_data_of(job->dataset);
  print_problems(job);
  return MD_EXIT_OK;
}

void md_job_options_close(md_job_options *options) {
  md_dataset_release(options->job.dataset);
  md_value_release(&options->parameters);
  md_free(options->recipe_text);
  if (options->context.heap) md_context_release(&options->context);
}

// Prints `before`, and then a word as a shell needs it.
static void print_word(const char *before, const char *word) {
  static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
  const char *quote = word[strspn(word, plain)] ? "'" : "";
  fprintf(stderr, "%s%s", before, quote);
  for (int size; *word; word += size ? size : 1) {
    size = harmless_size(word);
    if (*word == '\'') fputs("'\\''", stderr);
    else if (size == 0) fprintf(stderr, "'$'\\x%02x''", (unsigned char)*word);
    else fprintf(stderr, "%.*s", size, word);
  }
  fputs(quote, stderr);
}

static void print_repl_command(const md_job_options *options, const md_sample_place *place) {
  fputs("To look at this sample:\n  moondog repl", stderr);
  print_word(*options->recipe == '-' ? " ./" : " ", options->recipe);
  print_word(*options->input == '-' ? " ./" : " ", options->input);
  fprintf(stderr, " --sample %" PRId64 " --seed %" PRId64, place->index + 1, options->seed);
  if (place->epoch != 0) fprintf(stderr, " --epoch %" PRId64, place->epoch);
  if (place->copy != 0) fprintf(stderr, " --copy %" PRId64, place->copy + 1);
  for (int i = 0; i < options->settings.count; i++) print_word(" --set ", options->settings.words[i]);
  if (options->choice.split) print_word(" --split ", options->choice.split);
  if (options->choice.images) print_word(" --images ", options->choice.images);
  if (options->job.recipe.output == MD_OUTPUT_TENSORS) fputs(" --for tensors", stderr);
  if (options->fast) fputs(" --fast", stderr);
  if (options->sandbox) fputs(" --sandbox", stderr);
  if (options->memory > 0) fprintf(stderr, " --memory %.15g", options->memory);
  if (options->time_limit > 0) fprintf(stderr, " --time-limit %.15g", options->time_limit);
  fputc('\n', stderr);
}

int md_print_failure(const md_job_options *options, const md_failure *failure) {
  char text[sizeof *failure];
  md_failure_describe(failure, text, sizeof text);
  fflush(stdout);
  complain(options, text);
  if (*failure->traceback) md_print_message("", failure->traceback);
  if (failure->of_sample && options->recipe) print_repl_command(options, &failure->place);
  if (failure->of_sample && options->debug) md_open_sample(options, &failure->place);
  return MD_EXIT_FAILED;
}

#endif
