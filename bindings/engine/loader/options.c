#include "bindings/engine/loader/options.h"

#include "runtime/text/paths.h"

#include <inttypes.h>
#include <string.h>

md_loader_table md_loader_table_of(md_loader_options *o) {
  // clang-format off
  return (md_loader_table){{
      {"batch_size", MD_OPTION_INTEGER, &o->batch_size, .doc = "the samples in a batch", .lowest = 1,
       .highest = MD_MAX_BATCH_SIZE},
      {"shuffle", MD_OPTION_FLAG, &o->shuffle, .doc = "give each epoch an order of its own"},
      {"workers", MD_OPTION_INTEGER, &o->job.workers, .doc = "threads; 0 is one for each core",
       .highest = MD_MAX_WORKERS},
      {"rank", MD_OPTION_INTEGER, &o->rank, .doc = "which share of each epoch this loader gets, from 0",
       .highest = INT32_MAX - 1},
      {"world_size", MD_OPTION_INTEGER, &o->world_size, .doc = "the number of shares", .lowest = 1,
       .highest = INT32_MAX},
      {"drop_last", MD_OPTION_FLAG, &o->drop_last, .doc = "leave out an epoch's last batch if it is short"},
      {"collate", MD_OPTION_CHOICE, &o->collation, .choices = md_collation_names,
       .doc = "per-object fields as lists, or padded with `counts`; or every value as a list"},
      {"on_error", MD_OPTION_CHOICE, &o->job.skip, .doc = "what a bad sample does",
       .choices = md_error_policies},
      {"cache", MD_OPTION_BYTES, &o->job.cache, .doc = "how much of decoded pictures to keep"},
      {"fast", MD_OPTION_FLAG, &o->job.fast, .doc = "decode a JPEG that is much reduced at a smaller scale"},
      {"prefetch", MD_OPTION_INTEGER, &o->prefetch, .lowest = 1, .highest = 4096,
       .doc = "batches made ahead: by default as few as keep workers busy"},
      {"balanced", MD_OPTION_FLAG, &o->balanced, .doc = "draw samples so that all classes are equally likely"},
      {"repeats", MD_OPTION_INTEGER, &o->repeats, .lowest = 1, .highest = 1024,
       .doc = "how often in a row each drawn sample is served, augmented anew"},
      {"uint8", MD_OPTION_FLAG, &o->bytes, .doc = "leave pictures as bytes: `T.ToModelInput` does nothing"},
      {"channels_last", MD_OPTION_FLAG, &o->channels_last, .doc = "lay pictures out as H x W x C in memory"},
  }};
  // clang-format on
}

md_status md_loader_options_set(md_context *context, md_loader_options *options, const char *setting) {
  md_loader_table table = md_loader_table_of(options);
  size_t length = strcspn(setting, "=");
  for (const md_option *row = table.rows; row->name && setting[length]; row++)
    if (strlen(row->name) == length && strncmp(row->name, setting, length) == 0)
      return md_option_set(context, row, setting + length + 1);
  return md_fail(context, MD_ERROR_ARGUMENT, "\"%s\" is not NAME=VALUE with an option of loaders", setting);
}

md_status md_loader_options_settle(md_context *context, md_loader_options *options) {
  if (!options->batch_size) options->batch_size = 1;
  if (!options->world_size) options->world_size = 1;
  if (!options->repeats) options->repeats = 1;
  md_loader_table table = md_loader_table_of(options);
  for (const md_option *row = table.rows; row->name; row++)
    if ((row->kind == MD_OPTION_INTEGER || row->kind == MD_OPTION_BYTES) && *(int64_t *)row->target != 0)
      MD_TRY(md_option_set(context, row, md_path_format("%" PRId64, *(int64_t *)row->target).text));
  return MD_OK;
}
