// With a large window, one row can take too long to go without checking the deadline. Such steps make a row
// in pieces, and call md_poll after a fixed amount of work.
#ifndef MD_PLAN_STEPS_FILTER_PACE_H
#define MD_PLAN_STEPS_FILTER_PACE_H

#include "runtime/core/context.h"
#include "runtime/core/numbers.h"

enum { MD_TAPS_BETWEEN_POLLS = 1 << 26 };

// Starts as {context}.
typedef struct md_pace {
  md_context *context;
  int64_t taps; // since the last poll
} md_pace;

// How many of the `left` pixels of a row to make next, if each takes `taps`.
static inline int md_piece_width(int left, int taps) {
  enum { WIDEST_VECTOR_BLOCK = 64 };
  if ((int64_t)left * taps <= MD_TAPS_BETWEEN_POLLS) return left;
  return MD_MIN(left, MD_MAX(MD_TAPS_BETWEEN_POLLS / taps, WIDEST_VECTOR_BLOCK));
}

static inline md_status md_count_taps(md_pace *pace, int pixels, int taps) {
  pace->taps += (int64_t)pixels * taps;
  if (pace->taps < MD_TAPS_BETWEEN_POLLS / 2) return MD_OK;
  pace->taps = 0;
  return md_poll(pace->context);
}

#endif
