// The options of a loader. schedule.c fills in their defaults and checks their limits.
#ifndef MD_LOADER_OPTIONS_H
#define MD_LOADER_OPTIONS_H

#include "bindings/engine/loader/batch.h"
#include "bindings/engine/loader/job.h"
#include "bindings/engine/loader/split.h"

enum { MD_MAX_BATCH_SIZE = 1 << 20, MD_MAX_PREFETCH = 4096, MD_MAX_ROWS_AHEAD = 1 << 22 };

// X(type, name, its name in moondog.h). This list declares the fields, and has them read from a Lua table and
// from mdog_loader_options. tests/python/test_loader.py holds the signatures in Lua and Python to one
// another.
#define MD_LOADER_FIELDS(X)                                                                                  \
  X(const char *, split, split)      /* as for md_choose_split */                                            \
  X(const char *, device, device)    /* where pictures are computed; NULL for the CPU */                     \
  X(int64_t, batch_size, batch_size) /* 1 by default */                                                      \
  X(int64_t, prefetch, prefetch)     /* batches made ahead: by default as few as keep the workers busy */    \
  X(int64_t, rank, rank)             /* from 0 */                                                            \
  X(int64_t, world_size, world_size) /* 1 by default */                                                      \
  X(bool, shuffle, shuffle)                                                                                  \
  X(bool, drop_last, drop_last)

// Zero is the default in every field but the job's data set and recipe.
typedef struct md_loader_options {
  md_job job;                    // with `skip`, a bad sample's place goes to another, drawn at random
  md_recipe_source batch_recipe; // called on each whole batch, if it has a name
  md_collation collation;
  bool endless; // an epoch's end is not reported, and no batch is short: each runs on into the next epoch
  MD_LOADER_FIELDS(MD_DECLARE_FIELD)
} md_loader_options;

#endif
