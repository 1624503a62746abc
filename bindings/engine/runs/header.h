// The first line of a manifest, a journal or a ledger: which run it belongs to.
#ifndef MD_RUNS_HEADER_H
#define MD_RUNS_HEADER_H

#include "runtime/core/arena.h"
#include "runtime/text/text.h"

enum { MD_MAX_COPIES = 1000000, MD_MAX_SHARDS = 1000000 };

// All that decides what a run writes. NULL, false and 0 stand for an option that was left out.
typedef struct md_run_header {
  const char *program; // moondog's version
  const char *recipe;
  const char *recipe_text;
  int64_t recipe_checksum; // since JSON cannot hold every text
  // As JSON: the checksum of each file that the recipe read while it loaded. Version 1 does not tell: NULL.
  const char *recipe_files;
  const char *parameters; // as JSON
  int64_t seed;
  const char *input;
  const char *images;
  const char *masks;
  const char *kind;
  const char *split;
  const char *mode;
  const char *range;
  int64_t samples;
  const char *fingerprint;
  int64_t copies;
  const char *splits; // as JSON: what is done to each, unless all get the recipe and the copies
  const char *format;
  const char *image_format;
  int64_t quality;
  bool fast;
  const char *device;
  int64_t shard; // from 1
  int64_t shards;
} md_run_header;

// Adds a whole line.
void md_run_header_add(md_string *text, const md_run_header *header);
// Its strings live in `memory`. A newer version is refused. `name` is the file's.
md_status md_run_header_parse(md_arena *memory, const char *name, md_span line, md_run_header *out);
// Fails with a phrase, such as "--seed was 1 and is now 2", unless both would write the same data set. Where
// the recipe and the input lie makes no difference, nor does the shard.
md_status md_run_header_compare(md_context *context, const md_run_header *earlier, const md_run_header *now);

// The samples of the header's shard begin at `first`, from 0, and stop before `end`.
void md_run_header_share(const md_run_header *header, int64_t *first, int64_t *end);

#endif
