// moondog preview: a contact sheet of sources beside what a recipe makes of them. The recipe runs in a
// worker, exactly as in a run, and another interpreter draws, so a sandboxed recipe never gets near the
// output.
#include "bindings/cli/commands.h"
#include "bindings/cli/failure.h"
#include "bindings/cli/watchlist.h"
#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/worker.h"
#include "bindings/engine/runs/guard.h"
#include "bindings/lua/dataset.h"
#include "bindings/lua/values.h"
#include "runtime/core/numbers.h"
#include "runtime/text/paths.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_ROWS = 64, MOST_COPIES = 32 };

typedef struct preview {
  md_job_options given;
  const char *output; // NULL for the terminal
  int64_t first;      // from 1; 0 spreads the rows over `split`
  const md_dataset_split *split;
  int64_t rows, copies, epoch, size;
  bool steps, watch;
  md_watchlist *used; // with --watch, gets the files that a sheet is made from
} preview;

// One drawing. lua/moondog/show/preview.lua describes `rows`.
typedef struct sitting {
  const preview *options;
  md_feed feed;
  md_worker worker;
  md_value rows;
  md_failure failure; // the first
} sitting;

// ---- Running the recipe

static md_status open_worker(md_context *context, sitting *s) {
  const md_job *job = &s->options->given.job;
  MD_TRY(md_failure_from(&s->failure, md_feed_open(context, job, &s->feed), context));
  MD_TRY(md_worker_open(&s->worker, job, NULL, &s->feed, &s->failure));
  if (!s->options->steps) return MD_OK;
  md_status status = md_recipe_wrap(&s->worker.recipe, "moondog.show.preview", "stepwise");
  return md_failure_from(&s->failure, status, s->worker.interpreter.context);
}

static md_status keep_results(md_context *context, void *slot, md_value *results) {
  MD_TRY(md_value_detach(context, results));
  *(md_value *)slot = *results;
  *results = (md_value){0};
  return MD_OK;
}

// A failure becomes the words in its cell, and the sheet goes on.
static md_status add_result(md_context *context, sitting *s, md_sample_place place, md_value *row) {
  md_value *slot = md_value_append(context, row);
  if (!slot) return MD_ERROR_MEMORY;
  md_failure failure;
  md_status status = md_worker_make(&s->worker, &s->worker.recipe, place, keep_results, slot, &failure);
  const md_value *error =
      s->options->steps ? md_value_at(slot, 1) : NULL; // which follows the steps before it
  if (error && error->kind == MD_VALUE_STRING) {
    failure.status = MD_ERROR_SCRIPT;
    failure.traceback[0] = '\0';
    snprintf(failure.message, sizeof failure.message, "%s", error->string);
  }
  if (s->failure.status == MD_OK && failure.status != MD_OK) s->failure = failure;
  return status == MD_OK ? MD_OK : md_value_set_text(context, slot, failure.message);
}

static md_status add_source(md_context *context, sitting *s, int64_t index, md_value *row) {
  const char *path = md_dataset_item_at(s->feed.dataset, index).path;
  if (s->options->used) md_watchlist_add_sample(s->options->used, s->feed.dataset, index);
  MD_TRY(md_value_set_text(context, md_value_append(context, row),
                           md_path_format("%" PRId64 ": %s", index + 1, md_path_base(path)).text));
  md_value *slot = md_value_append(context, row);
  if (!slot) return MD_ERROR_MEMORY;
  md_status status = md_feed_read(context, &s->feed, index, slot);
  if (status == MD_OK) status = md_value_detach(context, slot);
  if (status == MD_OK) return MD_OK;
  if (s->failure.status == MD_OK) {
    md_failure_from(&s->failure, status, context);
    s->failure.of_sample = true;
    s->failure.place = (md_sample_place){.epoch = s->options->epoch, .index = index, .path = path};
  }
  md_value_release(slot);
  return md_value_set_text(context, slot, context->message);
}

static md_status add_rows(md_context *context, sitting *s) {
  const preview *options = s->options;
  int64_t length = md_dataset_describe(s->feed.dataset)->length;
  int64_t count =
      MD_MIN(options->rows, options->first ? length - options->first + 1 : options->split->length);
  for (int64_t i = 0; i < count; i++) {
    md_sample_place place = {(uint64_t)options->given.seed, options->epoch,
                             options->first ? options->first - 1 + i
                                            : options->split->first + i * options->split->length / count};
    md_value *row = md_value_append(context, &s->rows);
    if (!row) return MD_ERROR_MEMORY;
    *row = md_table();
    MD_TRY(add_source(context, s, place.index, row));
    bool is_readable = md_value_at(row, 1)->kind == MD_VALUE_TABLE;
    for (; is_readable && place.copy < options->copies; place.copy++)
      MD_TRY(add_result(context, s, place, row));
  }
  return MD_OK;
}

// ---- Drawing

static md_status check_output(md_context *context, const md_job_options *given, const char *path) {
  return md_check_file_apart(context, given->job.dataset, given->input,
                             given->recipe_text ? given->recipe : NULL, path);
}

// (path). Without -o and without a terminal, the sheet goes to a temporary file.
static int check_temporary(lua_State *L) {
  md_context *context = md_lua_context(L);
  if (check_output(context, lua_touserdata(L, lua_upvalueindex(1)), luaL_checkstring(L, 1)) != MD_OK)
    md_lua_error(L, "%s, and name it by -o", context->message);
  return 0;
}

// The data set's facts have the `classes` and the `skeleton` that a style has.
static void push_style(lua_State *L, const preview *options) {
  md_lua_push_dataset_facts(L, md_dataset_describe(options->given.job.dataset));
  md_lua_set_text(L, "save", options->output);
  lua_pushlightuserdata(L, (void *)&options->given);
  lua_pushcclosure(L, check_temporary, 1);
  lua_setfield(L, -2, "check_temporary");
  if (options->size) md_lua_set_integer(L, "size", options->size);
}

static int paint(lua_State *L) {
  const sitting *s = lua_touserdata(L, 1);
  md_lua_require(L, "moondog.show.preview");
  lua_getfield(L, -1, s->options->steps ? "draw_steps" : "draw_copies");
  md_lua_push_value(L, &s->rows);
  push_style(L, s->options);
  lua_call(L, 2, 0);
  return 0;
}

static void note_reads(const sitting *s, md_watchlist *used) {
  const md_string *files = &s->worker.files_read, *drawn = &s->worker.samples_drawn;
  md_string_add_n(&used->paths, md_string_text(files), files->length);
  for (size_t at = 0; at < drawn->length; at += sizeof(int64_t)) {
    int64_t sample;
    memcpy(&sample, drawn->data + at, sizeof sample);
    md_watchlist_add_sample(used, s->feed.dataset, sample - 1);
  }
}

static int make_sheet(preview *options) {
  md_context *context = &options->given.context;
  sitting s = {options, .rows = md_table()};
  if (open_worker(context, &s) == MD_OK) {
    md_status status = add_rows(context, &s);
    if (status == MD_OK) status = md_interpreter_run_apart(context, paint, &s);
    if (status != MD_OK) md_failure_from(&s.failure, status, context);
    else if (options->output) md_print_message("wrote ", options->output);
  }
  if (options->used) note_reads(&s, options->used);
  md_value_release(&s.rows);
  md_worker_close(&s.worker);
  md_feed_close(&s.feed);
  return s.failure.status == MD_OK ? MD_EXIT_OK : md_print_failure(&options->given, &s.failure);
}

// ---- Watching

static int redraw(preview *options) {
  md_job_options *given = &options->given;
  md_free(given->recipe_text);
  md_status status =
      md_recipe_read(&given->context, given->recipe, &given->recipe_text, &given->job.recipe.length);
  given->job.recipe.text = given->recipe_text;
  return status == MD_OK ? make_sheet(options) : md_complain(given->command, given->context.message);
}

// Only a signal ends it. The data set has a list of its own, since reading it again may take seconds.
static _Noreturn void watch(preview *options) {
  md_job_options *given = &options->given;
  md_watchlist lists[2] = {{{&given->context}}, {{&given->context}}}, *data = lists, *used = lists + 1;
  options->used = used;
  given->job.notes_reads = true;
  md_watchlist_add_dataset(data, given->job.dataset);
  md_watchlist_add(used, given->recipe);
  for (;;) {
    // The sheet may be written into a watched folder, so only files tell of a change during the drawing.
    md_watchlist before = *used;
    uint64_t data_digest = md_watchlist_digest(data, false), used_digest = md_watchlist_digest(used, false);
    used->paths = (md_string){&given->context};
    md_watchlist_add(used, given->recipe);
    // A drawing that fails has not come to all its files, or one of them is gone for the moment.
    if (redraw(options) != MD_EXIT_OK) md_watchlist_add_missing(used, &before);
    data->seen = md_watchlist_digest(data, true) + (md_watchlist_digest(data, false) != data_digest);
    used->seen = md_watchlist_digest(used, true) + (md_watchlist_digest(&before, false) != used_digest);
    md_string_release(&before.paths);
    md_print_message("watching ", given->recipe);

    if (md_watchlist_wait(lists, 2) != data || md_job_options_reread_input(given) != MD_EXIT_OK) continue;
    if (options->split) options->split = md_main_split(given->job.dataset);
    md_string_release(&data->paths);
    md_watchlist_add_dataset(data, given->job.dataset);
  }
}

static int start(preview *options) {
  md_job_options *given = &options->given;
  int64_t length = md_dataset_describe(given->job.dataset)->length;
  if (MD_MAX(options->first, 1) > length)
    return md_usage_error(given->command, "there is no sample %" PRId64 ": the data set has %" PRId64,
                          MD_MAX(options->first, 1), length);
  if (options->watch && !given->recipe_text)
    return md_usage_error(given->command, "--watch needs a recipe file, and %s is built in", given->recipe);
  if (options->output && check_output(&given->context, given, options->output) != MD_OK)
    return md_complain(given->command, given->context.message);
  if (!options->first) options->split = md_announce_split(given);
  if (!options->rows) options->rows = options->first ? 1 : 4;
  if (!options->copies) options->copies = options->steps ? 1 : 3;
  given->job.recipe.output = MD_OUTPUT_PICTURES;
  if (options->watch) watch(options);
  return make_sheet(options);
}

int md_preview_command(int count, char **words) {
  // So that errors which belong to no sample are printed as warnings.
  preview p = {{.command = words[0], .job.skip = true}};
  const md_option options[] = {
      MD_JOB_OPERANDS(&p.given, true),
      {"--output", MD_OPTION_TEXT, &p.output, "FILE", "the .png or .jpg to write (draw on the terminal)",
       'o'},
      {"--steps", MD_OPTION_FLAG, &p.steps, .doc = "a column for each step of the recipe"},
      {"--watch", MD_OPTION_FLAG, &p.watch,
       .doc = "draw again whenever the recipe, a file that it reads or the input changes"},
      {"--samples", MD_OPTION_INTEGER, &p.rows, "N", "how many to draw (4, or 1 with --sample)", .lowest = 1,
       .highest = MOST_ROWS},
      {"--sample", MD_OPTION_INTEGER, &p.first, "N", "the first one, from 1 (spread over the training split)",
       .lowest = 1, .highest = 1e18},
      {"--copies", MD_OPTION_INTEGER, &p.copies, "N", "results for each sample (3, or 1 with --steps)",
       .lowest = 1, .highest = MOST_COPIES},
      {"--epoch", MD_OPTION_INTEGER, &p.epoch, "N", "draw what a loader makes in this epoch (0)", .lowest = 0,
       .highest = 1e18},
      {"--size", MD_OPTION_INTEGER, &p.size, "PIXELS", "the longer side of each picture (320)", .lowest = 16,
       .highest = 4096},
      MD_RECIPE_OPTIONS(&p.given),
      {0},
  };
  int status;
  if (!md_parse_options(count, words, "Draws samples beside what a recipe makes of them, with their labels.",
                        options, &status))
    return status;
  if (p.output && !md_path_has_extension(p.output, "png jpg jpeg"))
    return md_usage_error(words[0], "the output must be a .png or .jpg file, got %s", p.output);
  status = md_job_options_open(&p.given);
  if (status == MD_EXIT_OK) status = start(&p);
  md_job_options_close(&p.given);
  return status;
}
