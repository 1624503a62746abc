// moondog bench: how many images a second a loader reads, decodes, transforms and puts into batches.
#include "bindings/cli/commands.h"
#include "bindings/cli/failure.h"
#include "bindings/engine/loader/loader.h"
#include "bindings/engine/loader/pool.h"
#include "runtime/os/clock.h"
#include "runtime/text/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

// The warm-up, as a share of the measured time. It lets the memory pools and the system's file cache fill.
static const double warm_up_share = 0.2;

typedef struct measurement {
  int64_t images;
  int64_t skipped;
  double seconds;
  double cpu_seconds; // of all threads
} measurement;

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

// Takes whole batches until both the time and the number of images are reached.
static md_status take_batches(md_context *context, md_loader *loader, double seconds, int64_t images,
                              measurement *out, md_failure *failure) {
  *out = (measurement){0};
  double began = md_seconds(), cpu_began = cpu_seconds();
  do {
    md_delivery delivery;
    MD_TRY(md_loader_next(context, loader, INFINITY, &delivery, failure));
    out->images += delivery.indices.tensor->shape[0];
    out->skipped += (int64_t)delivery.skipped.length;
    md_delivery_release(&delivery);
  } while (md_seconds() - began < seconds || out->images < images);
  MD_TRY(md_failure_from(failure, md_loader_finish(context, loader), context));
  out->seconds = md_seconds() - began;
  out->cpu_seconds = cpu_seconds() - cpu_began;
  return MD_OK;
}

static md_status measure(md_context *context, const md_loader_options *options, double seconds,
                         measurement *out, md_failure *failure) {
  md_loader *loader;
  MD_TRY(md_loader_open(context, options, &loader, failure));
  int64_t to_cache = options->job.cache > 0 ? md_loader_split(loader)->length : 0;
  md_status status = take_batches(context, loader, seconds * warm_up_share, to_cache, out, failure);
  // Moving to the next epoch drops the batches that were prefetched, so that all which is counted is also
  // made while the clock runs.
  if (status == MD_OK) {
    status = md_loader_set_epoch(context, loader, md_loader_tell(loader).epoch + 1);
    md_failure_from(failure, status, context);
  }
  if (status == MD_OK) status = take_batches(context, loader, seconds, 0, out, failure);
  md_loader_close(loader);
  return status;
}

static int print_json(md_job_options *given, const md_loader_options *options, const measurement *m) {
  md_string text = {&given->context};
  md_json_writer json;
  md_json_begin_object(&json, &text);
  json.spaced = true;
  md_string_format(md_json_put(&json, "images_per_second"), "%.1f", (double)m->images / m->seconds);
  md_json_put_integer(&json, "images", m->images);
  md_string_format(md_json_put(&json, "seconds"), "%.3f", m->seconds);
  md_string_format(md_json_put(&json, "cpu_seconds"), "%.3f", m->cpu_seconds);
  md_json_put_integer(&json, "workers", md_pool_size(&options->job));
  md_json_put_integer(&json, "batch_size", options->batch_size);
  md_json_put_string(&json, "collate", md_collation_names[options->collation]);
  md_json_put_integer(&json, "skipped", m->skipped);
  md_status status = md_json_end_object(&json, "");
  if (status == MD_OK) puts(text.data);
  md_string_release(&text);
  return status == MD_OK ? MD_EXIT_OK : md_complain(given->command, given->context.message);
}

static void print_result(const md_loader_options *options, const measurement *m) {
  int workers = md_pool_size(&options->job);
  double rate = (double)m->images / m->seconds;
  printf("%.1f images/s: %" PRId64 " images in %.2f s, %d worker%s, %.3f ms of CPU time each\n", rate,
         m->images, m->seconds, workers, workers == 1 ? "" : "s", 1e3 * m->cpu_seconds / (double)m->images);
  if (options->collation == MD_COLLATE_LIST)
    puts("The results are not alike, so batches are lists and not stacks.");
  if (m->skipped > 0) printf("Bad samples were skipped %" PRId64 " times.\n", m->skipped);
}

static int bench(md_job_options *given, md_loader_options *options, double seconds, bool json) {
  measurement result;
  md_failure failure;
  md_status status = measure(&given->context, options, seconds, &result, &failure);
  if (status == MD_ERROR_ARGUMENT && failure.of_sample) { // that is, the sample did not fit its batch
    options->collation = MD_COLLATE_LIST;
    status = measure(&given->context, options, seconds, &result, &failure);
  }
  if (status != MD_OK) return md_print_failure(given, &failure);
  if (json) return print_json(given, options, &result);
  print_result(options, &result);
  return MD_EXIT_OK;
}

int md_bench_command(int count, char **words) {
  md_job_options given = {.command = words[0]};
  md_loader_options loading = {.batch_size = 32, .shuffle = true, .endless = true};
  double seconds = 5;
  bool json = false;
  const md_option options[] = {
      MD_JOB_OPERANDS(&given, true),
      {"--seconds", MD_OPTION_NUMBER, &seconds, "S", "how long to measure, after a warm-up (5)",
       .lowest = 0.001, .highest = 1e9},
      {"--batch-size", MD_OPTION_INTEGER, &loading.batch_size, "N", "samples in a batch (32)", .lowest = 1,
       .highest = MD_MAX_BATCH_SIZE},
      {"--cache", MD_OPTION_BYTES, &given.job.cache, "SIZE",
       "keep this much of decoded pictures, such as 2G"},
      {"--device", MD_OPTION_TEXT, &loading.device, "NAME", "where pixels are computed: cpu or cuda (cpu)"},
      {"--json", MD_OPTION_FLAG, &json, .doc = "print the result as JSON"},
      MD_WORKER_OPTIONS(&given),
      MD_RECIPE_OPTIONS(&given),
      {0},
  };
  int status;
  if (!md_parse_options(count, words, "Measures reading, decoding, the recipe and batching. Writes nothing.",
                        options, &status))
    return status;
  if (given.choice.split && strcmp(given.choice.split, MD_ALL_SPLITS) == 0) {
    loading.split = MD_ALL_SPLITS;
    given.choice.split = NULL;
  }
  status = md_job_options_open(&given);
  if (status == MD_EXIT_OK && !loading.split) loading.split = md_announce_split(&given)->name;
  loading.job = given.job;
  if (status == MD_EXIT_OK) status = bench(&given, &loading, seconds, json);
  md_job_options_close(&given);
  return status;
}
