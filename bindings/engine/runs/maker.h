// Workers that make a run's results and store their files, while the caller takes the results in order.
#ifndef MD_RUNS_MAKER_H
#define MD_RUNS_MAKER_H

#include "bindings/engine/loader/pool.h"
#include "bindings/engine/runs/output.h"

// One result. What it points to holds only while it is being taken.
typedef struct md_made {
  md_manifest_entry entry; // without `error`, and with no checksums in `reads`
  md_failure failure;
  bool is_random; // the recipe drew a random number for it
  bool is_bare;   // the recipe gave one tensor and nothing else
} md_made;

// Which results to make, and what becomes of them.
typedef struct md_order {
  const md_numbering *numbering;
  md_run_output *output;  // NULL to store nothing, and so compute no pixels that the recipe does not read
  const int64_t *numbers; // of the results; NULL for the positions themselves
  int64_t first, end;     // the positions
  md_status (*take)(struct md_order *order, int64_t position, md_made *made);
  void *user;
  bool is_enough; // `take` sets it to stop early
} md_order;

// It never moves. All zero is a closed one.
typedef struct md_maker {
  md_context *context;
  const md_run_options *options;
  md_pool *pool;
  struct md_maker_slot *slots;
  int64_t slot_count;
  md_order *order;
  md_made loading; // what the recipe read and drew while it loaded, until the first order
} md_maker;

// A rehearsal has workers of its own, so that a recipe that keeps state is not disturbed, and prints nothing.
// Close the maker also after a failure.
md_status md_maker_open(md_context *context, const md_run_options *options, bool is_rehearsal, md_maker *out,
                        md_failure *failure);
md_status md_maker_fill(md_maker *maker, md_order *order);
void md_maker_close(md_maker *maker);

#endif
