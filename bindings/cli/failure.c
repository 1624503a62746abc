#include "bindings/cli/failure.h"

#include "bindings/cli/repl.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Adds `before`, then the word quoted so that it can be pasted into a shell.
static void add_word(md_string *out, const char *before, const char *word) {
  static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
  const char *quote = word[strspn(word, plain)] ? "'" : "";
  md_string_format(out, "%s%s", before, quote);
  for (int size; *word; word += size ? size : 1) {
    size = md_printable_size(word);
    if (*word == '\'') md_string_add(out, "'\\''");
    else if (size == 0) md_string_format(out, "'$'\\x%02x''", (unsigned char)*word);
    else md_string_add_n(out, word, (size_t)size);
  }
  md_string_add(out, quote);
}

void md_add_repl_command(md_string *out, const md_job_options *options, const md_sample_place *place) {
  md_string_add(out, "moondog repl");
  add_word(out, *options->recipe == '-' ? " ./" : " ", options->recipe);
  add_word(out, *options->input == '-' ? " ./" : " ", options->input);
  md_string_format(out, " --sample %" PRId64 " --seed %" PRId64, place->index + 1, (int64_t)place->seed);
  if (place->epoch != 0) md_string_format(out, " --epoch %" PRId64, place->epoch);
  if (place->copy != 0) md_string_format(out, " --copy %" PRId64, place->copy + 1);
  for (int i = 0; i < options->settings.count; i++) add_word(out, " --set ", options->settings.words[i]);
  if (options->choice.split) add_word(out, " --split ", options->choice.split);
  if (options->choice.images) add_word(out, " --images ", options->choice.images);
  if (options->choice.masks) add_word(out, " --masks ", options->choice.masks);
  if (options->choice.kind) add_word(out, " --kind ", options->choice.kind);
  if (options->choice.mode) add_word(out, " --mode ", options->choice.mode);
  if (options->choice.range) add_word(out, " --range=", options->choice.range);
  if (options->job.recipe.output == MD_OUTPUT_TENSORS) md_string_add(out, " --for tensors");
  if (options->job.fast) md_string_add(out, " --fast");
  if (options->job.interpreter.sandbox) md_string_add(out, " --sandbox");
  if (options->memory > 0) md_string_format(out, " --memory %.15g", options->memory);
  if (options->job.interpreter.time_limit > 0)
    md_string_format(out, " --time-limit %.15g", options->job.interpreter.time_limit);
}

static void print_repl_command(const md_job_options *options, md_sample_place place) {
  place.seed = (uint64_t)options->seed;
  md_context context;
  md_context_init_on(&context, options->context.heap);
  md_string command = {&context};
  md_add_repl_command(&command, options, &place);
  fprintf(stderr, "To look at this sample:\n  %s\n", md_string_text(&command));
  md_string_release(&command);
  md_context_release(&context);
}

int md_print_failure(const md_job_options *options, const md_failure *failure) {
  fflush(stdout);
  md_complain(options->command, md_failure_describe(failure).text);
  if (*failure->traceback) md_print_message("", failure->traceback);
  if (failure->of_sample && options->recipe) print_repl_command(options, failure->place);
  if (failure->of_sample && options->debug) md_open_sample(options, &failure->place);
  return MD_EXIT_FAILED;
}
