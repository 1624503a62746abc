// moondog run, moondog pack and moondog merge.
#include "bindings/engine/runs/run.h"
#include "bindings/cli/commands.h"
#include "bindings/cli/failure.h"
#include "bindings/cli/progress.h"
#include "bindings/engine/runs/guard.h"
#include "bindings/engine/runs/header.h"
#include "runtime/data/writer.h"
#include "runtime/device/location.h"
#include "runtime/os/clock.h"
#include "runtime/os/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const image_formats[] = {"jpg", "png", "tif", "npy", NULL};

static volatile sig_atomic_t caught_signal;

static void catch_signal(int number) { caught_signal = number; }

static md_status poll_signals(md_context *context, void *user) {
  (void)user;
  return caught_signal ? md_fail(context, MD_ERROR_INTERRUPTED, "interrupted") : MD_OK;
}

// The first signal stops the run cleanly. A second one kills it, and it can still be resumed.
static void watch_signals(md_context *context) {
  md_os_catch_signal(SIGINT, catch_signal, true);
  md_os_catch_signal(SIGTERM, catch_signal, true);
  context->poll = poll_signals;
}

static int failure_status(const md_run_tally *tally) {
  if (caught_signal) return 128 + caught_signal;
  return tally->is_in_use ? MD_EXIT_IN_USE : MD_EXIT_FAILED;
}

typedef struct report {
  md_progress_bar bar;
  bool quiet;
  bool packs;
  double started;
  int64_t last_skipped; // the copies of a sample mostly fail alike
} report;

static void show_progress(void *user, int64_t done, int64_t total) {
  md_progress_bar_update(&((report *)user)->bar, done, total);
}

static void show_warning(void *user, const char *message) {
  md_progress_bar_clear(&((report *)user)->bar);
  md_print_message("warning: ", message);
}

static void show_skipped(void *user, int64_t sample, const char *source, const char *message) {
  report *r = user;
  if (sample == r->last_skipped) return;
  r->last_skipped = sample;
  md_failure failure = {.of_sample = true, .place = {.index = sample - 1, .path = source}};
  snprintf(failure.message, sizeof failure.message, "%s", message);
  md_progress_bar_clear(&r->bar);
  md_print_message("skipped ", md_failure_describe(&failure).text);
}

static void show_split(void *user, const char *name, md_treatment treatment, int64_t written) {
  static const char *const deeds[] = {
      [MD_AUGMENTED] = "augmented by the recipe",
      [MD_TRANSFORMED] = "made by the recipe, one of each, since it draws nothing at random",
      [MD_COPIED] = "copied untouched, without the recipe (see --augment)",
  };
  report *r = user;
  md_progress_bar_clear(&r->bar);
  if (r->quiet || r->packs) return;
  printf("%s: %" PRId64 " image%s %s\n", *name ? md_make_printable(name).text : "in no split", written,
         written == 1 ? "" : "s", deeds[treatment]);
}

static void begin_report(report *r, md_run_target *target) {
  r->bar = md_progress_bar_begin("images", r->quiet);
  r->started = md_seconds();
  target->progress = show_progress;
  target->warn = show_warning;
  target->skip = show_skipped;
  target->split = show_split;
  target->user = r;
}

static void print_tally(const report *r, const md_run_tally *tally, const char *folder) {
  if (r->quiet) return;
  printf("%s %" PRId64 " image%s %s %s", tally->was_complete ? "Complete already:" : "Wrote", tally->written,
         tally->written == 1 ? "" : "s", tally->was_complete ? "in" : "to", md_make_printable(folder).text);
  if (!tally->was_complete) printf(" in %.1f s", md_seconds() - r->started);
  if (tally->resumed > 0) printf(", resuming after %" PRId64, tally->resumed);
  if (tally->remade > 0) printf("; made %" PRId64 " again whose files were damaged", tally->remade);
  if (tally->skipped > 0) printf("; skipped %" PRId64 ", which the manifest lists", tally->skipped);
  puts(".");
}

static bool parse_shard(const char *text, md_run_options *run) {
  size_t length = strcspn(text, "/");
  return text[length] && md_parse_integer(text, length, &run->shard) &&
         md_parse_integer(text + length + 1, strlen(text + length + 1), &run->shards) && run->shard >= 1 &&
         run->shard <= run->shards && run->shards <= MD_MAX_SHARDS;
}

static int run_job(md_job_options *job, md_run_options *run, const char *device, report *r) {
  md_context *context = &job->context;
  job->job.recipe.output = MD_OUTPUT_PICTURES;
  run->job = job->job;
  run->input = job->input;
  run->choice = job->choice;
  begin_report(r, &run->target);
  watch_signals(context);
  md_run_tally tally = {0};
  md_failure failure;
  md_status status = md_failure_from(&failure, md_find_location(context, device, &run->location), context);
  if (status == MD_OK && job->recipe_text)
    status =
        md_failure_from(&failure, md_check_recipe_apart(context, job->recipe, run->target.folder), context);
  if (status == MD_OK) status = md_run(context, run, &tally, &failure);
  md_progress_bar_clear(&r->bar);
  if (status != MD_OK) {
    if (tally.can_resume && (failure.of_sample || status != MD_ERROR_ARGUMENT))
      fprintf(stderr, "Stopped after %" PRId64 " of the images. --resume carries on from there%s.\n",
              tally.written,
              md_failure_is_skippable(&failure) ? ", and --on-error skip passes over bad samples" : "");
    md_print_failure(job, &failure);
    return failure_status(&tally);
  }
  print_tally(r, &tally, run->target.folder);
  if (run->shards && !r->quiet) puts("When all shards are done, `moondog merge` makes one data set of them.");
  bool is_empty = tally.written == 0 && tally.skipped > 0;
  bool recipe_failed = tally.recipe_written == 0 && tally.recipe_skipped > 0;
  if (run->shards || !(is_empty || recipe_failed)) return MD_EXIT_OK;
  fprintf(stderr, "moondog %s: every sample %swas skipped\n", job->command,
          is_empty ? "" : "that the recipe was given ");
  return MD_EXIT_FAILED;
}

int md_run_command(int count, char **words) {
  md_job_options job = {words[0]};
  md_run_options run = {.copies = 1};
  report r = {0};
  md_format_list formats = md_list_formats();
  int format = -1, image_format = -1;
  int64_t quality = 0;
  const char *shard = NULL, *device = "cpu";
  const md_option options[] = {
      MD_JOB_OPERANDS(&job, true),
      {"--output", MD_OPTION_TEXT, &run.target.folder, "DIR", "the folder to write to", 'o',
       .required = true},
      {"--copies", MD_OPTION_INTEGER, &run.copies, "N", "results for each sample (1)", .lowest = 1,
       .highest = MD_MAX_COPIES},
      {"--augment", MD_OPTION_TEXT, &run.augment, "SPLITS",
       "all, or those to apply the recipe to, as in train,val; the rest are copied (training splits)"},
      {"--format", MD_OPTION_CHOICE, &format, "F", "the kind of data set to write (the input's)",
       .choices = formats.names},
      {"--image-format", MD_OPTION_CHOICE, &image_format, "F",
       "of the pictures (jpg from a JPEG, else lossless)", .choices = image_formats},
      {"--quality", MD_OPTION_INTEGER, &quality, "Q", "of JPEG pictures (95)", .lowest = 1, .highest = 100},
      {"--overwrite", MD_OPTION_FLAG, &run.target.overwrite,
       .doc = "replace an earlier run in the folder; other files there stay"},
      {"--resume", MD_OPTION_FLAG, &run.resume, .doc = "carry on where this run was broken off"},
      {"--shard", MD_OPTION_TEXT, &shard, "I/N", "do only share I of N, counted from 1; see moondog merge"},
      {"--device", MD_OPTION_TEXT, &device, "NAME", "where pixels are computed: cpu, cuda or cuda:N (cpu)"},
      MD_RECIPE_OPTIONS(&job),
      MD_WORKER_OPTIONS(&job),
      {"--quiet", MD_OPTION_FLAG, &r.quiet, .doc = "print only warnings and errors", 'q'},
      {0},
  };
  int status;
  if (!md_parse_options(count, words, "Applies a recipe to a data set, and writes the results as a data set.",
                        options, &status))
    return status;
  if (shard && !parse_shard(shard, &run))
    return md_usage_error(words[0], "--shard must be I/N with I from 1 to N, as in 1/4, got \"%s\"", shard);
  if (format >= 0) run.format = formats.names[format];
  if (image_format >= 0) run.image_format = image_formats[image_format];
  run.quality = (int)quality;

  status = md_job_options_open(&job);
  if (status == MD_EXIT_OK) status = run_job(&job, &run, device, &r);
  md_job_options_close(&job);
  return status;
}

// A run of a recipe that changes nothing, whose writer stores the sources' own files.
int md_pack_command(int count, char **words) {
  static const char unchanged[] = "return function(...) return ... end";
  md_job_options job = {words[0]};
  md_run_options run = {
      .copies = 1, .augment = "all", .format = "webdataset", .image_format = MD_PACKED_PICTURES};
  report r = {.packs = true};
  const md_option options[] = {
      {"INPUT", MD_OPTION_TEXT, &job.input,
       .doc = "a folder, a file of annotations, tar shards or a .lua of records", .required = true},
      {"--output", MD_OPTION_TEXT, &run.target.folder, "DIR", "the folder to write to", 'o',
       .required = true},
      {"--overwrite", MD_OPTION_FLAG, &run.target.overwrite,
       .doc = "replace an earlier run in the folder; other files there stay"},
      {"--resume", MD_OPTION_FLAG, &run.resume, .doc = "carry on where packing was broken off"},
      MD_INPUT_OPTIONS(&job.choice, "read only this split"),
      MD_WORKER_OPTIONS(&job),
      {"--quiet", MD_OPTION_FLAG, &r.quiet, .doc = "print only warnings and errors", 'q'},
      {0},
  };
  int status;
  if (!md_parse_options(count, words,
                        "Copies a data set into tar shards whose JPEGs are faster to crop. No pixel changes.",
                        options, &status))
    return status;
  status = md_job_options_open(&job);
  job.job.recipe.name = words[0];
  job.job.recipe.text = unchanged;
  job.job.recipe.length = strlen(unchanged);
  if (status == MD_EXIT_OK) status = run_job(&job, &run, "cpu", &r);
  md_job_options_close(&job);
  return status;
}

int md_merge_command(int count, char **words) {
  md_words folders = {0};
  md_merge_options merge = {folders.words};
  report r = {0};
  const md_option options[] = {
      {"DIR", MD_OPTION_WORDS, &folders, .doc = "the folders that hold the shards", .required = true},
      {"--output", MD_OPTION_TEXT, &merge.target.folder, "DIR",
       "the folder to write to (the shards' own, if they are in one)", 'o'},
      {"--input", MD_OPTION_TEXT, &merge.input, "INPUT", "where the run's input is now, if it has moved"},
      {"--images", MD_OPTION_TEXT, &merge.images, "DIR", "the same for the run's --images"},
      {"--masks", MD_OPTION_TEXT, &merge.masks, "DIR", "the same for the run's --masks"},
      {"--overwrite", MD_OPTION_FLAG, &merge.target.overwrite,
       .doc = "replace an earlier run in a folder that has none of the shards"},
      {"--quiet", MD_OPTION_FLAG, &r.quiet, .doc = "print only warnings and errors", 'q'},
      {0},
  };
  int exit_status;
  if (!md_parse_options(count, words, "Makes the data set of a whole run from its shards.", options,
                        &exit_status))
    return exit_status;
  if (!merge.target.folder && folders.count > 1)
    return md_usage_error(words[0], "shards in several folders need -o DIR, which may be one of them");
  if (!merge.target.folder) merge.target.folder = folders.words[0];
  merge.folder_count = folders.count;

  md_context context;
  md_run_tally tally = {0};
  md_status status = md_context_init(&context, NULL);
  begin_report(&r, &merge.target);
  watch_signals(&context);
  if (status == MD_OK) status = md_merge(&context, &merge, &tally);
  md_progress_bar_clear(&r.bar);
  if (status == MD_OK) print_tally(&r, &tally, merge.target.folder);
  else md_print_message("moondog merge: ", context.message);
  md_context_release(&context);
  return status == MD_OK ? MD_EXIT_OK : failure_status(&tally);
}
