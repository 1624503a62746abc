// The options of a loader. options.c has their names, defaults and limits, for C, Lua and Python
// alike. tests/python/test_loader.py holds moondog.h and Python's signature to that.
#ifndef MD_LOADER_OPTIONS_H
#define MD_LOADER_OPTIONS_H

#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/job.h"
#include "bindings/engine/loader/split.h"
#include "runtime/text/option.h"

enum { MD_MAX_BATCH_SIZE = 1 << 20, MD_MAX_ROWS_AHEAD = 1 << 22 };

// Zero is the default in every field but the job's data set and recipe.
typedef struct md_loader_options {
  md_job job;                    // with `skip`, a bad sample's place goes to another, drawn at random
  md_recipe_source batch_recipe; // called on each whole batch, if it has a name
  md_collation collation;
  bool endless; // an epoch's end is not reported, and no batch is short: each runs on into the next epoch
  const char *split;  // as for md_choose_split
  const char *device; // where pictures are computed; NULL for the CPU
  int64_t batch_size, prefetch, rank, world_size;
  bool shuffle, drop_last;
  bool has_sampler;      // md_loader_set_order gives each epoch's samples
  const double *weights; // for each sample of the split, how likely it is to be drawn; may be NULL
  int64_t weight_count;
  bool balanced;
  int64_t repeats;
  bool bytes; // pictures stay uint8
  bool channels_last;
} md_loader_options;

// The options that are parsed or have limits, with their targets in `options`. It ends with a nameless one.
typedef struct md_loader_table {
  md_option rows[16];
} md_loader_table;
md_loader_table md_loader_table_of(md_loader_options *options);

// Applies "NAME=VALUE".
md_status md_loader_options_set(md_context *context, md_loader_options *options, const char *setting);
// Fills in the defaults, and holds the fields that were set directly to the limits.
md_status md_loader_options_settle(md_context *context, md_loader_options *options);

#endif
