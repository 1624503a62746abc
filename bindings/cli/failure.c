#include "bindings/cli/failure.h"

#include "bindings/cli/repl.h"
#include "runtime/text/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Prints `before`, then the word quoted so that it can be pasted into a shell.
static void print_word(const char *before, const char *word) {
  static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
  const char *quote = word[strspn(word, plain)] ? "'" : "";
  fprintf(stderr, "%s%s", before, quote);
  for (int size; *word; word += size ? size : 1) {
    size = md_printable_size(word);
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
  if (options->choice.masks) print_word(" --masks ", options->choice.masks);
  if (options->choice.kind) print_word(" --kind ", options->choice.kind);
  if (options->job.recipe.output == MD_OUTPUT_TENSORS) fputs(" --for tensors", stderr);
  if (options->job.fast) fputs(" --fast", stderr);
  if (options->job.interpreter.sandbox) fputs(" --sandbox", stderr);
  if (options->memory > 0) fprintf(stderr, " --memory %.15g", options->memory);
  if (options->job.interpreter.time_limit > 0)
    fprintf(stderr, " --time-limit %.15g", options->job.interpreter.time_limit);
  fputc('\n', stderr);
}

int md_print_failure(const md_job_options *options, const md_failure *failure) {
  fflush(stdout);
  md_complain(options->command, md_failure_describe(failure).text);
  if (*failure->traceback) md_print_message("", failure->traceback);
  if (failure->of_sample && options->recipe) print_repl_command(options, &failure->place);
  if (failure->of_sample && options->debug) md_open_sample(options, &failure->place);
  return MD_EXIT_FAILED;
}
