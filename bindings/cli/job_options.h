// What the commands that take RECIPE INPUT share: their options and their set-up.
#ifndef MD_CLI_JOB_OPTIONS_H
#define MD_CLI_JOB_OPTIONS_H

#include "bindings/cli/options.h"
#include "bindings/engine/loader/job.h"

// Starts as {.command = words[0]}, and never moves once it is open.
typedef struct md_job_options {
  const char *command;
  const char *recipe;
  const char *input;
  md_dataset_options choice;
  int64_t seed;
  md_words settings;
  bool debug;
  double memory; // in MiB

  // Made by md_job_options_open, but for the options that are parsed straight into `job`.
  md_context context;
  md_job job; // `recipe.data` is the data set's; `recipe.output` is the command's to set
  md_value parameters;
  char *recipe_text;
} md_job_options;

// The choices of --for, by md_recipe_output.
extern const char *const md_output_names[];

// Rows for a table of md_option. `o` points to an md_job_options.
// clang-format off
#define MD_JOB_OPERANDS(o, needed)                                                                           \
  {"RECIPE", MD_OPTION_TEXT, &(o)->recipe, .doc = "a Lua file, or the name of a ready recipe",               \
   .required = (needed)},                                                                                    \
  {"INPUT", MD_OPTION_TEXT, &(o)->input,                                                                     \
   .doc = "a picture, a folder, a file of annotations, tar shards or a .lua of records", .required = (needed)}

#define MD_INPUT_OPTIONS(choice, split_doc)                                                                  \
  {"--mode", MD_OPTION_TEXT, &(choice)->mode, "MODE", "of the pictures: RGB, GRAY, RGBA, unchanged (auto)"}, \
  {"--range", MD_OPTION_TEXT, &(choice)->range, "BLACK,WHITE", "of pictures beyond 8 bits, such as 0,4095"}, \
  {"--split", MD_OPTION_TEXT, &(choice)->split, "NAME", split_doc},                                          \
  {"--kind", MD_OPTION_TEXT, &(choice)->kind, "KIND", "read INPUT as this, and leave the rest of it unread"}, \
  {"--images", MD_OPTION_TEXT, &(choice)->images, "DIR", "the folder of the pictures"},                      \
  {"--masks", MD_OPTION_TEXT, &(choice)->masks, "DIR", "the folder of the masks, or the end of their names"}

#define MD_RECIPE_OPTIONS(o)                                                                                 \
  {"--seed", MD_OPTION_INTEGER, &(o)->seed, "S", "decides all that is random (0)"},                          \
  {"--set", MD_OPTION_WORDS, &(o)->settings, "NAME=VALUE", "a parameter of the recipe; may be repeated"},    \
  MD_INPUT_OPTIONS(&(o)->choice, "read only this split"),                                                    \
  {"--fast", MD_OPTION_FLAG, &(o)->job.fast,                                                                 \
   .doc = "decode a JPEG that is reduced at a smaller scale, which changes its pixels a little"},            \
  {"--debug", MD_OPTION_FLAG, &(o)->debug, .doc = "at an error, open the REPL in the function that failed"}, \
  {"--sandbox", MD_OPTION_FLAG, &(o)->job.interpreter.sandbox, .doc = "for a recipe that is not trusted"},   \
  {"--memory", MD_OPTION_NUMBER, &(o)->memory, "MIB", "the most that one worker may use", .lowest = 1,       \
   .highest = 1e9},                                                                                          \
  {"--time-limit", MD_OPTION_NUMBER, &(o)->job.interpreter.time_limit, "SECONDS",                            \
   "the longest that one sample may take", .lowest = 0.001, .highest = 1e9}

#define MD_WORKER_OPTIONS(o)                                                                                 \
  {"--workers", MD_OPTION_INTEGER, &(o)->job.workers, "N", "threads (one for each core)", .lowest = 1,       \
   .highest = MD_MAX_WORKERS},                                                                               \
  {"--on-error", MD_OPTION_CHOICE, &(o)->job.skip, "POLICY", "what a bad sample does (fail)",                \
   .choices = md_error_policies}
// clang-format on

// Reads the recipe and its settings, opens the data set and prints a summary of its problems. Without an
// `input` there is no data set, and without a `recipe` no recipe. Gives the exit status, having printed the
// reason if that is not MD_EXIT_OK. It must be closed either way.
int md_job_options_open(md_job_options *options);
void md_job_options_close(md_job_options *options);
// Reads the data set again. If that fails, it gives the exit status as above and the old one stays.
int md_job_options_reread_input(md_job_options *options);

// For commands that read one split: gives md_main_split's, and says so if there are others.
const md_dataset_split *md_announce_split(const md_job_options *options);

#endif
